"""The conda role, with the real conda from conda-forge."""

import json
import shutil
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.servers import serving

ENV = "/opt/provision/envs/work"
PYTHON_VERSION = "conda activate work; python -c 'import platform; print(platform.python_version())'"


def test_an_ordinary_user_can_activate_the_environment(project, start_host, with_python):
    host = start_host(with_python)
    assert host.sh(PYTHON_VERSION, user="alice").startswith("3.8.")
    assert host.sh("command -v python || echo none", user="alice") == "none"
    assert host.sh("find /opt/provision -name pkgs -prune -o -perm -o+w ! -type l -print") == ""
    project.declare(env="work", python="3.8")
    # That records that this host has passed verification.
    project.lab("verify")
    before = host.changed_files()
    assert project.lab("apply").host["status"] == "ok"
    assert {name for name, _ in host.changed_files().items() - before.items()} <= {"/tmp"}


def test_what_a_host_has_is_kept_where_the_declaration_leaves_it_open(project, start_host, with_python):
    start_host(with_python)
    project.declare(env="work", python=">=3.7")
    assert project.lab("audit").host["stack"] == {"python": "3.8"}
    project.declare(env="work", prefix="/opt/{{ 'provision' if facts.privileged else 'x' }}")
    assert project.lab("audit").host["stack"] == {"python": "3.8"}


@pytest.mark.full
def test_without_privilege_nothing_is_written_outside_a_home_that_two_hosts_share(project, lab, host):
    twin = SimpleNamespace(name="twin", port=host.port)
    project.write("inventory.ini", lab.inventory(host, twin))
    project.declare(env="work", python="3.8", become=False)
    before = host.changed_files()
    for report in project.lab("apply", "-e", "ansible_user=alice").json["hosts"].values():
        assert report["environments"][0]["prefix"] == "/home/alice/.local/share/provision/conda"
        assert not any("is kept in" in note for note in report["notes"])
    new = host.changed_files().keys() - before.keys() - {"/tmp", "/home", "/home/alice"}
    own = ("/home/alice/.local", "/home/alice/.conda", "/home/alice/.cache")
    assert [name for name in new if not name.startswith(own)] == []
    host.sh(". ~/.local/share/provision/conda/bin/activate work; python -V", user="alice")


@pytest.mark.full
def test_an_existing_conda_is_adopted_and_its_channels_and_terms_are_left_alone(project, start_host, with_python):
    host = start_host(with_python)
    condarc = "channels: [http://127.0.0.1:9/theirs]\n"
    host.sh("rm -r /opt/provision/.provision; mv /opt/provision/bin/conda /opt/provision/bin/their-conda")
    host.write("/opt/provision/bin/conda", '#!/bin/sh\nenv >>/seen\nexec /opt/provision/bin/their-conda "$@"', 0o755)
    host.write("/opt/provision/.condarc", condarc)
    host.write("/etc/environment", "CI=true\nTF_BUILD=1\nCONDA_PLUGINS_AUTO_ACCEPT_TOS=yes\nchannels=x\nprefix=x\n")
    project.declare(env="second", python="3.8", roles=["conda"])
    assert list(project.lab("apply").findings) == [("conda_env:second", "python"), ("startup:second", "files")]
    project.declare(env="second", python="3.8", conda={"packages": ["zlib"]}, roles=["conda"])
    project.lab("apply")
    assert host.path("/opt/provision/.condarc").read_text() == condarc
    seen = {line.partition("=")[0] for line in host.path("/seen").read_text().splitlines()}
    assert "PATH" in seen and not seen & {"CI", "TF_BUILD", "CONDA_PLUGINS_AUTO_ACCEPT_TOS"}


def test_a_folder_with_someone_else_s_files_is_refused(project, start_host, with_python):
    host = start_host(with_python)
    host.write("/opt/provision/envs/notes/thesis.txt", "years of work")
    before = host.changed_files()
    project.declare(python="3.8", prefix="/usr")
    assert "holds files that are not ours" in project.lab("apply", expect=2).host["error"]
    project.declare(python="3.8", env="notes")
    assert "is no environment" in project.lab("apply", expect=2).host["error"]
    assert host.changed_files() == before


def test_an_unreadable_prefix_is_not_reported_as_absent(project, start_host, with_python):
    start_host(with_python).sh("chmod 700 /opt/provision")
    project.declare(env="work", prefix="/opt/provision", become=False)
    assert "cannot read /opt/provision" in project.lab("audit", expect=2).host["failure"]["output"]


