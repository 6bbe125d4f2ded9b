"""WinRM and the PowerShell protocol, against the loopback service and the real PowerShell for Linux."""

import base64
import contextlib
import hashlib
import json
import os
import random
import subprocess
import threading

import pytest

from provisioner.errors import DeadlineExceeded, HostError, Unreachable
from provisioner.hostops import transfer
from provisioner.transport.base import Endpoint, WinrmSettings
from provisioner.transport.powershell import PowerShell
from provisioner.transport.scripts import Output, Script
from provisioner.transport.winrm import WinrmTransport
from tests.hosts.linux import free_port
from tests.hosts.winrm_service import USER, serving_winrm

SCRIPT = Script.beside(__file__)
HELLO = SCRIPT.call("repeat", "hello")


@pytest.fixture
def serve(tmp_path, pwsh):
    def start(line):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*pwsh, *line.split()[1:]], env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes)

    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(serving_winrm(tmp_path, start, **options))


@pytest.fixture
def service(serve):
    served = serve()
    yield served
    assert not served.shells.open


def transport_to(service, **settings):
    winrm = WinrmSettings(scheme=service.variables["ansible_winrm_scheme"], **settings)
    return WinrmTransport(Endpoint("127.0.0.1", "winrm", service.server_port, USER, service.password, winrm=winrm))


def shell(service, **settings):
    return PowerShell(transport_to(service, **settings))


def test_values_stay_text_and_one_failing_probe_spoils_no_other(service):
    values = ["", "a 'b' \"c\" ‘d’ $(exit) `n %PATH% & |", "C:\\深度 学习\\", "-Force", "2026-01-01T00:00:00Z", "007"]
    calls = [SCRIPT.call("repeat", *values), SCRIPT.call("fail"), SCRIPT.call("noisy"), SCRIPT.call("count", "20000")]
    assert shell(service).probe(calls, 60) == [
        Output(0, "\n".join(f"[{value}]" for value in values)),
        Output(1, "begun\nno good"),
        Output(0, "the answer"),
        Output(0, "\n".join(map(str, range(1, 20001)))),
    ]
    assert len(service.shells.command_lines) == 1


def test_traffic_is_encrypted_and_no_value_reaches_a_command_line_or_a_proxy(service, monkeypatch, mirror):
    monkeypatch.setenv("http_proxy", mirror.url)
    monkeypatch.delenv("no_proxy", raising=False), monkeypatch.delenv("NO_PROXY", raising=False)
    for secret in ("one", "another"):
        assert shell(service).run(SCRIPT.call("show_variable"), 60, print, {"secret": secret}).text == secret
    assert len(set(service.shells.command_lines)) == 1
    assert b"Envelope" not in service.traffic


@pytest.mark.parametrize("size", [0, 1_000_003])
def test_an_upload_arrives_whole_and_leaves_no_file(service, tmp_path, size):
    data = random.Random(0).randbytes(size)
    service.faults["Send"] += [None, "busy", "hang up", "forget the login"]
    output = shell(service).run(SCRIPT.call("measure_upload"), 60, print, {}, [data[:70_001], data[70_001:]])
    assert output == Output(0, hashlib.sha256(data).hexdigest())
    assert not list(tmp_path.glob("provision-*"))


def test_an_upload_that_lost_a_line_runs_nothing(service):
    transport = transport_to(service)
    start = transport.start

    def start_lossy(command):
        process = start(command)
        write = process.write
        process.write = lambda data, timeout: data.startswith(b"bG9zdA") or write(data, timeout)
        return process

    transport.start = start_lossy
    output = PowerShell(transport).run(HELLO, 60, print, {}, [b"kept", b"lost"])
    assert output.status == 1 and output.text.startswith("The file arrived damaged")


def test_input_that_may_have_arrived_is_not_sent_twice(service):
    service.faults["Send"].append("lose the reply")
    with pytest.raises(Unreachable, match="connection was lost"):
        shell(service).run(HELLO, 60, print, {})


def test_input_that_is_refused_fails_with_the_reason(service):
    service.faults["Send"] += ["busy"] * 3
    with pytest.raises(HostError, match="resource is in use"):
        shell(service).run(HELLO, 60, print, {})


