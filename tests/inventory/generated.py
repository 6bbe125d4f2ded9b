"""Seeded inventories, in every form, and patterns over them."""

import json
import random

import yaml

_VALUES = (
    1,
    0,
    -7,
    8080,
    1.5,
    True,
    False,
    "text",
    "two words",
    "数据",
    "a=b",
    "/srv/x",
    [1, "a"],
    {"k": "v"},
    "{{ other }}",
)
_RANGES = ("gpu[01:04]", "node[8:11].lab", "rack-[a:c]", "n[1:9:4]", "r[1:2]s[a:b]")
_NAMES = ("alpha", "beta.example.org", "db-1", "192.0.2.7", "gpu02", "edge:2222")


def _variables(chance):
    return {f"v{number}": chance.choice(_VALUES) for number in chance.sample(range(6), chance.randrange(4))}


def _groups(chance):
    """Children have later names than their parents, in any source, so there is no cycle."""
    names = sorted(chance.sample([f"g{number}" for number in range(8)], chance.randrange(1, 6)))
    groups = {}
    for index, name in enumerate(names):
        entries = chance.sample(_RANGES + _NAMES, chance.randrange(4))
        later = names[index + 1 :]
        groups[name] = {
            "hosts": {entry: _variables(chance) for entry in entries},
            "vars": _variables(chance)
            | ({"ansible_group_priority": chance.randrange(3)} if chance.random() < 0.2 else {}),
            "children": chance.sample(later, chance.randrange(min(3, len(later) + 1))),
        }
    order = chance.sample(names, len(names))
    everyone = {"hosts": {name: _variables(chance) for name in chance.sample(("solo", "alpha"), 1)}, "children": []}
    return {"all": everyone | {"vars": _variables(chance)}} | {name: groups[name] for name in order}


def _ini(groups):
    lines = []
    for name, group in groups.items():
        lines += [] if name == "all" else [f"[{name}]"]
        for entry, variables in group["hosts"].items():
            lines.append(" ".join([entry, *(f'{key}="{value}"' for key, value in variables.items())]))
        lines += [f"[{name}:vars]", *(f"{key}={value} # why" for key, value in group["vars"].items()), "; a comment"]
        lines += [f"[{name}:children]", *group["children"]] if group["children"] else []
    return "\n".join(lines) + "\n"


def _yaml(groups):
    tree = {name: group | {"children": dict.fromkeys(group["children"])} for name, group in groups.items()}
    return yaml.safe_dump(tree, allow_unicode=True, sort_keys=False)


def _script(groups):
    listing, variables = {}, {}
    for name, group in groups.items():
        hosts = {entry: own for entry, own in group["hosts"].items() if ":" not in entry}
        listing[name] = group | {"hosts": list(hosts)}
        variables |= hosts
    return f"#!/bin/sh\ncat <<'END'\n{json.dumps(listing | {'_meta': {'hostvars': variables}})}\nEND\n"


def write_inventory(project, seed):
    """Returns the sources."""
    chance, sources = random.Random(seed), []
    for number in range(chance.randrange(1, 4)):
        folder = f"seed{seed}/source{number}"
        for part in range(count := chance.choice((1, 1, 2))):
            suffix, form = chance.choice(((".ini", _ini), ("", _ini), (".yml", _yaml), (".sh", _script)))
            # Ansible passes over a folder's .ini files.
            name = f"{folder}/{part}{'' if count > 1 and suffix == '.ini' else suffix}"
            project.write(name, form(_groups(chance))).chmod(0o755 if suffix == ".sh" else 0o644)
        sources.append(folder if count > 1 else name)
        for owner in chance.sample(("all", "ungrouped", "g0", "g1", "g3", "g5", "g7"), 3):
            place = chance.choice((".yml", "", "/a.yml", ".json"))
            project.write(f"{folder}/group_vars/{owner}{place}", json.dumps(_variables(chance)))
        project.write(f"{folder}/host_vars/{chance.choice(('alpha', 'gpu02'))}.yml", json.dumps(_variables(chance)))
    return sources + ["extra1,alpha,"] * (chance.random() < 0.3)


def patterns_over(inventory, seed):
    chance, groups, hosts = random.Random(seed), list(inventory.groups), list(inventory.hosts)
    # Among grandchildren, Ansible's order changes from one run to the next.
    shallow = [
        name
        for name, group in inventory.groups.items()
        if not any(inventory.groups[each].children for each in group.children)
    ]

    def term():
        host, group = chance.choice(hosts), chance.choice(groups)
        plain = (host, group, group, f"{host[:3]}*", f"*{host[-2:]}", "g*", "all", f"~{host[0]}.*{host[-1]}", "~g[0-3]")
        return chance.choice((*plain, *(f"{chance.choice(shallow)}[{part}]" for part in ("0", "-1", "1:2", "1:"))))

    for _ in range(40):
        terms = [chance.choice(("", "", "&", "!") if index else ("", "", "", "!")) + term() for index in range(3)]
        terms = terms[: chance.randrange(1, 4)]
        yield ",".join(terms) + "," if "~" in "".join(terms) else chance.choice(",:").join(terms)