@pytest.mark.full
def test_damage_to_conda_and_to_python_is_repaired(project, start_host, with_python):
    host = start_host(with_python)
    host.sh(f"{ENV}/bin/pip uninstall -y pip; rm /opt/provision/bin/conda {ENV}/lib/libssl.so*; : >{ENV}/lib/libz.so.1")
    theirs = ("/opt/provision/datasets/scratch", "/opt/provision/conda-meta/their-tool-1.0-0.json")
    host.write(theirs[0], "", 0o666)
    host.write(theirs[1], json.dumps({"name": "their-tool", "version": "1.0", "build": "0", "build_number": 0}))
    host.write("/etc/profile.d/provision-opt-provision.sh", "# emptied\n")
    project.declare(env="work", python="3.8")
    drift = project.lab("audit", expect=3).findings
    assert list(drift) == [
        ("conda:/opt/provision", "version"),
        ("conda_shell_hook:/opt/provision", "script"),
        ("conda_env:work", "pip"),
        ("conda_env:work", "libraries"),
    ]
    assert project.lab("apply").findings == drift
    project.lab("audit")
    host.sh("conda activate work; python -c 'import ssl, zlib, pip'", user="alice")
    assert host.sh(f"stat -c %a {' '.join(theirs)}").split() == ["666", "644"]


@pytest.mark.full
def test_a_package_that_an_interruption_left_half_unpacked_is_unpacked_again(project, start_host, with_python):
    host = start_host(with_python)
    project.declare(env="work", python="3.8", roles=["conda"])
    # A first repair puts the package in conda's cache.
    host.sh(f"rm {ENV}/lib/libz.so*")
    project.lab("apply")
    host.sh(f"touch /opt/provision/.provision/conda-running; rm {ENV}/lib/libz.so*")
    host.sh("cd /opt/provision/pkgs/libzlib-*/; rm -r lib")
    assert list(project.lab("apply").findings) == [("conda_env:work", "libraries")]


def test_an_environment_is_not_rebuilt_under_a_job_or_by_half_a_play(project, start_host, with_python):
    host = start_host(with_python)
    project.declare(env="work", python="3.7", packages=["six"])
    assert "apply without them" in project.lab("apply", "-t", "conda", expect=2).host["error"]
    job = host.sh(f"{ENV}/bin/python -c 'import time; time.sleep(600)' >/dev/null 2>&1 & echo $!", user="alice")
    assert project.lab("apply", expect=3).host["deferred"] == f"python of alice (process {job}) uses {ENV}"
    project.declare(env="work", python="3.8")
    project.lab("audit")

    # As after a rebuild that was cut short: neither is the one in use replaced by the one that is aside.
    host.write("/opt/provision/envs/.provision/set-aside/work/conda-meta/history", "")
    project.declare(env="work", python="3.7")
    assert project.lab("apply", expect=3).host["deferred"]
    assert host.sh(PYTHON_VERSION).startswith("3.8.")


def test_a_damaged_package_from_another_channel_is_left_as_drift(project, start_host, with_python):
    record = {"channel": "https://conda.example.org/bioconda/linux-64", "files": ["lib/libhts.so.3"]}
    start_host(with_python).write(f"{ENV}/conda-meta/htslib-1.0-0.json", json.dumps(record, indent=2))
    project.declare(env="work", python="3.8", roles=["conda"])
    result = project.lab("apply", expect=3)
    assert (result.findings, result.work) == ({("conda_env:work", "other libraries"): "missing libhts.so.3"}, [])


def test_a_second_prefix_leaves_the_first_one_s_conda_command_alone(project, start_host, with_python):
    host = start_host(with_python)
    host.sh("mkdir -m 700 /srv/ml; ln -s /opt/provision /srv/ml/conda")
    project.declare(env="work", python="3.8", prefix="/srv/ml/conda", roles=["conda"])
    assert project.lab("apply", expect=3).findings["conda_shell_hook:/srv/ml/conda", "/srv/ml"] == "private"
    host.sh("chmod 755 /srv/ml")
    project.lab("audit")
    project.declare(env="work", python="3.8")
    project.lab("audit")
    assert host.sh("conda activate work; echo $CONDA_EXE $CONDA_PREFIX", "alice") == f"/opt/provision/bin/conda {ENV}"
    assert host.sh("echo $CONDA_ENVS_PATH", "alice").endswith(":/srv/ml/conda/envs")


