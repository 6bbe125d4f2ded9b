import compileall
from pathlib import Path


def compile_bytecode() -> None:
    """As pip does on installing. Under PYTHONDONTWRITEBYTECODE, each command would otherwise compile the package."""
    compileall.compile_dir(Path(__file__).parents[2] / "provisioner", quiet=1)
