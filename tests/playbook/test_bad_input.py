"""Each fault exits 1 before any connection, and names its file, its line and the likely fix."""

import pytest

PLAY = "- hosts: lab\n  stack:\n    tensorflow: '2.3'\n"
WINRM = "ansible_connection: winrm\nansible_port: 5985\n"


@pytest.fixture(autouse=True)
def inventory(project):
    project.write("inventory.ini", "[lab]\ngpu01\n")


@pytest.mark.parametrize(
    ("playbook", "line", "message", "fix"),
    [
        (PLAY + "    pyhton: '3.7'", 4, "unknown key 'pyhton'", "Did you mean 'python'?"),
        (PLAY + "    cuda: {verison: '10.1'}", 4, "unknown key 'verison' in 'cuda'", "Did you mean 'version'?"),
        (PLAY + "    memory_growth: true", 4, "unknown key 'memory_growth'", "under 'tensorflow'"),
        (PLAY + "  python: '3.7'", 4, "unknown key 'python'", "under 'stack'"),
        (PLAY + "    tensorflow: '2.4'", 4, "duplicate key 'tensorflow'", "lab.yml:3"),
        (PLAY + "  roles:\n    - conda\n    - tensorflw", 6, "unknown role 'tensorflw'", "Did you mean 'tensorflow'?"),
        (PLAY + "  vars_prompt: []", 4, "unknown key 'vars_prompt'", "not supported"),
        (PLAY + "  become: sure", 4, "neither true nor false", "true or false"),
        (
            PLAY + "    python: '{{ pyhton }}'\n  vars: {python: '3.7'}",
            4,
            "undefined variable",
            "Did you mean 'python'?",
        ),
        (PLAY + "    python: '{{ x'", 4, "not a valid template", "Correct it"),
        (PLAY + "    python: three", 4, "neither a version nor a range", "Write such as"),
        (PLAY + "    python: '3.11'", 4, "3.11", "3.8"),
        (PLAY + "    cuda: '11.6'", 4, "11.6", "10.1"),
        (PLAY + "    python: {source: python.org}", 4, "not supported on Linux", "source: conda"),
        (PLAY + "    cuda: {source: system, path: 'D:/cuda'}", 4, "no path on Linux", "/opt/ml"),
        (PLAY + "    cuda: {source: system, path: /usr}", 4, "is not valid", "/opt/cuda/12.4"),
        (PLAY + "    cuda: {installer: packages, path: /opt/cuda}", 4, "no choice of path", "Remove one"),
        (PLAY + "    driver: {source: nvidia, file: a.run}", 4, "is for a runfile", "Remove it"),
        (PLAY + "    driver: {state: absent, version: 535}", 4, "a host has one driver", "Remove the version"),
        (PLAY + "    driver: {state: absent}\n    pytorch: 2.8", 4, "needs the driver", "Remove one"),
        (PLAY + "    installers: {repository: 'https://a:b@example.org'}", 4, "is not valid", "A login goes"),
        (PLAY + "    serial: 1", 4, "unknown key 'serial'", "indent it less"),
        (PLAY + "  serial: [1, 150%]", 4, "not a batch size", "[1, 25%]"),
        (PLAY + "  serial: 0.25", 4, "not a batch size", "[1, 25%]"),
        (PLAY + "  serial: -1", 4, "not a batch size", "[1, 25%]"),
        (PLAY + "  max_fail_percentage: 120", 4, "not a percentage", "0 to 100"),
        (PLAY + "  reboot: sometimes", 4, "neither true nor false", "true or false"),
        (PLAY + "  reboot_timeout: soon", 4, "not a duration", "Correct"),
        (PLAY + "  drain: a && b", 4, "no shell runs this", "sh -c"),
        (PLAY + "  drain: drain $(hostname)", 4, "no shell runs this", "sh -c"),
        (PLAY + "  drain: say 'half", 4, "not closed", "Close it"),
        (PLAY + "  drain: drain {{ facts.hostname }}", 4, "cannot depend on facts", "inventory_hostname"),
        (PLAY + "  resume: resume {{ nod }}", 4, "undefined variable 'nod'", "Define it"),
        (PLAY + "    gpu: maybe", 4, "'gpu' is not valid", "'optional'"),
        (PLAY + "    prefix: /", 4, "'prefix' is not valid", "Write a path"),
        (PLAY + "    prefix: /opt/../etc", 4, "'prefix' is not valid", "Write a path"),
        (PLAY + '    prefix: "/opt/ml\\n"', 4, "'prefix' is not valid", "Write a path"),
        (PLAY + "    env: ../x", 4, "'env' is not valid", "Use letters"),
        (PLAY + "    env: base", 4, "'env' is not valid", "not the name 'base'"),
        (PLAY + "    variables: {'A;B': x}", 4, "'variables' is not valid", "A name has"),
        (PLAY + "    packages:\n      - pillow\n      - numpy=1.18", 6, "not a requirement", "Write '=='"),
        (PLAY + "    packages: ['--index-url x']", 4, "is an option", ""),
        (PLAY + "    packages: ['tensorflow>=2.4']", 4, "would replace tensorflow 2.3", "Remove it"),
        (PLAY + "    packages: ['protobuf>=4']", 4, "needs protobuf<3.21", "Remove it"),
        (PLAY + "    requirements: gone.txt", 4, "cannot read gone.txt", "Check the path"),
        (PLAY + "    requirements: ~nobody-at-all/r.txt", 4, "cannot read ~nobody-at-all", "Check the path"),
        (PLAY + "    pip: {index_url: 'https://u:pass/word@h/simple'}", 4, "cannot be split", "%2F"),
        (PLAY + "    conda: {mirror: 'https://u:12#34@h'}", 4, "cannot be split", "%23"),
        (PLAY + "    gpu: {model: RTX 6000}", 4, "differ in compute capability", "Quadro RTX 6000"),
        (PLAY.replace("2.3", "2.18") + "    packages: [nvidia-cudnn-cu12==9.1.0.70]", 4, "==9.3.*", "Remove it"),
        (PLAY + "    waive: [python]", 4, "no rule 'python'", "python-range"),
        (PLAY + "    wheels: [x.whl]", 4, "not a wheel's file name", "Keep the name"),
        (PLAY + "    ca_bundle: lab.yml", 4, "holds no certificate", "PEM"),
        (PLAY + "    conda: {channels: ['https://u:p@h/c']}", 4, "is not valid", "Credentials go in conda.mirror"),
        (PLAY.replace("lab", "labs"), 1, "no host or group matches 'labs'", "Did you mean 'lab'?"),
        (PLAY.replace("hosts", "host"), 1, "unknown key 'host'", "Did you mean 'hosts'?"),
        (PLAY + PLAY.replace("2.3", "2.4"), 6, "declared differently", "its own 'env'"),
        (PLAY + "    prefix: /a\n" + PLAY + "    env: b\n    prefix: /b", 9, "conflicts with the one at", "agree"),
        (PLAY + "    driver: '470'\n" + PLAY + "    env: b\n    driver: '>=500'", 9, "conflicts with", "agree"),
        ("- hosts: lab\n", 1, "declares a stack", "Add 'stack:'"),
        ("hosts: lab\n", 1, "must be a list of plays", "- hosts"),
        ("", 1, "must be a list of plays", "- hosts"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else None,
)
def test_a_fault_in_the_playbook(project, playbook, line, message, fix):
    project.write("lab.yml", playbook)
    result = project.validate()
    assert result.code == 1, result
    (error,) = result.json["errors"]
    assert (error["file"], error["line"]) == ("lab.yml", line), result
    assert message in error["message"] and fix in error["fix"], result
    assert f"lab.yml:{line}: " in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("host_vars/gpu01.yml", "stack:\n  cudn: '7.6'", "host_vars/gpu01.yml:2: unknown key 'cudn'"),
        ("group_vars/lab.yml", "\nansible_port: ssh", "group_vars/lab.yml:1: ansible_port: 'ssh' is not a port"),
        ("group_vars/lab.yml", "ansible_connection: psrp", "the connection 'psrp' is not supported"),
        ("group_vars/lab.yml", WINRM + "ansible_winrm_transport: nltm", "lab.yml:3: ansible_winrm_transport: 'nltm'"),
        ("group_vars/lab.yml", WINRM + "ansible_winrm_transport: basic", "lab.yml:3: basic over HTTP sends"),
        ("group_vars/lab.yml", WINRM + "ansible_winrm_transport: certificate", "needs HTTPS"),
        ("group_vars/lab.yml", WINRM + "ansible_winrm_ca_trust_path: gone.pem", "there is no file gone.pem"),
        ("group_vars/lab.yml", WINRM + "ansible_winrm_read_timeout_sec: 5", "above the operation timeout"),
        ("group_vars/lab.yml", "ansible_user: '{{ who }}'", "group_vars/lab.yml:1: undefined variable 'who'"),
        ("roles/verify/tasks/main.yml", "- aptt: {}", "main.yml:1: 'aptt' is not a supported resource"),
        ("roles/verify/tasks/main.yml", "- file: {path: /a, mod: 1}", "Did you mean 'mode'?"),
        ("roles/verify/tasks/main.yml", "- debug:\n    msg: '{{ x }}'", "main.yml:2: undefined variable 'x'"),
        ("roles/verify/meta/main.yml", "dependencies: [verify]", "verify -> verify"),
    ],
)
def test_a_fault_in_another_file(project, name, text, message):
    project.write("lab.yml", PLAY + ("  roles: [verify]" if name.startswith("roles/") else ""))
    project.write(name, text)
    result = project.validate()
    assert result.code == 1 and message in result.stderr, result


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-l", "gpu1"], "Did you mean 'gpu01'?"),
        (["-t", "cudn"], "Did you mean 'cudnn'?"),
        (["-e", "oops"], "expected name=value"),
        (["-i", "gone.ini"], "cannot read gone.ini"),
        (["--report", "r.pdf"], "cannot be written as '.pdf'"),
        (["--forks", "0"], "--forks"),
        (["--nonsense"], "No such option"),
    ],
)
def test_a_fault_in_the_flags(project, flags, message):
    project.write("lab.yml", PLAY)
    result = project.validate(*flags)
    assert result.code == 1 and message in result.stderr and result.json["errors"], result


def test_all_faults_are_listed_at_once(project):
    project.write("lab.yml", PLAY + "    pyhton: '3.7'\n  becom: true\n- hosts: lab\n  roles: [cda, cudn]")
    assert sorted(error["line"] for error in project.validate().json["errors"]) == [4, 5, 7, 7]


def test_a_fault_on_one_host_stops_the_run_before_any_connection(project, start_host):
    good, _ = start_host(), start_host()
    project.declare(tensorflow="2.3")
    project.write("host_vars/gpu02.yml", "stack: {python: '{{ missing }}'}")
    project.lab("apply", expect=1)
    assert "Connection from" not in good.log


def test_verify_does_not_pass_with_nothing_to_run(project):
    project.write("lab.yml", PLAY + "  roles: [tensorflow]")
    assert "nothing to verify" in project.lab("verify", expect=1).stderr
