"""CUDA and cuDNN outside the environment. The installers are stand-ins, whose libraries only tell their versions."""

import json

import pytest

from tests.hosts import gpus
from tests.hosts.packaging import tar_of

USUAL = "/usr/local/cuda-12.4"


def system(version, **options):
    return {"version": version, "source": "system", **options}


def digest(host, folder):
    return host.sh(f"cd {folder}; find . ! -type d | sort | xargs sha256sum")


@pytest.mark.full
def test_toolkits_sit_side_by_side_and_are_repaired_and_removed(project, boot, ubuntu):
    host = boot(ubuntu)
    host.sh("mkdir /srv/theirs; ln -s /srv/theirs /usr/local/cuda")
    stacks = [
        {"cuda": system("12.4"), "cudnn": "8.9"},
        {"cuda": system("11.8", path="/opt/cuda/11.8/"), "cudnn": "8.9"},
    ]
    plays = [{"hosts": "lab", "become": True, "stack": {"gpu": "optional", **stack}} for stack in stacks]
    project.write("lab.yml", json.dumps(plays))
    assert [each["status"] for each in project.lab("apply").host["verification"]] == ["passed"] * 2
    assert project.lab("apply").host["status"] == "ok"
    assert host.sh("readlink /usr/local/cuda; ls /etc/ld.so.conf.d | grep cuda || :") == "/srv/theirs"
    assert project.run("facts", "--json").host["facts"]["toolkits"] == {
        USUAL: {"cuda": "12.4.1", "cudnn": "8.9.7"},
        "/opt/cuda/11.8": {"cuda": "11.8.0", "cudnn": "8.9.7"},
    }

    host.sh(f"rm {USUAL}/lib64/libcublas.so.12.4.1; echo cut >/opt/cuda/11.8/lib64/libcudnn_ops_infer.so.8.9.7")
    assert project.lab("audit", expect=3).findings == {
        ("cuda_toolkit:12.4", "files"): "missing libcublas.so.*",
        ("cudnn_archive:/opt/cuda/11.8", "files"): "missing libcudnn_ops_infer.so.8.9.7",
    }
    project.lab("apply")
    project.lab("audit")

    host.write("/opt/cuda/11.8/samples/mine.cu", "my work")
    project.declare(cuda=system("12.4", exclusive=True))
    (note,) = [note for note in project.lab("apply").host["notes"] if "is kept in" in note]
    assert host.sh(f"cd {note.split(' in ')[-1].partition(':')[0]}; find . -type f") == "./samples/mine.cu"
    project.declare(cudnn={"version": "8", "state": "absent"})
    assert project.lab("apply").findings == {("unwanted_cudnn:8", USUAL): "8.9.7"}
    project.declare(cuda={"version": "any", "state": "absent"})
    project.lab("apply")
    assert not host.sh("ls -A /usr/local | grep cuda- || :")


@pytest.mark.full
@pytest.mark.parametrize("status", [0, 1])
def test_a_failed_installer_leaves_the_earlier_toolkit(project, boot, ubuntu, status):
    host = boot(ubuntu)
    project.declare(cuda=system("12.4.0"), cudnn="8.8")
    project.lab("apply")
    before = digest(host, USUAL)
    host.write("/etc/cuda-fails", str(status))
    project.declare(cuda=system("12.4.1"))
    assert ("the installer failed" if status else "lacks libcufft") in project.lab("apply", expect=2).host["error"]
    project.write("bad.tgz", tar_of({"cuda/lib64/libcudnn.so.7.6.5": "old"}, "w:gz") if status else "<html>Log in")
    project.declare(cuda=system("12.4.0"), cudnn={"version": "8.9", "file": "bad.tgz"})
    assert ("in it, cuDNN is 7.6.5" if status else "it is a web page") in project.lab("apply", expect=2).host["error"]
    assert digest(host, USUAL) == before


def test_a_runfile_installs_where_var_tmp_is_noexec(project, boot, ubuntu):
    host = boot(ubuntu)
    host.sh("mount -t tmpfs -o noexec none /var/tmp")
    project.declare(cuda=system("12.4", installer="runfile"))
    project.lab("apply")
    assert host.path(f"{USUAL}/bin/nvcc").exists() and "provision." not in host.sh("ls /var/lib/provision")


