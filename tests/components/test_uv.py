"""uv installs what pip would, under the host's pip settings, and leaves no link between environments."""

import pytest

from tests.support.environments import ENV, SITE, installed
from tests.support.servers import serving
from tests.support.wheels import build_source, build_wheel


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


def installer_of(host, record):
    return host.path(f"{SITE}/{record}.dist-info/INSTALLER").read_text().strip()


def test_the_host_s_own_index_is_used_and_users_get_bytecode_and_a_pip(project, host, declare, publish, mirror):
    publish("app", "1.0", more_files={"app/weights": bytes(2_000_000), "app/a.py": "x = 1", "app/b.py": "x = 1"})
    host.write("/etc/pip.conf", f"[global]\nindex-url = {mirror.url}\ntimeout = 60\nconstraint = /etc/pins.txt\n")
    host.write("/etc/pins.txt", "app<2\n")
    publish("app", "2.0")
    declare(packages=["app", "wheel"], pip={})
    shown = project.run("apply", "lab.yml", "-vv", expect=0).stdout
    assert "downloaded 1 of 1 large packages, 2 MB of 2 MB" in shown and "\t" not in shown
    assert installer_of(host, "app-1.0") == "uv"
    assert host.path(f"{SITE}/app/__pycache__/__init__.cpython-38.pyc").exists()
    assert host.sh(f"find {ENV} -type f -links +1; ls {ENV}/.provision | grep cache || :") == ""
    host.sh(f"{ENV}/bin/pip uninstall --yes app")
    assert project.lab("audit", expect=3).findings == {("packages:work", "app"): None}


@pytest.mark.full
def test_the_best_version_of_any_index_is_taken_and_a_wheel_before_a_newer_source(
    project, host, declare, publish, mirror
):
    publish("app", "2.0", ["helper", "built"])
    publish("helper", "1.0")
    publish("built", "1.0")
    build_source(mirror.folder / "built", "built", "2.0", "raise SystemExit('it has no compiler')")
    for name, version in (("app", "1.0"), ("helper", "3.0")):
        build_wheel(mirror.folder / "extra" / name, name, version)
    declare(packages=["app"], pip={"index_url": mirror.url, "extra_index_urls": [f"{mirror.url}/extra"]})
    project.lab("apply")
    assert installed(host) == {"app": "2.0", "helper": "3.0", "built": "1.0"}
    assert installer_of(host, "built-1.0") == "uv"


@pytest.mark.full
def test_pip_does_what_uv_cannot(project, host, declare, publish, tmp_path, mirror):
    publish("app", "1.0")
    publish("other", "1.0")
    host.write("/etc/pip.conf", "[install]\nignore-requires-python = yes\n")
    declare(packages=["app"])
    project.lab("apply")
    assert installer_of(host, "app-1.0") == "pip"

    host.write("/etc/pip.conf", "[global]\nretries = 0\n")
    with serving(tmp_path / "gone") as gone:
        pass
    declare(packages=["app", "other"], pip={"index_url": mirror.url, "extra_index_urls": [gone.url]})
    project.lab("apply")
    assert installed(host) == {"app": "1.0", "other": "1.0"}


def test_a_version_that_does_not_exist_is_called_that(project, host, declare, publish):
    publish("app", "1.0")
    declare(packages=["app==9.9"])
    assert "app 9.9 does not exist" in project.lab("apply", expect=2).host["error"]


@pytest.mark.full
def test_new_environments_share_no_file_and_end_with_their_versions(project, host, declare, publish, mirror):
    publish("app", "1.0")
    for env in ("first", "second"):
        declare(env=env, python="3.10", packages=["app"], roles=None)
        mirror.requests.clear()
        shown = project.run("apply", "lab.yml", "-vv" if env == "first" else "--diff", expect=0).stdout
    assert "installed second: python 3.10." in shown and "absent" not in shown
    assert (
        host.sh("cd /opt/provision/envs; find first second -type f -links +1; ls */.provision | grep downloads || :")
        == ""
    )
    assert "/opt/provision/envs/second" in host.path("/root/.conda/environments.txt").read_text().split()
    assert host.sh("conda list --name second app | tail -1").split()[:2] == ["app", "1.0"]
    project.lab("audit")
