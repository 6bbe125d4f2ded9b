"""doctor, audit --deep and capture, on environments that were made by hand with the real conda and pip."""

import pytest
import yaml

from tests.hosts import gpus
from tests.hosts.linux import CERTIFICATES
from tests.support.wheels import build_wheel

ENV = "/opt/provision/envs/work"
SITE = f"{ENV}/lib/python3.8/site-packages"


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


def plant(host, site, **versions):
    """Only their records, which is all that is read."""
    for name, version in versions.items():
        host.write(f"{site}/{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")


def test_doctor_finds_environments_and_the_copy_of_each_library_that_loads(project, host):
    gpus.plug_in(host, "NVIDIA GeForce RTX 3090", driver="470.82.01")
    plant(host, SITE, tensorflow="2.3.0", protobuf="4.21.0")
    plant(host, "/home/alice/.local/lib/python3.8/site-packages", keras="2.9.0")
    host.sh(f"rm {SITE}/00-provision.pth")
    host.write("/home/alice/study/.venv/pyvenv.cfg", "home = /usr/bin\n")
    plant(host, "/home/alice/study/.venv/lib/python3.11/site-packages", torch="2.4.1")
    host.write("/home/alice/study/.venv/lib/python3.11/site-packages/torch/version.py", "__version__ = '2.4.1+cpu'\n")
    for folder, version in ((f"{ENV}/lib", "7.6.5"), ("/opt/old", "7.4.2")):
        host.write(f"{folder}/libcudnn.so.{version}", "a stand-in")
        host.sh(f"ln -s libcudnn.so.{version} {folder}/libcudnn.so.7")
    host.write("/etc/profile.d/cuda.sh", "export LD_LIBRARY_PATH=/opt/old:$LD_LIBRARY_PATH\n")
    before = host.changed_files()
    found = project.run("doctor", "lab", "-b", "--json", expect=3).host
    assert host.changed_files() == before
    work, venv = found["environments"]
    assert (work["path"], work["verdict"], venv["versions"]["pytorch"]) == (ENV, "impossible", "2.4.1+cpu")
    assert work["libraries"]["libcudnn.so.7"] == [
        "/opt/old/libcudnn.so.7 (7.4.2, LD_LIBRARY_PATH)",
        f"{ENV}/lib/libcudnn.so.7 (7.6.5, conda)",
    ]
    faults = {(each["id"], ENV in each["evidence"]) for each in found["diagnoses"]}
    of_work = "cuda-lacks-gpu cudnn-version cuda-library-missing shadowed-library protobuf-too-new user-site"
    assert faults >= {("cpu-build", False), *((name, True) for name in of_work.split())}
    assert "libcudnn.so.7 loads from /opt/old" in project.run("doctor", "lab", "-b").stdout


def test_doctor_looks_at_this_machine_by_default(project):
    assert project.run("doctor", "--json").json["hosts"]["localhost"]["facts"]["os"] == "linux"


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (None, []),
        ("lib/python3.11/site-packages/sympy-1.13.dist-info/METADATA", ["dependency-conflict"]),
        ("lib/python3.11/site-packages/torch/core.so", ["damaged-package"]),
        ("bin/python", ["damaged-package"]),
    ],
)
def test_doctor_sees_what_a_virtual_environment_has_lost(project, damage, expected):
    site = "venv/lib/python3.11/site-packages"
    for name, text in {
        "venv/pyvenv.cfg": "include-system-site-packages = false\n",
        "venv/bin/python": "a stand-in",
        f"{site}/torch/core.so": "a stand-in",
        f"{site}/torch-2.4.1.dist-info/METADATA": "Name: torch\nVersion: 2.4.1\nRequires-Dist: sympy\n",
        f"{site}/torch-2.4.1.dist-info/RECORD": "torch/core.so,,\ntorch-2.4.1.dist-info/RECORD,,\n",
        f"{site}/sympy-1.13.dist-info/METADATA": "Name: sympy\nVersion: 1.13\n",
    }.items():
        if name != f"venv/{damage}":
            project.write(name, text)
    found = project.in_process("doctor", "--env", "venv", "--json").host["diagnoses"]
    assert [each["id"] for each in found if str(project.folder) in each["evidence"]] == expected


def test_doctor_rules_out_only_what_it_looked_for(project, host):
    gpus.plug_in(host, "NVIDIA GeForce RTX 3090", driver="550.54.15")
    plant(host, SITE, torch="2.3.1")
    project.write("job.log", "libcudnn.so.8: cannot open shared object file")
    found = project.run("doctor", "lab", "-b", "--log", "job.log", "--json").json
    assert found["diagnoses"][0]["id"] == "cudnn-missing"
    assert "no environment at /opt/prov" in project.run("doctor", "lab", "--env", "/opt/prov", expect=2).stdout