@pytest.mark.full
def test_what_needs_a_metapackage_is_not_removed_with_it(project, boot, rocky):
    host = boot(rocky)
    project.declare(cuda=system("12.4", installer="packages"))
    project.lab("apply")
    host.sh("dnf -y --enablerepo=provision-nvidia install site-app")
    project.declare(cuda={"version": "12.4", "state": "absent"})
    assert "it would also remove site-app" in project.lab("apply", expect=2).host["error"]
    host.sh("rpm -q site-app cuda-toolkit-12-4")


def test_a_folder_that_holds_something_else_is_refused(project, boot, ubuntu):
    host = boot(ubuntu)
    host.write("/srv/data/results.csv", "")
    project.declare(cuda=system("12.4", path="/srv/data"))
    assert "holds files that are no toolkit" in project.lab("apply", expect=2).host["error"]
    host.write("/srv/data/include/cuda.h", "#define CUDA_VERSION 12040\n")
    assert "provision did not fill that directory" in project.lab("apply", expect=2).host["error"]
    assert host.path("/srv/data/results.csv").exists()


@pytest.mark.full
def test_what_people_added_outlives_an_unfinished_install_and_a_removal(project, boot, ubuntu):
    host = boot(ubuntu)
    project.declare(cuda=system("12.4"))
    project.lab("apply")
    host.write(f"{USUAL}/lib64/libcudnn.so.7.6.5", "theirs")
    project.declare(cuda=system("12.4"), cudnn="8.9")
    project.lab("apply")
    host.sh(f"mkdir {USUAL}.provision-aside; echo theirs >{USUAL}/lib64/libnccl.so.2")
    project.lab("apply")
    project.declare(cuda={"version": "any", "state": "absent"})
    project.lab("apply")
    kept = host.sh("find /usr/local/.cuda-12.4.removed-* -type f -printf '%f\\n' | sort")
    assert kept.split() == ["libcudnn.so.7.6.5", "libnccl.so.2"]


@pytest.mark.full
@pytest.mark.parametrize("distribution", ["ubuntu", "rocky"])
def test_packages_install_and_go_without_touching_the_driver(project, boot, distribution, request):
    host = boot(request.getfixturevalue(distribution))
    listing = (
        "dpkg-query -W '*cuda*' '*cudnn*' '*nvidia*' 2>/dev/null | grep -v '\t$' | cut -f 1; rpm -qa '*cud*' '*nvidia*'"
    )
    for cudnn in ("8.9", "8.8"):
        project.declare(cuda=system("12.4", installer="packages"), cudnn={"version": cudnn, "installer": "packages"})
        assert "from NVIDIA's repository" in project.lab("plan").host["findings"][0]["fix"]
        project.lab("apply")
    host.sh(f"rm {USUAL}/bin/nvcc")
    assert list(project.lab("apply").findings) == [("cuda_toolkit:12.4", "files")]
    assert "nvidia" not in host.sh(listing)
    project.declare(cuda={"version": "12", "state": "absent"}, cudnn={"version": "any", "state": "absent"})
    project.lab("apply")
    assert not host.sh(listing) and not host.path(USUAL).exists()


def test_a_toolkit_that_would_bring_a_driver_is_refused(project, boot, ubuntu):
    host = boot(ubuntu)
    project.declare(cuda=system("12.5", installer="packages"))
    assert "would bring a driver with them" in project.lab("apply", expect=2).host["error"]
    assert "nvidia" not in host.sh("dpkg -l")


