"""Adding to an environment that is in use, removing packages, retiring it, and its backups."""

import json

import pytest

from provisioner.artifacts.downloads import Downloads
from provisioner.artifacts.remote.helpers import MICROMAMBA
from provisioner.artifacts.sources import Sources
from tests.hosts.linux import CERTIFICATES
from tests.support.channels import publish_package
from tests.support.environments import ENV, SITE, installed, start_job

BACKUPS = "/opt/provision/envs/.provision/backups"


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


def has_run(result):
    (verification,) = result.host["verification"]
    assert verification["status"] == "passed" and (verification["checks"] or " UTC" in verification["reason"])
    return bool(verification["checks"])


def test_an_apply_that_changes_nothing_verifies_once_for_each_boot(project, host, declare, publish, mirror):
    declare(roles=None)
    assert has_run(project.lab("apply")) and not has_run(project.lab("apply"))
    assert has_run(project.lab("verify"))
    publish("mine", "1.0")
    host.sh(f"{ENV}/bin/pip install --index-url {mirror.url} mine")
    assert has_run(project.lab("apply"))
    host.stop()
    host.start()
    assert has_run(project.lab("apply")) and not has_run(project.lab("apply"))


@pytest.mark.full
def test_a_pass_that_left_out_a_check_is_not_recalled(project, host, declare):
    declare(variables={"ODD": "1"}, roles=None)
    project.lab("apply")
    host.sh(f"mv {SITE}/00-provision.pth /srv")
    assert "not verified without activation" in " ".join(project.lab("verify").host["notes"])
    host.sh(f"mv /srv/00-provision.pth {SITE}")
    assert has_run(project.lab("apply"))


@pytest.mark.full
def test_an_account_that_cannot_withdraw_a_pass_does_not_recall_it(lab, project, host, declare):
    declare(roles=None)
    project.lab("apply")
    project.write("inventory.ini", lab.inventory(host).replace("=ops", "=alice"))
    declare(roles=None, become=False, prefix="/opt/provision")
    assert has_run(project.lab("apply"))


@pytest.mark.full
@pytest.mark.parametrize("is_locked", [False, True])
def test_only_a_change_that_replaces_a_file_waits_for_a_job(project, host, declare, publish, is_locked):
    publish("app", "1.0", ["helper"])
    publish("helper", "1.0")

    def apply(*packages, expect=0):
        declare(packages=["app", *packages], python="3.8")
        if is_locked:
            project.lab("lock")
        return project.lab("apply", expect=expect).host

    apply()
    start_job(host)
    publish("helper", "2.0")
    publish("added", "1.0", ["helper"])
    publish("clashing", "1.0", module="app")
    publish("demanding", "1.0", ["helper>=2"])
    assert apply("added")["deferred"] is None
    for name in ("clashing", "demanding"):
        assert "python of alice" in apply("added", name, expect=3)["deferred"]
    assert installed(host) == {"app": "1.0", "helper": "1.0", "added": "1.0"}
    assert "'app'" in host.path(f"{SITE}/app/__init__.py").read_text()
    if not is_locked:
        publish("another", "1.0")
        assert apply("another", expect=3)["deferred"] is None
        assert {"added", "another"} <= installed(host).keys()
        assert project.lab("audit", expect=3).findings == {("leftover_packages:work", "added"): "1.0"}


@pytest.mark.full
def test_a_deferred_environment_holds_back_only_its_own_play(project, host):
    start_job(host)
    plays = [
        {"hosts": "lab", "become": True, "stack": {"gpu": "optional", "env": env, "python": "3.9"}}
        | {"tasks": [{"copy": {"dest": f"/srv/{env}", "content": ""}}]}
        for env in ("work", "other")
    ]
    project.write("lab.yml", json.dumps(plays))
    assert "python of alice" in project.lab("apply", expect=3).host["deferred"]
    assert (
        host.sh("ls /srv; ls /opt/provision/envs/*/bin/python3.9") == "other\n/opt/provision/envs/other/bin/python3.9"
    )


def test_a_package_that_leaves_the_playbook_leaves_unless_it_is_needed_or_another_s(
    project, host, declare, publish, mirror
):
    publish("app", "1.0", ["helper", "shared"])
    publish("mine", "1.0", ["shared"])
    for name in ("helper", "shared", "earlier"):
        publish(name, "1.0")
    host.sh(f"{ENV}/bin/pip install --index-url {mirror.url} earlier")
    declare(packages=["app", "earlier"])
    project.lab("apply")
    host.sh(f"{ENV}/bin/pip install --index-url {mirror.url} mine")
    declare()
    assert {field for _, field in project.lab("audit", expect=3).findings} == {"app", "helper"}
    project.lab("apply")
    assert installed(host).keys() == {"mine", "shared", "earlier"}
    host.sh(f"{ENV}/bin/pip install --index-url {mirror.url} helper")
    project.lab("audit")


