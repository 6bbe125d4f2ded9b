"""The environment of the `with_python` hosts, and what is in it."""

ENV = "/opt/provision/envs/work"
SITE = f"{ENV}/lib/python3.8/site-packages"


def installed(host, env=ENV):
    """Return each wheel's version, without those that come with Python."""
    lines = host.sh(f"{env}/bin/pip list --format freeze").split()
    found = dict(line.split("==") for line in lines)
    return {name: version for name, version in found.items() if name not in ("pip", "setuptools", "wheel", "packaging")}


def start_job(host, env=ENV):
    """Start a user's Python in the environment, and return its process id."""
    job = host.sh(f"{env}/bin/python -c 'import time; time.sleep(900)' >/dev/null 2>&1 & echo $!", user="alice")
    host.sh(f"timeout 60 sh -c 'until grep -q {env}/ /proc/{job}/maps; do sleep 0.05; done'")
    return job
