"""A play for Linux in two generations, a and b, which differ in every part. Trials take a host between them."""

import random

from tests.support.wheels import build_wheel

ENV = "/opt/provision/envs/work"
_PLAY = """
- hosts: lab
  become: true
  vars:
    number: "{{ 1 if generation == 'a' else 2 }}"
  stack:
    gpu: optional
    env: work
    PACKAGES
  roles: [tensorflow]
  tasks:
    - file: {path: /srv/site, state: directory, mode: "07{{ number }}5"}
    - template: {src: note.j2, dest: /srv/site/note}
    - copy: {src: "large-{{ generation }}", dest: /srv/site/large}
    - lineinfile: {path: /srv/site/settings, regexp: ^generation=, line: "generation={{ generation }}"}
    - file: {path: /srv/site/current, src: "large-{{ generation }}", state: link, force: true, follow: false}
    - user: {name: trainer, comment: "Generation {{ generation }}"}
    - apt: {name: "site-tool={{ number }}.0-1", allow_downgrade: true}
    - shell:
        cmd: rm -f /srv/site/done-* && touch /srv/site/done-{{ generation }}
        creates: /srv/site/done-{{ generation }}
"""
_LOOK = f"""
cd /srv/site; set +e
echo "folder $(stat -c %a .)"
for file in note large settings; do echo "$file $(stat -c %a $file) $(sha256sum <$file)"; done
echo "link $(readlink current)"
echo "account $(getent passwd trainer)"
echo "deb $(dpkg-query -W -f '${{db:Status-Abbrev}} ${{Version}}' site-tool) $(cat /usr/bin/site-tool)"
echo "rest" done-* $(find . -path './.provision*' -type f)
cd {ENV}/lib/python3.8/site-packages
echo "wheel" app-* $(cat app/__init__.py) $(ls app/*.txt | wc -l) $(cat app/*.txt | sha256sum)
"""


WHOLE = ("folder", "note", "large", "settings", "link", "account")
FROM_AN_INDEX = 'pip: {index_url: "{{ index }}"}\n    packages: ["app=={{ number }}.0"]'
FROM_FILES = 'wheels: ["app/app-{{ number }}.0-py3-none-any.whl"]'


def write_generations(project, host, wheel_folder, packages):
    """Write the play and its files. Return the function that looks at the host's parts."""
    for number, generation in enumerate("ab", 1):
        project.write(f"files/large-{generation}", random.Random(number).randbytes(4_000_000))
        files = {f"app/{index}.txt": generation for index in range(300)}
        build_wheel(wheel_folder / "app", "app", f"{number}.0", more_files=files)
    host.sh("mkdir -p /srv/site; seq -f 'setting%g=on' 2000 >/srv/site/settings")
    project.write("templates/note.j2", "{{ generation * 2000 }}\n")
    project.write("lab.yml", _PLAY.replace("PACKAGES", packages))
    return lambda: dict(line.split(" ", 1) for line in host.sh(_LOOK).splitlines())