@pytest.mark.full
def test_a_conda_package_leaves_once_no_other_needs_it(project, host, declare, mirror):
    for name, depends in (("tool", ["library >=1"]), ("library", [])):
        publish_package(mirror.folder / "site", "linux-64", name, "1.0", {f"share/{name}": b"x"}, depends)
    for packages, left in ((["tool", "library"], "library tool"), (["tool"], "library tool"), ([], "")):
        declare(conda={"channels": [f"{mirror.url}/site", "conda-forge"], "packages": packages})
        project.lab("apply")
        assert " ".join(host.sh(f"ls {ENV}/share | grep -x -e tool -e library || :").split()) == left


@pytest.mark.full
def test_a_first_lock_keeps_what_the_host_has(project, start_host, with_python, declare, publish):
    start_host()
    start_host(with_python)
    publish("app", "1.0")
    declare(packages=["app"], python="3.8", conda={"packages": ["zlib=1.2.13"]})
    project.lab("apply", "--limit", "gpu02")
    publish("app", "2.0")
    declare(packages=["app"], python="3.8", conda={"packages": ["zlib"]})
    project.lab("lock")
    project.lab("audit", "--limit", "gpu02")
    project.lab("lock", "--upgrade")
    drift = project.lab("audit", "--limit", "gpu02", expect=3).findings
    assert drift["conda_env:work", "app"] == "1.0" and ("conda_env:work", "zlib") in drift


def test_retiring_waits_for_jobs_and_keeps_a_backup_until_it_is_pruned(project, host):
    project.declare(env="work", python={"on_path": True})
    project.lab("apply", "--skip-tags", "verify")
    project.declare(env="other", state="absent")
    assert f"provision built {ENV}, which this playbook does not declare" in "".join(project.lab("audit").host["notes"])

    host.write(f"{ENV}/results/model", "weights")
    job = start_job(host)
    project.declare(env="work", python={"on_path": True}, packages=["left in place"], state="absent")
    assert "python of alice" in project.lab("apply", expect=3).host["deferred"]
    assert "Running processes use" in str(project.lab("apply", "--disrupt-jobs", expect=2))
    host.sh(f"kill {job}")
    project.lab("apply")
    assert not host.path(ENV).exists() and not host.path("/usr/local/bin/python").exists()
    assert "provision built" not in str(project.lab("audit"))

    (backup,) = project.lab("backups", "--prune", "--older-than", "1d").host["backups"]
    assert backup["size"] > 10**7 and host.path(f"{backup['path']}/results/model").read_text() == "weights"
    assert project.lab("backups", "--prune").host["deleted"] == [backup]
    assert project.run("backups", "lab.yml", expect=0).stdout.endswith("gpu01: no backups\n")


@pytest.mark.full
def test_older_backups_keep_only_what_people_saved(project, host):
    for day, saved in ((1, "bin/python"), (2, "results/model"), (3, "bin/python")):
        for name in ("conda-meta/history", saved):
            host.write(f"{BACKUPS}/work-2026010{day}T000000Z-1/{name}", "x")
    host.write(f"{BACKUPS}/work-2-20260101T000000Z-1/conda-meta/history", "x")
    project.declare(env="work", state="absent")
    project.lab("apply")
    assert host.sh(f"cd {BACKUPS}; find *202601* -type f | sort").split() == [
        "work-2-20260101T000000Z-1/conda-meta/history",
        "work-20260102T000000Z-1/results/model",
        "work-20260103T000000Z-1/bin/python",
        "work-20260103T000000Z-1/conda-meta/history",
    ]


@pytest.mark.full
def test_a_host_that_has_only_micromamba_is_captured(project, start_host):
    host = start_host()
    (micromamba,) = Downloads().helper_files(Sources(), "linux-64", MICROMAMBA)
    host.path("/usr/local/bin/micromamba").write_bytes(micromamba.read_bytes())
    host.sh("chmod 755 /usr/local/bin/micromamba")
    host.sh(
        "micromamba shell init --shell bash; "
        "micromamba create --yes --quiet --name study --channel conda-forge --ssl-verify "
        + CERTIFICATES
        + " python=3.10 six",
        "ops",
    )
    captured = project.run("capture", "gpu01", "--output", "lab.yml", expect=3)
    assert "has no working conda" in captured.stderr and "env: study" in (project.folder / "lab.yml").read_text()
    assert {resource.partition(":")[0] for resource, _ in project.lab("apply").findings} == {"conda"}
    project.lab("audit")
    assert host.sh("micromamba run --name study python -c 'import six; print(1)'", "ops") == "1"
