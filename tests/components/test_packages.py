"""Python packages and activation, with real pip and tiny wheels from a loopback index."""

import signal
import zipfile

import pytest

from tests.hosts.linux import wait_until
from tests.support.channels import publish_package
from tests.support.servers import serving
from tests.support.wheels import build_wheel

ENV = "/opt/provision/envs/work"
SITE = f"{ENV}/lib/python3.8/site-packages"


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


@pytest.fixture
def pip(host, mirror):
    return lambda arguments: host.sh(f"PIP_INDEX_URL={mirror.url} {ENV}/bin/pip {arguments}")


def test_packages_files_and_wheels_with_their_dependencies(project, host, declare, publish, pip):
    publish("app", "1.0", ["helper<2", "never; python_version < '3'", "bonus; extra == 'more'"])
    for name, version in (("helper", "1.0"), ("helper", "2.0"), ("bonus", "1.0"), ("listed", "1.0"), ("mine", "1.0")):
        publish(name, version)
    project.write("requirements.txt", "listed==1.0\n")
    wheel = build_wheel(project.folder / "files", "local-only", "3.0", ["helper"])
    declare(packages=["app[more]"], requirements="requirements.txt", wheels=[f"files/{wheel.name}"])
    project.lab("apply")
    assert not host.path("/opt/provision/.provision/incoming").exists()

    publish("app", "1.1")
    pip("install mine")
    project.lab("audit")

    pip("install helper==2.0")
    pip("uninstall -y bonus")
    host.sh(f"rm -r {SITE}/local_only")
    drift = project.lab("audit", expect=3).findings
    assert {field: found for (_, field), found in drift.items()} == {
        "local-only files": "missing local_only/__init__.py",
        "helper": "2.0",
        "bonus": None,
    }
    assert project.lab("apply").findings == drift
    installed = {line for line in pip("list --format freeze").split() if not line.startswith(("pip", "setup", "wheel"))}
    assert installed >= {"app==1.0", "bonus==1.0", "helper==1.0", "listed==1.0", "local-only==3.0", "mine==1.0"}


@pytest.mark.full
def test_any_lost_module_is_drift(project, host, declare, publish):
    publish("app", "1.0", more_files={"single.py": "", "space/inner/deep.py": ""})
    declare(packages=["app"])
    project.lab("apply")
    host.sh(f"rm -r {SITE}/single.py {SITE}/space")
    drift = project.lab("audit", expect=3).findings
    assert drift == {("packages:work", "app files"): "missing inner/deep.py, site-packages/single.py"}
    project.lab("apply")


@pytest.mark.full
def test_another_file_or_address_with_the_same_version_is_drift(project, host, declare, publish, mirror):
    publish("helper", "1.0")
    for branch, requires in (("a", []), ("b", ["helper"])):
        remote = build_wheel(mirror.folder / branch, "remote", "1.0", requires, more_files={"there.py": branch})
        local = build_wheel(project.folder, "local", "1.0", more_files={"here.py": branch})
        declare(packages=[f"remote @ {mirror.url}/{branch}/{remote.name}"], wheels=[local.name])
        repaired = project.lab("apply").findings
        assert host.sh(f"cat {SITE}/here.py {SITE}/there.py") == branch * 2
        project.lab("audit")
    assert [field for _, field in repaired] == ["remote origin", "local origin"]


@pytest.mark.full
def test_a_run_that_skips_the_conda_role_leaves_no_mark_and_makes_no_environment(project, host, declare, publish):
    publish("app", "1.0")
    declare(packages=["app"])
    project.lab("apply", "--skip-tags", "conda")
    project.lab("audit")
    declare(packages=["app"], env="other")
    assert "Do not skip the conda role" in project.lab("apply", "--skip-tags", "conda", expect=2).host["error"]


def test_a_variable_that_is_named_as_a_secret_is_masked(project, host, declare):
    declare(variables={"HF_TOKEN": "first-secret"})
    shown = repr(project.lab("apply"))
    declare(variables={"HF_TOKEN": "second-secret"})
    shown += repr(project.lab("audit", expect=3)) + repr(project.run("apply", "lab.yml", "--diff", "-vv", expect=0))
    assert "HF_TOKEN looks like a secret" in shown and "-secret" not in shown + project.logs()
    assert host.sh("conda activate work; echo $HF_TOKEN") == "second-secret"


def test_other_packages_activation_scripts_run_as_in_a_user_s_bash(project, host, declare):
    host.write(f"{ENV}/etc/conda/activate.d/theirs.sh", "names=(a b); cd /; [[ -n $UNSET ]] && echo never\n")
    declare(roles=None)
    assert project.lab("apply").host["verification"][0]["status"] == "passed"


def origin(host):
    return host.sh(f"{ENV}/bin/python -c 'import tensorflow as tf; print(tf.origin, tf.__version__)'")