@pytest.mark.parametrize("call", [HELLO, SCRIPT.call("count", "15000")], ids=["all of it", "a part"])
def test_a_probe_whose_output_was_lost_is_run_again(service, call):
    (whole,) = shell(service).probe([call], 60)
    service.faults["Receive"].append("lose the reply")
    assert shell(service).probe([call], 60) == [whole]
    assert len(service.shells.command_lines) == 3


def test_a_command_whose_output_was_lost_says_so(service):
    call = SCRIPT.call("count", "4000")
    assert not shell(service).run(call, 60, lambda _: None, {}).has_gaps
    service.faults["Receive"].append("lose the reply")
    assert shell(service).run(call, 60, lambda _: None, {}).has_gaps


def test_a_deadline_ends_the_command(service):
    with pytest.raises(DeadlineExceeded, match="did not finish in 1 s"):
        shell(service).run(SCRIPT.call("hang"), 1, print, {})
    assert service.shells.processes[0].poll() is not None


def test_closing_from_another_thread_ends_the_command(service):
    transport = transport_to(service)
    closer = threading.Thread(target=transport.close)
    with pytest.raises(HostError) as raised:
        PowerShell(transport).run(SCRIPT.call("hang"), 600, lambda line: closer.start(), {})
    closer.join()
    assert raised.value.output.startswith("waiting") and service.shells.processes[0].poll() is not None


def test_a_crash_is_reported_with_what_it_said(service):
    with pytest.raises(HostError, match="exit status 3") as raised:
        shell(service).probe([SCRIPT.call("crash")], 60)
    assert "out of memory" in raised.value.output


def test_a_message_too_large_for_the_service_names_the_setting(service):
    with pytest.raises(Unreachable, match="Lower ansible_winrm_chunk_bytes"):
        shell(service, chunk_bytes=250_000).run(HELLO, 60, print, {}, [bytes(300_000)])


@pytest.mark.parametrize("transport", ["ntlm", "basic", "certificate"])
def test_logins_over_https(serve, transport):
    service = serve(tls=True, password="ascii-secret")
    files = {"ca_trust_path": service.authority, "cert_pem": service.certificate, "cert_key_pem": service.key}
    settings = {name: str(path) for name, path in files.items()}
    assert shell(service, transport=transport, **settings).probe([HELLO], 60) == [Output(0, "[hello]")]


def test_each_host_that_cannot_be_reached_says_why(project, serve):
    plain, secured = serve(), serve(tls=True)
    hosts = {
        "refused the ntlm login of ops": plain.variables | {"ansible_password": "wrong-secret"},
        "needs a user and a password": plain.variables | {"ansible_password": None},
        "ansible_winrm_ca_trust_path": secured.variables,
        "Check ansible_port and ansible_winrm_scheme": plain.variables | {"ansible_winrm_scheme": "https"},
        "Connection refused": plain.variables | {"ansible_port": free_port()},
        "needs provision's extra": plain.variables | {"ansible_winrm_transport": "credssp"},
    }
    project.write("inventory.yml", json.dumps({"lab": {"hosts": {f"h{n}": v for n, v in enumerate(hosts.values())}}}))
    result = project.run("facts", "--json", expect=4)
    for message, host in zip(hosts, result.json["hosts"].values(), strict=True):
        assert host["status"] == "unreachable" and message in host["error"]
    assert "-secret" not in repr(result)


def test_a_constrained_powershell_is_named(tmp_path, pwsh):
    def start(line):
        loader = base64.b64decode(line.split()[-1]).decode("utf-16-le")
        (tmp_path / "loader.ps1").write_text(loader)
        code = f"$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'; & {tmp_path}/loader.ps1; exit 3"
        return subprocess.Popen(
            [*pwsh, "-Command", code], **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        )

    with serving_winrm(tmp_path, start) as service, pytest.raises(HostError) as failure:
        shell(service).probe([HELLO], 60)
    assert "AppLocker or WDAC" in failure.value.output


def test_a_request_sets_restricted_headers_through_their_properties(service, mirror):
    (mirror.folder / "a.txt").write_text("text")
    mirror.refused_clients = {"provision"}
    headers = "Accept: text/plain\nuser-agent: site\nIf-Modified-Since: Sat, 01 Jan 2000 00:00:00 GMT\nX-Own: 1"
    call = transfer.SCRIPT.call("hash_response", "60", f"{mirror.url}/a.txt", headers, "true", "false")
    assert shell(service).probe([call], 60) == [Output(0, f"sha256\t{hashlib.sha256(b'text').hexdigest()}")]