def test_a_failed_install_shows_its_diagnosis(project, host, mirror):
    project.declare(env="work", python="3.8", packages=["absent"], pip={"index_url": mirror.url})
    assert "likely cause: That release has no wheel" in project.run("apply", "lab.yml", expect=2).stdout


@pytest.mark.full
def test_a_deep_audit_finds_changed_files_and_users_packages(project, host):
    stack = {"env": "work", "python": "3.8", "variables": {"PYTHONNOUSERSITE": ""}}
    project.declare(**stack, wheels=[build_wheel(project.folder, "tiny", "1.0").name])
    project.lab("apply", "--skip-tags", "verify")
    project.lab("audit", "--deep")
    for file in (f"{SITE}/tiny/__init__.py", f"{SITE}/pip/__init__.py", f"{ENV}/include/python3.8/Python.h"):
        host.path(file).write_bytes(host.path(file).read_bytes().swapcase())
    plant(host, "/home/alice/.local/lib/python3.8/site-packages", tensorflow="2.9.0", requests="2.0")
    plant(host, "/home/guarded/.local/lib/python3.9/site-packages", tensorflow="2.9.0")
    project.lab("audit")
    assert project.lab("audit", "--deep", "--report", "deep.json", expect=3).findings == {
        ("deep:work", "pip hashes"): "changed pip/__init__.py",
        ("deep:work", "python hashes"): "changed include/python3.8/Python.h",
        ("deep:work", "tiny hashes"): "changed tiny/__init__.py",
        ("user_site:work", "alice"): "tensorflow 2.9.0",
    }
    assert len(project.lab("audit", "--since", "deep.json").host["unconfirmed"]) == 4
    host.sh(f"mv {ENV} /srv")
    assert project.lab("audit", "--deep", "--since", "deep.json", expect=3).host["fixed"] == []
    host.sh(f"mv /srv/work {ENV}; chmod 700 /home/alice")
    project.declare(become=False, **stack, prefix="/opt/provision")
    findings = {each["id"]: each for each in project.lab("audit", "--deep", expect=3).host["findings"]}
    assert findings["user_site:work homes"]["severity"] == "unchecked"
    assert "/home/alice" in findings["user_site:work homes"]["message"]


@pytest.mark.full
def test_a_captured_playbook_audits_clean_and_builds_a_twin(project, start_host, lab):
    seed = start_host()
    project.declare(env="seed", python="3.8", prefix="/srv/seed", conda={"shell_hook": False})
    project.lab("apply")
    conda, env = "/opt/miniforge3/bin/conda", "/opt/miniforge3/envs/vision"
    seed.write("/etc/conda/.condarc", f"ssl_verify: {CERTIFICATES}\n")
    seed.sh("/srv/seed/bin/conda create -qy -p /opt/miniforge3 -c conda-forge --override-channels conda")
    seed.sh("rm -r /srv/seed /root/.conda")
    packages = "python=3.8 pip jq six cudatoolkit=10.1 cudnn=7.6.5"
    seed.sh(f"{conda} create -qy -n vision -c conda-forge --override-channels {packages}")
    seed.sh(f"{env}/bin/pip install -q --cert {CERTIFICATES} tensorflow==2.3.0 'protobuf<3.21' pillow")
    script = "export LD_LIBRARY_PATH=$CONDA_PREFIX/lib # {{ 1 }}\n"
    seed.write(f"{env}/etc/conda/activate.d/paths.sh", script)
    seed.write(f"{env}/etc/conda/activate.d/tracking.sh", "export API_TOKEN=hush\n")

    (project.folder / "lab.yml").unlink()
    before = seed.changed_files()
    captured = project.run("capture", seed.name, "-b", "-o", "lab.yml", expect=0)
    text = (project.folder / "lab.yml").read_text()
    assert "tracking.sh is left out" in captured.stderr and "hush" not in text and seed.changed_files() == before
    assert "exists already" in project.run("capture", seed.name, "-o", "lab.yml", expect=1).stderr
    project.lab("audit", "--deep")
    exported = yaml.safe_load(project.run("capture", seed.name, "--export", "environment.yml", expect=0).stdout)
    assert (
        "cudatoolkit=10.1.243" in exported["dependencies"]
        and "tensorflow==2.3.0" in exported["dependencies"][-1]["pip"]
    )

    twin = lab.start(seed.name)
    project.write("inventory.ini", lab.inventory(twin))
    assert project.lab("apply").host["verification"][0]["status"] == "passed"
    listing = (
        f"cd {env}; bin/pip list --format=freeze; bin/python -V; bin/jq --version; cat etc/conda/activate.d/paths.sh"
    )
    assert twin.sh(listing) == seed.sh(listing)
    assert (
        "tensorflow==2.3.0\n"
        in project.run("capture", twin.name, "--env", "vision", "--export", "requirements.txt").stdout
    )
    lab.discard(twin)


