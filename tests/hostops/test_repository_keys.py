"""Fingerprints, against Debian's own keys."""

import pytest

from provisioner.errors import HostError
from provisioner.hostops.linux.repository_keys import check_key, fingerprints
from tests.hosts.image import base_image


@pytest.fixture
def keyrings(prerequisites):
    return base_image() / "usr/share/keyrings"


def test_a_known_key_is_taken_in_either_form_and_never_with_a_second_one(keyrings):
    binary = (keyrings / "debian-archive-bookworm-stable.gpg").read_bytes()
    armoured = (keyrings.parents[2] / "etc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc").read_bytes()
    other = (keyrings / "debian-archive-bookworm-automatic.gpg").read_bytes()
    published = "4D64 FEC1 19C2 0290 67D6 E791 F8D2 585B 8783 D481"
    assert fingerprints(binary) == fingerprints(armoured) == [published.replace(" ", "")]
    check_key(binary, "URL", published.lower())
    for data, declared in [
        (binary, None),
        (binary + other, published),
        (armoured * 2, published),
        (binary[:-1], published),
    ]:
        with pytest.raises(HostError):
            check_key(data, "URL", declared)
