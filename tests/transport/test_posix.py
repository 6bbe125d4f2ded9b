import hashlib
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from provisioner.errors import DeadlineExceeded, HostError
from provisioner.transport import posix
from provisioner.transport.launcher import Launcher
from provisioner.transport.local import LocalTransport
from provisioner.transport.posix import PosixShell
from provisioner.transport.scripts import Script
from tests.hosts.linux import wait_until

SCRIPT = Script.beside(__file__)


def run(function, *arguments, timeout=60, variables=None, upload=()):
    shell = PosixShell(Launcher(LocalTransport()), None)
    return shell.run(SCRIPT.call(function, *arguments), timeout, lambda line: None, variables or {}, upload)


@settings(max_examples=50)
@given(st.text(st.sampled_from("'\"`$(){};&|\\\n *?~#!-a中"), max_size=12))
def test_a_value_stays_text(value):
    output = run("as_hex", value, variables={"variable": value})
    assert "".join(output.text.split()) == (value * 2).encode().hex()


def test_an_upload_arrives_whole():
    data = os.urandom(3_000_000)
    assert run("digest", upload=[data[:7], data[7:]]).text.split()[0] == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize("light", ["", "ab", "bd", "abcde", "ce"])
def test_a_failing_probe_does_not_spoil_the_others(light):
    work = {"a": ["say", "first"], "b": ["fail"], "c": ["digest"], "d": ["leave"], "e": ["say", "last"]}
    calls = [SCRIPT.call(*words, is_light=name in light) for name, words in work.items()]
    outputs = PosixShell(Launcher(LocalTransport()), None).probe(calls, 60)
    found = [(output.status, output.text[:6].strip()) for output in outputs]
    assert found == [(0, "first"), (7, "broken"), (0, "e3b0c4"), (0, "early"), (0, "last")]


@settings(max_examples=50)
@given(st.lists(st.sampled_from([bytes([each]) for each in b"'\"`$\\%\n\t\r -a\0\x81\xff"]), max_size=8).map(b"".join))
def test_a_light_upload_arrives_whole(data):
    shell = PosixShell(Launcher(LocalTransport()), None)
    output = shell.run(SCRIPT.call("digest", is_light=True), 60, lambda line: None, {}, [data])
    assert output.text.split()[0] == hashlib.sha256(data).hexdigest()


def test_an_upload_that_is_not_read_is_not_run_by_a_kept_shell(tmp_path):
    shell = PosixShell(Launcher(LocalTransport(), keeps_shell=True), None)
    (kept,) = shell.probe([SCRIPT.call("launcher")], 60)
    script = f"touch {tmp_path}/ran".encode()
    output = shell.run(SCRIPT.call("parent"), 60, lambda line: None, {}, [b"60\n%d\n%s" % (len(script), script)])
    assert (output.text, list(tmp_path.iterdir())) == (kept.text.strip(), [])


def test_a_deadline_ends_the_work_on_the_host():
    with pytest.raises(DeadlineExceeded, match="did not finish in 1 s") as failure:
        run("hang", timeout=1)
    status = Path(f"/proc/{failure.value.output.split()[0]}/stat")
    wait_until(lambda: not status.exists() or " Z " in status.read_text(), "the child to end", 10)


def test_endless_output_is_cut_off():
    with pytest.raises(HostError, match="more than 32 MiB"):
        PosixShell(Launcher(LocalTransport()), None).probe([SCRIPT.call("flood")], 60)


def test_a_local_command_does_not_inherit_powershell_7_s_modules(monkeypatch):
    monkeypatch.setenv("PSMODULEPATH", "of PowerShell 7")
    assert LocalTransport().start(["sh", "-c", "echo ${PSMODULEPATH-unset}"]).read(60) == b"unset\n"


def test_the_limit_on_probes_sent_ahead_does_not_outlast_them(monkeypatch):
    monkeypatch.setattr(posix, "_SILENCE_OF_A_LIGHT_CALL", 2)
    shell = PosixShell(Launcher(LocalTransport(), keeps_shell=True), None)
    quick, slow = SCRIPT.call("true", is_light=True), SCRIPT.call("sleep", "3", is_light=True)
    assert len(shell.probe([quick], 60, ahead=[slow])) == 1
    assert len(shell.probe([quick], 60, ahead=[quick])) == 2
    assert shell.run(slow, 60, print, {}).status == 0