@pytest.fixture
def distributions(publish):
    """Stand-ins that share one folder, as the real ones do."""
    for name in ("tensorflow", "tensorflow-gpu"):
        for version in ("2.3.0", "2.4.0"):
            publish(name, version, ["protobuf"], module="tensorflow")
    publish("protobuf", "3.20.3")
    publish("protobuf", "4.21.0")
    return {"tensorflow": {"version": "2.3", "distribution": "tensorflow-gpu"}, "keras": "none"}


@pytest.mark.full
def test_no_package_brings_in_another_distribution_or_version(project, host, declare, publish, distributions, pip):
    publish("addon", "1.0", ["tensorflow>=2"])
    publish("greedy", "1.0", ["tensorflow-gpu>=2.4"])
    declare(**distributions, packages=["addon", "tensorflow>=2.3.0"])
    project.lab("apply")
    assert origin(host) == "tensorflow-gpu 2.3.0"
    assert {"protobuf==3.20.3", "addon==1.0"} <= set(pip("list --format freeze").split())
    project.lab("audit")

    declare(**distributions, packages=["greedy"])
    assert "greedy" in project.lab("apply", expect=2).host["failure"]["output"]
    assert origin(host) == "tensorflow-gpu 2.3.0"


@pytest.mark.full
def test_a_second_distribution_and_a_broken_pin_are_repaired(project, host, declare, distributions, pip, mirror):
    declare(**distributions)
    project.lab("apply")
    pip("install tensorflow protobuf==4.21.0")
    expected = {("packages:work", "tensorflow"): "2.4.0", ("packages:work", "protobuf"): "4.21.0"}
    assert project.lab("audit", expect=3).findings == expected

    declare(**distributions, pip={"index_url": f"{mirror.url}/gone"})
    project.lab("apply", expect=2)
    assert origin(host) == "tensorflow 2.4.0"

    declare(**distributions)
    project.lab("apply")
    assert origin(host) == "tensorflow-gpu 2.3.0"
    project.lab("audit")


@pytest.mark.full
def test_a_failed_verification_is_drift_until_one_passes(project, host, declare):
    declare(roles=None)
    script = f"{ENV}/etc/conda/activate.d/zzz-theirs.sh"
    host.write(script, "unset PYTHONNOUSERSITE\n")
    assert "PYTHONNOUSERSITE" in project.lab("verify", expect=2).host["error"]
    host.sh(f"rm {script}")
    assert project.lab("audit", expect=3).findings == {("verify:work", "last verification"): "failed"}
    assert project.lab("apply").host["status"] == "ok"
    project.lab("audit")


def test_verification_has_a_deadline(project, host, declare):
    declare(roles=None, verify={"timeout": 1})
    host.write(f"{ENV}/etc/conda/activate.d/slow.sh", "sleep 600\n")
    assert "did not finish in 1 s" in project.lab("verify", expect=2).host["error"]


@pytest.mark.full
def test_activation_sets_variables_and_deactivation_restores_them(project, host, declare, distributions):
    awkward = "a 'b' \"c\" $(touch /tmp/ran) `d` 中"
    options = {"version": "2.3", "memory_growth": True, "visible_devices": [0, 1]}
    declare(tensorflow=options, keras="none", variables={"AWKWARD": awkward, "KEPT": 2})
    project.lab("apply")
    show = 'echo "${TF_FORCE_GPU_ALLOW_GROWTH-no}|${CUDA_VISIBLE_DEVICES-no}|$KEPT|${AWKWARD-no}"'
    script = f"export KEPT=mine; conda activate work; conda activate work; {show}; conda deactivate; {show}"
    assert host.sh(script, user="alice").split("\n") == [f"true|0,1|2|{awkward}", "no|no|mine|no"]
    assert not host.path("/tmp/ran").exists()

    host.write("/home/alice/.local/lib/python3.8/site-packages/tensorflow.py", "origin = 'the user'")
    assert host.sh("conda activate work; python -c 'import tensorflow as t; print(t.origin)'", "alice") == "tensorflow"

    activate = f"{ENV}/etc/conda/activate.d/zz-provision-environment.sh"
    host.sh(f"sed -i 's/GROWTH true/GROWTH false/' {activate}")
    drift = project.lab("audit", expect=3).findings
    assert drift == {("activation:work/environment", "TF_FORCE_GPU_ALLOW_GROWTH"): "false"}
    project.lab("apply")
    host.sh(f"echo 'export KEPT=3' >>{activate}")
    assert "gpu01: -export KEPT=3" in project.run("audit", "lab.yml", "--diff", expect=3).stdout


@pytest.mark.full
def test_a_proxy_is_used(project, host, declare, publish, mirror):
    publish("app", "1.0")
    declare(packages=["app"], pip={"index_url": "http://localhost:9"}, proxy=mirror.url)
    project.lab("apply")
    assert "http://localhost:9/app/" in mirror.requests


