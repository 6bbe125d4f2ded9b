import json
import re

import jsonschema
import pytest

from provisioner.report.groups import as_ranges
from tests.support.reports import FILES, HOSTILE, faults_by_format, multiplied, samples, with_hostile_text


def test_every_format_has_the_same_findings_and_the_json_fits_its_schema(fleet, audited):
    jsonschema.validate(audited, fleet.in_process("schema", "report").json)
    first, *others = faults_by_format(fleet.folder)
    assert sorted(host for host, _ in first) == ["lost", "node1", "node2", "node2", "node3"] and others == [first] * 3
    assert [each.value for each in samples(fleet.folder / "report.prom", "host_in_sync")] == [0, 0, 0, 1, 0]
    assert not list(fleet.folder.glob(".report*"))


def test_five_hundred_hosts_fit_on_a_screen(fleet, audited):
    fleet.write("many.json", json.dumps(multiplied(audited, 500)))
    shown = fleet.in_process("report", "many.json", "--view", "fleet").stdout
    assert len(shown.splitlines()) <= 24 and "300 hosts: gpu[0000:0299]" in shown
    assert re.search(r"^100 +gpu\[0300:0399\] .* in sync$", shown, re.MULTILINE)


def test_text_stays_text(fleet, audited):
    fleet.write("hostile.json", json.dumps(with_hostile_text(audited)))
    fleet.environment["COLUMNS"] = "999"
    for view in ("fleet", "hosts"):
        shown = fleet.run("report", "hostile.json", "--view", view, *FILES, expect=0).stdout
        assert HOSTILE in shown and not re.search("[\x1b\x07\u202e]|^second", shown, re.MULTILINE)
    for faults in faults_by_format(fleet.folder):
        assert any(host.startswith(HOSTILE) and finding.startswith(HOSTILE) for host, finding in faults)
    assert "<img" not in (fleet.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ("gpu10 gpu08 gpu09 gpu12", "gpu[08:10] gpu12"),
        ("n9 n10 n11 n012 db web", "db n[9:11] n012 web"),
        ("a1.x a2.x a3.y", "a1.x a2.x a3.y"),
        ("10.0.0.1 10.0.0.2 10.0.0.3 10.0.1.4", "10.0.0.[1:3] 10.0.1.4"),
    ],
)
def test_hosts_are_named_in_ranges(names, shown):
    assert as_ranges(names.split()) == shown.split()


def test_only_a_report_is_replaced(fleet, audited):
    saved = json.dumps(audited)
    for content, code in (
        (saved.encode("utf-16"), 0),
        (json.dumps(audited, sort_keys=True, indent=4).encode("utf-8-sig"), 0),
        (b"\n", 0),
        (b'{"log": {"format": "json"}}', 1),
        (b'{"format": 1, "from_repositories": {}}', 1),
    ):
        path = fleet.write("other.json", content)
        assert fleet.in_process("report", "report.json", "--report", path.name).code == code
        assert (path.read_bytes() == content) == bool(code)