def test_doctor_and_capture_tell_a_jax_that_is_used_from_one_that_is_a_dependency(project, host):
    gpus.plug_in(host, "NVIDIA GeForce RTX 3090", driver="570.124.06")
    planted = {
        "no-plugin": {"jax": "0.9.2", "jaxlib": "0.9.2"},
        "old-plugin": {"jax": "0.9.2", "jaxlib": "0.9.2", "jax_cuda12_plugin": "0.9.1"},
        "cuda-13": {"jax": "0.9.2", "jaxlib": "0.9.2", "jax_cuda13_plugin": "0.9.2"},
        "dependency": {"jax": "0.9.2", "torch": "2.8.0"},
    }
    for name, versions in planted.items():
        host.write(f"/root/{name}/.venv/pyvenv.cfg", "home = /usr/bin\n")
        plant(host, f"/root/{name}/.venv/lib/python3.12/site-packages", **versions)
    found = project.run("doctor", "lab", "-b", "--json", expect=3).host["diagnoses"]
    # The planted packages have no files.
    found = [each for each in found if each["id"] != "damaged-package"]
    faults = {name: {each["id"] for each in found if f"/{name}/" in each["evidence"]} for name in planted}
    assert (faults["no-plugin"], faults["dependency"]) == ({"cpu-build"}, set())
    assert "cpu-build" in faults["old-plugin"] and "cpu-build" not in faults["cuda-13"]
    assert "driver-too-old" in faults["cuda-13"] - faults["old-plugin"]

    plant(host, SITE, jax="0.4.13", jaxlib="0.4.13")
    captured = project.run("capture", "lab", "-b", "--env", "work")
    assert "jax:" not in captured.stdout and "JAX 0.4.13 is older than the tables" in captured.stderr


def test_what_a_capture_cannot_make_true_is_told(project, host):
    plant(host, SITE, needy="1.0")
    host.write(f"{SITE}/needy-1.0.dist-info/INSTALLER", "pip\n")
    host.write(f"{SITE}/needy-1.0.dist-info/RECORD", "needy-1.0.dist-info/RECORD,,\n")
    assert project.run("capture", "lab", "-b", "--json", expect=0).json["differences"] == []
    host.sh(f"echo 'Requires-Dist: absent' >>{SITE}/needy-1.0.dist-info/METADATA")
    assert "absent is not installed" in project.run("capture", "lab", "-b", "--json", expect=3).json["differences"][0]
    assert "work" in project.run("capture", "lab", "--env", "wrok", expect=1).stderr


def test_a_conda_in_an_unusual_place_is_captured(project, host):
    host.sh("mkdir -p /data/tools/conda; mount --bind /opt/provision /data/tools/conda; mount -t tmpfs none /opt")
    host.write("/root/.conda/environments.txt", "/data/tools/conda/envs/work\n")
    assert "prefix: /data/tools/conda\n" in project.run("capture", "gpu01", "-b").stdout


def test_the_variables_of_an_earlier_playbook_are_captured_without_its_secrets(project, host):
    plain = {"HF_HOME": "/data/it's here", "OMP_NUM_THREADS": "08", "PYTHONNOUSERSITE": "0"}
    project.declare(env="work", python="3.8", variables=plain)
    project.lab("apply", "--skip-tags", "verify")
    (play,) = yaml.safe_load(project.run("capture", "lab", "-b", expect=0).stdout)
    assert play["stack"]["variables"] == plain

    project.declare(env="work", python="3.8", variables={"HF_TOKEN": "hush-1", "DB": "https://me:hush-2@db.example/"})
    project.lab("apply", "--skip-tags", "verify")
    captured = project.run("capture", "lab", "-b", expect=3)
    assert "hush" not in captured.stdout + captured.stderr and "HF_TOKEN is left out" in captured.stderr


def test_a_capture_leaves_out_secrets_and_what_cannot_be_declared(project, host):
    lines = ["export PGPASSWORD=hush", "export MYSQL_PWD=hush", "HFTOKEN=hush", "login --token hush"]
    for number, line in enumerate([*lines, "export TOKENIZERS_PARALLELISM=false"]):
        host.write(f"{ENV}/etc/conda/activate.d/{number}.sh", line)
    for name in "ab":
        host.write(f"/root/envs/{name}/pyvenv.cfg", "")
        plant(host, f"/root/envs/{name}/lib/python3.11/site-packages", torch="2.4.1")
    host.write("/root/.conda/environments.txt", "/root\n")
    captured = project.run("capture", "lab", "-b", expect=0)
    assert (
        "hush" not in captured.stdout and "TOKENIZERS" in captured.stdout and "/root/envs/a is left" in captured.stderr
    )