def test_an_index_s_password_reaches_no_output_or_command_line(project, host, declare, tmp_path):
    with serving(tmp_path / "private", "index-secret") as index:
        build_wheel(index.folder / "app", "app", "1.0")
        declare(packages=["app"], pip={"index_url": index.url}, ca_bundle=str(index.authority))
        index.downloads_allowed.clear()
        with project.start("apply", "lab.yml", "-vv") as run:
            wait_until(lambda: any(path.endswith(".whl") for path in index.requests), "the download")
            processes = host.sh("ps -ww -eo args")
            index.downloads_allowed.set()
            output = "".join(run.communicate())
    assert run.returncode == 0 and "pip install" in processes
    assert "index-secret" not in processes + output + project.logs()


@pytest.mark.full
def test_an_install_that_outlives_the_controller_is_waited_for(project, host, declare, publish, mirror):
    publish("app", "1.0")
    declare(packages=["app"])
    mirror.downloads_allowed.clear()
    with project.start("apply", "lab.yml") as run:
        wait_until(lambda: any(path.endswith(".whl") for path in mirror.requests), "the download")
        run.send_signal(signal.SIGKILL)
    assert ("conda_env:work", "last apply") in project.lab("audit", expect=3).findings
    with project.start("apply", "lab.yml", "-vv") as again:
        assert any("Waiting for an earlier run" in line for line in again.stdout)
        mirror.downloads_allowed.set()
        assert "+ app==1.0" not in again.stdout.read()
    assert again.returncode == 0
    project.lab("audit")


@pytest.mark.full
def test_a_package_that_pip_left_half_written_is_installed_again(project, host, declare, publish):
    publish("app", "1.0")
    declare(packages=["app"])
    project.lab("apply")
    record = f"{SITE}/app-1.0.dist-info"
    host.sh(f"touch {ENV}/.provision/pip-running; rm {record}/INSTALLER {record}/RECORD; mkdir {SITE}/~pp")
    assert project.lab("audit", expect=3).findings == {("packages:work", "app"): None}
    project.lab("apply")
    assert host.path(f"{record}/RECORD").exists() and not host.path(f"{SITE}/~pp").exists()


@pytest.mark.full
def test_conda_and_pip_take_each_other_s_packages(project, host, declare, publish, pip, mirror):
    publish("app", "1.0", ["helper<2"])
    publish("helper", "1.0")
    with zipfile.ZipFile(publish("helper", "2.0")) as wheel:
        files = {f"lib/python3.8/site-packages/{name}": wheel.read(name) for name in wheel.namelist()}
    publish_package(mirror.folder / "site", "linux-64", "helper", "2.0", files)
    channels, version = (
        [f"{mirror.url}/site", "conda-forge"],
        f"{ENV}/bin/python -c 'import helper; print(helper.__version__)'",
    )
    declare(packages=["app"])
    project.lab("apply")

    host.sh(f"conda install --yes --name work --no-deps {mirror.url}/site/linux-64/helper-2.0-0.tar.bz2")
    assert host.sh(version) == "2.0"
    assert project.lab("audit", expect=3).findings == {("packages:work", "helper copies"): "1.0 and 2.0"}
    project.lab("apply")
    assert host.sh(version) == "1.0"

    declare(conda={"channels": channels, "packages": ["helper=2.0"]})
    project.lab("apply")
    assert host.sh(version) == "2.0"
    for command, found in (("install helper==1.0", "1.0"), ("uninstall --yes helper", None)):
        pip(command)
        assert project.lab("audit", expect=3).findings == {("conda_env:work", "helper"): found}
        project.lab("apply")
        assert host.sh(version) == "2.0"


@pytest.mark.full
def test_environments_on_another_disk_are_put_back_and_a_linked_one_is_refused(project, host, declare, publish):
    publish("app", "1.0")
    host.write(f"{ENV}/etc/conda/activate.d/zzz-theirs.sh", "unset PYTHONNOUSERSITE\n")
    host.sh("mount -t tmpfs disk /mnt; mv /opt/provision/envs /mnt; ln -s /mnt/envs /opt/provision/envs")
    declare(packages=["app"], roles=None)
    inode = host.sh(f"stat -c %i {ENV}/bin/python3.8")
    assert "put back" in "".join(project.lab("apply", expect=2).host["notes"])
    assert host.sh(f"stat -c %i {ENV}/bin/python3.8; ls -d {SITE}/app* 2>/dev/null || :") == inode

    host.sh(f"mv {ENV} /mnt/work; ln -s /mnt/work {ENV}")
    assert "is a link" in project.lab("apply", expect=2).host["failure"]["output"]
    assert host.sh(f"ls -d {SITE}/app* 2>/dev/null || :") == ""
