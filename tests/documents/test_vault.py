"""Vaults pass both ways between provision and Ansible, and what they hold is never shown."""

from pathlib import Path

import pytest

from tests.support.oracle import ansible

CONTENTS = [b"", b"token: hunter2\n", "密码: 数据\r\n".encode(), bytes(range(256)) * 40, b"exactly 16 bytes"]
SECRET = "correct-horse-battery"


@pytest.fixture(autouse=True)
def passwords(project):
    project.write("dev.txt", "pass phrase 密码\n")
    project.write("prod.txt", "another\r\n")


@pytest.mark.parametrize(
    ("flags", "header"),
    [(["--vault-password-file", "dev.txt"], b"1.1;AES256\n"), (["--vault-id", "prod@prod.txt"], b"1.2;AES256;prod\n")],
)
def test_files_pass_both_ways(project, flags, header):
    files = [project.write(f"{number}.yml", data) for number, data in enumerate(CONTENTS)]

    def ours(verb):
        project.run("vault", verb, *flags, *files, expect=0)

    def theirs(verb):
        ansible(project, "ansible-vault", verb, *flags, *files)

    for encrypting, decrypting in ((ours, theirs), (theirs, ours)):
        encrypting("encrypt")
        assert all(file.read_bytes().startswith(b"$ANSIBLE_VAULT;" + header) for file in files)
        decrypting("decrypt")
        assert [file.read_bytes() for file in files] == CONTENTS


def test_values_pass_both_ways_under_several_ids(project, this_machine):
    ids = ["--vault-id", "dev@dev.txt", "--vault-id", "prod@prod.txt"]
    ours = project.run(
        "vault", "encrypt-string", *ids, "--encrypt-vault-id", "prod", "-n", "a", stdin="first 值", expect=0
    )
    theirs = ansible(project, "ansible-vault", "encrypt_string", *ids[:2], "-n", "b", "second")
    project.write("group_vars/all.yml", ours.stdout + theirs.stdout + "\n")
    project.write("inventory.ini", "[lab]\nhere ansible_connection=local")
    project.tasks("- copy: {content: '{{ a }} {{ b }}', dest: '{{ playbook_dir }}/{{ out }}'}", become=False)
    project.lab("apply", *ids, "-e", "out=ours")
    ansible(project, "ansible-playbook", "-i", "inventory.ini", "lab.yml", *ids, "-e", "out=theirs")
    assert {(project.folder / name).read_text() for name in ("ours", "theirs")} == {"first 值 second"}


def test_a_file_is_edited_and_viewed_with_a_prompted_password(project):
    file = project.write("secrets.yml", "a: 1\n")
    ansible(project, "ansible-vault", "encrypt", "--vault-id", "prod@prod.txt", file)
    project.environment["EDITOR"] = "sed -i s/1/2/"
    project.run("vault", "edit", file, stdin="another\n", expect=0)
    assert file.read_text().startswith("$ANSIBLE_VAULT;1.2;AES256;prod")
    assert ansible(project, "ansible-vault", "view", "--vault-id", "prod.txt", file).stdout.strip() == "a: 2"
    assert project.run("vault", "view", "-J", file, stdin="another\n", expect=0).stdout.endswith("a: 2\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_vault_that_windows_has_saved_opens(project, encoding):
    file = project.write("secrets.yml", "a: 1\n")
    project.run("vault", "encrypt", "--vault-id", "dev.txt", file, expect=0)
    file.write_bytes(file.read_text().replace("\n", " \r\n").encode(encoding))
    project.write("dev.txt", "pass phrase 密码\r\n".encode(encoding))
    assert project.run("vault", "view", "--vault-id", "dev.txt", file, expect=0).stdout == "a: 1\n"


def test_a_wrong_password_or_a_damaged_file_loses_nothing(project):
    first, second = (project.write(name, "a: 1\n") for name in ("first.yml", "second.yml"))
    project.run("vault", "encrypt", "--vault-id", "dev.txt", first, second, expect=0)
    second.write_text(second.read_text()[:-9])
    before = first.read_bytes(), second.read_bytes()
    assert "password" in project.run("vault", "decrypt", "--vault-id", "prod.txt", first, expect=1).stderr
    assert "second.yml" in project.run("vault", "decrypt", "--vault-id", "dev.txt", first, second, expect=1).stderr
    assert "already" in project.run("vault", "encrypt", "--vault-id", "dev.txt", first, expect=1).stderr
    assert (first.read_bytes(), second.read_bytes()) == before


def test_a_decrypted_value_is_masked_everywhere(project, host):
    vault = project.write("group_vars/all/vault.yml", f"token: {SECRET}\n")
    project.run("vault", "encrypt", "--vault-id", "dev.txt", vault, expect=0)
    host.write("/srv/settings", "token=the-previous-one\n")
    project.tasks("""
    - name: "Write {{ token }}"
      lineinfile: {path: /srv/settings, regexp: ^token, line: "token={{ token }}"}
    - debug: {msg: "{{ token }} {{ token | b64encode }} {{ token | upper }}"}
    - copy: {content: "{{ {'token': token} | to_json }}", dest: "/srv/{{ token }}"}
    - shell: echo {{ token }}; false
    """)
    flags = ["--vault-id", "dev.txt", "--diff", "-vv"]
    runs = [
        project.run("plan", "lab.yml", *flags, expect=0),
        project.lab("apply", *flags, "--report", "r.json", expect=2),
    ]
    runs.append(project.run("inventory", "--list", *flags[:2], expect=0))
    said = "".join(run.stdout + run.stderr for run in runs) + project.logs() + (project.folder / "r.json").read_text()
    assert [text for text in (SECRET, SECRET.upper(), "Y29ycmVjdC1ob3Jz", "the-previous-one") if text in said] == []
    assert host.sh("cat /srv/settings") == f"token={SECRET}"


@pytest.mark.parametrize("targets", [["a.yml", "./dev.txt"], ["a.yml", "--output", "dev.txt"]])
def test_a_password_file_is_not_encrypted_with_itself(project, targets):
    files = [project.write("a.yml", "a: 1\n"), project.folder / "dev.txt"]
    before = [file.read_bytes() for file in files]
    result = project.run("vault", "encrypt", "--vault-id", "dev@dev.txt", *targets, expect=1)
    assert "gives the vault password" in result.stderr and [file.read_bytes() for file in files] == before


def test_two_passwords_under_one_id_are_named_as_the_trouble(project):
    project.environment["ANSIBLE_VAULT_PASSWORD_FILE"] = "prod.txt"
    result = project.run("vault", "encrypt-string", "--vault-password-file", "dev.txt", stdin="a", expect=1)
    assert "several passwords have the vault id 'default'" in result.stderr


def test_a_hang_up_during_an_edit_leaves_no_plain_text(project):
    project.environment["EDITOR"] = """sh -c 'echo "$0"; kill -HUP $PPID; exec sleep 30'"""
    draft = project.run("vault", "edit", "--vault-id", "dev.txt", "new.yml", expect=129).stdout.strip()
    assert draft.endswith("new.yml") and not Path(draft).parent.exists()