@pytest.mark.full
def test_a_failed_rebuild_puts_the_old_environment_back_and_a_good_one_keeps_it(
    project, start_host, with_python, mirror
):
    host = start_host(with_python)
    host.write(f"{ENV}/precious", "data")
    project.declare(env="work", python="3.7", packages=["six"], pip={"index_url": mirror.url})
    failed = project.lab("apply", expect=2).host
    assert failed["failure"]["step"] == "tensorflow: Install the framework and the packages"
    assert "No matching distribution found for six" in failed["failure"]["output"]
    assert "creating the environment" in Path(failed["failure"]["log"]).read_text()
    assert not any(finding["repaired"] for finding in failed["findings"] if finding["resource"] != "startup:work")
    assert host.sh(f"cat {ENV}/precious; {PYTHON_VERSION}").startswith("data3.8.")
    project.declare(env="work", python="3.8")
    project.lab("audit")

    project.declare(env="work", python="3.7")
    notes = project.lab("apply").host["notes"]
    assert host.sh(PYTHON_VERSION).startswith("3.7.")
    backup = host.sh("echo /opt/provision/envs/.provision/backups/*")
    assert host.path(f"{backup}/precious").exists() and any(backup in note for note in notes)


def test_a_failed_download_fails_that_host_alone(project, start_host, with_python, mirror):
    start_host(), start_host(with_python)
    project.declare(env="work", python="3.8", conda={"mirror": mirror.url})
    hosts = project.lab("apply", expect=2).json["hosts"]
    assert "could not download micromamba" in hosts["gpu01"]["error"]
    assert hosts["gpu02"]["status"] == "ok"


def fill_channel(channel, cached_packages, micromamba):
    """A copy of the part of conda-forge that another host has used."""
    records = {path: json.loads(path.read_text()) for path in cached_packages.glob("*/info/repodata_record.json")}
    archives = [(cached_packages / record["fn"], record) for record in records.values()]
    with tarfile.open(micromamba) as package:
        record = json.load(package.extractfile("info/index.json"))
    listing = {"fn": micromamba.name, "sha256": micromamba.parent.name, "size": micromamba.stat().st_size}
    archives.append((micromamba, record | listing))
    for subdir in ("linux-64", "noarch"):
        (channel / subdir).mkdir(parents=True)
        index = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": {}}
        for archive, record in archives:
            if record["subdir"] == subdir:
                shutil.copy(archive, channel / subdir / record["fn"])
                listed = {key: value for key, value in record.items() if key not in ("url", "channel", "fn")}
                index["packages.conda" if record["fn"].endswith(".conda") else "packages"][record["fn"]] = listed
        (channel / subdir / "repodata.json").write_text(json.dumps(index))


@pytest.mark.full
def test_a_mirror_with_a_password_and_its_own_certificate(project, lab, host, with_python, tmp_path):
    donor = lab.start("donor", with_python)
    trust = "CONDA_SSL_VERIFY=/etc/ssl/certs/ca-certificates.crt"
    for packages in ("conda", "python=3.8 pip"):
        donor.sh(f"{trust} conda create --yes --download-only --name unused {packages}")
    password = "mirror-secret"
    (micromamba,) = Path(project.environment["XDG_CACHE_HOME"]).glob("provision/files/*/micromamba-*.tar.bz2")
    project.environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    with serving(tmp_path / "mirror", password) as mirror:
        fill_channel(mirror.folder / "conda-forge", donor.path("/opt/provision/pkgs"), micromamba)
        project.declare(env="work", python="3.8", conda={"mirror": mirror.url})
        distrusted = project.lab("apply", expect=2)
        assert not mirror.requests
        project.declare(env="work", python="3.8", conda={"mirror": mirror.url}, ca_bundle=str(mirror.authority))
        applied = project.lab("apply", "-vv")
    for package in ("micromamba-", "conda-", "python-3.8"):
        assert any(f"/{package}" in path for path in mirror.requests)
    assert password not in repr(distrusted) + repr(applied) + project.logs()
    assert host.sh(f"grep -rl {password} /opt/provision /root || :") == ""


@pytest.mark.full
def test_a_distribution_s_installer_is_judged_by_what_it_leaves(project, start_host, with_python, mirror):
    host, installer = start_host(with_python), mirror.folder / "Miniforge3.sh"
    conda = {"installer": "miniforge", "url": f"{mirror.url}/{installer.name}"}
    project.declare(env="work", python="3.8", prefix="/opt/forge", conda=conda, roles=["conda"])
    installer.write_text("exit 0\n")
    assert "left no conda in /opt/forge" in str(project.lab("apply", expect=2))
    # A stand-in, which copies the conda that the host has.
    installer.write_text('[ "$1 $2 $3" = "-b -u -p" ] && cp -alT /opt/provision "$4"\n')
    host.sh("rm -r /opt/provision/.provision")
    assert "that of its first download is trusted" in project.lab("apply").host["warnings"][0]
    assert project.lab("apply").host["status"] == "ok"
    installer.write_text("touch /changed\n")
    assert "was rejected" in project.lab("apply", "-e", "stack.prefix=/opt/other", expect=2).host["error"]
    assert not host.path("/changed").exists()
