"""A Linux host's kernels, NVIDIA's module in each, and which one boots next."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from provisioner.transport.scripts import Probe, Script, fields_of, records, values_of

SCRIPT = Script.beside(__file__)
RIVALS = ("nouveau", "nova_core")
"""The kernel's own modules for NVIDIA's GPUs."""
# The signer names of the keys that DKMS and Ubuntu generate on a host.
_LOCAL_SIGNER = re.compile("DKMS|Module Signature key")


@dataclass(frozen=True)
class KernelModule:
    """NVIDIA's kernel module, as modinfo describes it."""

    version: str
    is_open: bool
    signer: str
    key: str

    @property
    def is_locally_signed(self) -> bool:
        """True if it was signed with a key that was generated on this host."""
        return bool(_LOCAL_SIGNER.search(self.signer))


@dataclass(frozen=True)
class Kernel:
    """One installed kernel."""

    release: str
    has_image: bool = False
    has_headers: bool = False
    rivals: tuple[str, ...] = ()
    """Which of RIVALS it has."""
    initramfs_time: int | None = None
    compiler: str | None = None
    modules: list[KernelModule] = field(default_factory=list)

    def module(self, version: str | None) -> KernelModule | None:
        """Return the NVIDIA module of this version, or else any. Debian can have two branches side by side."""
        return next((each for each in self.modules if each.version == version), next(iter(self.modules), None))


@dataclass(frozen=True)
class Kernels:
    by_release: Mapping[str, Kernel]
    running: Kernel
    next: Kernel | None
    """The kernel that boots next. None if the host has no kernel of its own, as in a container."""


@dataclass(frozen=True)
class Initramfs:
    """What an initramfs holds of RIVALS, and the names of its files in modprobe.d."""

    names: frozenset[str] | None
    """None if it was not listed."""
    is_unreadable: bool


def _parse_initramfs(text: str) -> Initramfs:
    names = frozenset(name.replace("nova-core", "nova_core") for name in values_of("holds", text))
    outcome = values_of("initramfs", text)
    return Initramfs(names if outcome == ["listed"] else None, outcome == ["unreadable"])


def initramfs_of(kernel: Kernel) -> Probe[Initramfs]:
    return Probe(SCRIPT.call("show_initramfs", kernel.release), _parse_initramfs)


def natural_order(text: str) -> list[tuple[int, str]]:
    """Return a sort key that compares runs of digits as numbers."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.findall(r"\d{1,18}|[a-zA-Z]+", text)]


def parse_kernels(text: str) -> Kernels:
    kernels: dict[str, Kernel] = {}
    for record in records(text):
        match record:
            case ["kernel", release, has, built, compiler]:
                parts = has.split()
                kernels[release] = Kernel(
                    release,
                    has_image="image" in parts,
                    has_headers="headers" in parts,
                    rivals=tuple(name for name in RIVALS if name in parts),
                    initramfs_time=int(built) if built.isdecimal() else None,
                    compiler=compiler or None,
                )
            case ["module", release, version, licence, signer, key] if release in kernels:
                kernels[release].modules.append(KernelModule(version, "MIT" in licence, signer, key))
    running = next(iter(values_of("running", text)), "")
    bootable = sorted((name for name in kernels if kernels[name].has_image), key=natural_order, reverse=True)
    chosen = _boot_choice(values_of("grub", text), [" ".join(line) for line in fields_of("menu", text)], bootable)
    return Kernels(kernels, kernels.get(running, Kernel(running)), kernels.get(chosen or running))


def _boot_choice(settings: Iterable[str], menu: Sequence[str], newest_first: Sequence[str]) -> str | None:
    """Return the kernel that GRUB boots next. If its settings name none, that is the newest one."""
    values = {name: value for name, _, value in (line.partition("=") for line in settings)}
    default = re.sub(r"\s+#.*", "", values.get("GRUB_DEFAULT", "")).strip("\"' ")
    choice = values.get("next_entry") or (values.get("saved_entry", "") if default == "saved" else default)
    choice = re.sub(" *> *", ">", choice)
    if re.fullmatch(r"\d{1,4}(>\d{1,4})?", choice):
        choice = _menu_entries(menu).get(choice, "")
    named = (release for release in newest_first if release in choice)
    return max(named, key=len, default=next(iter(newest_first), None))


def _menu_entries(menu: Sequence[str]) -> dict[str, str]:
    """Map each GRUB entry's number (0, or 1>2 within a submenu) to the line that loads its kernel."""
    entries: dict[str, str] = {}
    outer, inner, is_submenu = -1, -1, False
    for line in menu:
        if line.startswith(("menuentry", "submenu")):
            outer, inner, is_submenu = outer + 1, -1, line.startswith("submenu")
        elif line.lstrip().startswith("menuentry"):
            inner += 1
        else:
            entries[f"{outer}>{inner}" if is_submenu else str(outer)] = line
    return entries


KERNELS = Probe(SCRIPT.call("show_kernels"), parse_kernels)