@pytest.mark.full
def test_an_environment_loads_its_toolkit_and_a_global_path_that_shadows_it_is_drift(project, start_host, with_python):
    host = start_host(with_python)
    gpus.plug_in(host, gpus.A100, driver="570.124.06")
    project.declare(env="work", python="3.8", cuda=system("12.4"), cudnn={"version": "8.9", "path": "/opt/cudnn/8.9"})
    assert "needs libxml2.so.2" in project.lab("apply", expect=2).host["error"]
    host.sh("apt-get update -qq && apt-get install -qq --no-install-recommends libxml2")
    checks = {each["name"]: each["detail"] for each in project.lab("apply").host["verification"][0]["checks"]}
    assert (checks["cuda"], checks["cudnn"], checks["nvcc"]) == ("12.4", "8.9.7", "12.4")
    assert host.sh("conda activate work; command -v nvcc", user="alice") == f"{USUAL}/bin/nvcc"

    job = host.sh(
        "conda activate work; python -c 'import ctypes, time;"
        'ctypes.CDLL("libcudnn.so.8"); print(flush=True); time.sleep(600)\''
        " >/tmp/said 2>&1 & until [ -s /tmp/said ]; do sleep 0.1; done; echo $!",
        user="alice",
    )
    project.declare(env="work", python="3.8", cuda=system("12.4"), cudnn={"version": "8.8", "path": "/opt/cudnn/8.9"})
    assert project.lab("apply", expect=3).host["deferred"] == f"python of alice (process {job}) uses /opt/cudnn/8.9"

    host.write("/opt/old/lib64/libcudnn.so.8", "another")
    host.write("/etc/profile.d/cuda.sh", f"export LD_LIBRARY_PATH={USUAL}/lib64\n# LD_LIBRARY_PATH=/opt/old/lib64\n")
    project.declare(env="work", python="3.8", cuda=system("12.4"), cudnn={"version": "8.9", "path": "/opt/cudnn/8.9"})
    project.lab("audit")
    host.write(
        "/etc/profile.d/old.sh",
        'OLD=/opt/old\nexport LD_LIBRARY_PATH="${OLD}/lib64${LD_LIBRARY_PATH:+:${LD_LIBRARY_PATH}}"\n',
    )
    assert project.lab("audit", expect=3).findings == {("library_path:work", "/opt/old/lib64"): "libcudnn.so.8"}


@pytest.mark.full
def test_what_stands_beside_a_packaged_toolkit_stays(project, boot, with_driver):
    host = boot(with_driver)
    project.declare(cuda=system("12.4", installer="packages"), cudnn={"version": "8.9", "installer": "packages"})
    project.lab("apply")
    host.sh("apt-mark unhold $(apt-mark showhold)")
    assert "535.274.02" not in host.sh("apt-get -s upgrade")
    host.sh("apt-get install -y libcudnn9-cuda-12 cuda-compat-12-4 cuda-runtime-12-4 cuda-toolkit")
    host.sh("apt-mark auto libnvidia-compute-535-server")
    project.lab("audit")
    host.sh(f"rm {USUAL}/bin/nvcc /usr/lib/x86_64-linux-gnu/libcudnn_ops_infer.so.8")
    project.lab("apply")
    host.sh("dpkg -s libcudnn9-cuda-12 cuda-compat-12-4; apt-get install -y cuda-toolkit")
    assert "libnvidia-compute-535-server" in host.sh("apt-mark showmanual")
    project.declare(cuda={"version": "12.4", "state": "absent"})
    project.lab("apply")


@pytest.mark.full
def test_a_driver_and_a_toolkit_that_were_installed_by_hand_are_captured(project, lab, boot, ubuntu, vendors):
    host = boot(ubuntu, gpus.A100)
    packages = "nvidia-dkms-570-server nvidia-utils-570-server"
    host.sh(f"apt-get install -y linux-headers-$(uname -r) {packages}")
    host.sh(
        "echo 'blacklist nouveau' >/etc/modprobe.d/site.conf; update-initramfs -u -k $(uname -r); /etc/stand-in-boot"
    )
    host.path("/root/cuda.run").write_bytes((vendors.folder / "cuda_12.4.1_linux.run").read_bytes())
    host.sh(f"sh /root/cuda.run --silent --toolkit --installpath={USUAL}")
    project.run("capture", host.name, "-b", "-o", "lab.yml", expect=0)
    twin = lab.start(host.name, ubuntu)
    gpus.plug_in(twin, gpus.A100)
    project.write("inventory.ini", lab.inventory(twin))
    project.lab("apply", "--skip-tags", "verify")
    listing = f"dpkg-query -W {packages}; {USUAL}/bin/nvcc"
    assert twin.sh(listing) == host.sh(listing)
    lab.discard(twin)
