"""What test hosts are made of. The base is a minimal Debian with no Python, curl or bzip2."""

import fcntl
import os
import re
import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

import platformdirs

from provisioner.artifacts.downloads import Downloads
from provisioner.artifacts.remote.helpers import MICROMAMBA
from provisioner.artifacts.sources import Sources

CACHE = platformdirs.user_cache_path("provision-tests")


def missing_prerequisite():
    if os.geteuid() != 0:
        return "test hosts need root"
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (5, 10):
        return "test hosts need Linux 5.10, for volatile overlays"
    for program in ("debootstrap", "unshare", "nsenter", "setpriv", "ssh-keygen", "ssh-agent"):
        if not shutil.which(program):
            return f"test hosts need {program}"
    if subprocess.run(["unshare", "--mount", "--pid", "--fork", "true"], capture_output=True).returncode:
        return "test hosts need to create namespaces"
    return None


def cached(name, build) -> Path:
    """A folder that `build` fills, once. It is kept between runs."""
    # Private, because an image holds a set-uid sudo.
    CACHE.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder, partial = CACHE / name, CACHE / f"{name}.partial"
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            shutil.rmtree(partial, ignore_errors=True)
            build(partial)
            partial.rename(folder)
    return folder


def run_quietly(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr


def debian(suite, packages, arch=None) -> Path:
    """`arch` is dpkg's name for a foreign architecture, which has to be emulated."""

    def build(folder):
        (settings := folder / "etc/dpkg/dpkg.cfg.d").mkdir(parents=True)
        (settings / "no-sync").write_text("force-unsafe-io\n")
        # In its own namespace, so that an interrupted build leaves nothing mounted.
        options = ["--variant=minbase", f"--include={packages}", *([f"--arch={arch}"] if arch else [])]
        run_quietly("unshare", "--mount", "debootstrap", *options, suite, folder)

    return cached("-".join(filter(None, [suite, *packages.split(","), arch])), build)


def base_image(arch=None, suite="bookworm") -> Path:
    return debian(suite, "openssh-server,sudo,ca-certificates", arch)


def conda_package(name, version, platform) -> Path:
    """A folder with the package and what it depends on, from conda-forge."""

    def build(folder):
        (micromamba,) = Downloads().helper_files(Sources(), "linux-64", MICROMAMBA)
        micromamba.chmod(0o755)
        trust = ssl.get_default_verify_paths().cafile
        with tempfile.TemporaryDirectory(dir=CACHE) as root:
            command = [micromamba, "create", "--yes", "--root-prefix", root, "--prefix", folder, "--platform", platform]
            command += ["--override-channels", "--channel", "conda-forge", *(["--ssl-verify", trust] if trust else [])]
            run_quietly(*command, f"{name}={version}")

    return cached(f"{name}-{version}-{platform}", build)
