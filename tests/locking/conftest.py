import pytest

from tests.support.wheels import add_build_tools, build_wheel


@pytest.fixture
def index(mirror):
    """An index of tiny wheels. `publish` adds a release."""

    def publish(name, version, requires=(), **more):
        (mirror.folder / name).mkdir(exist_ok=True)
        return build_wheel(mirror.folder / name, name, version, requires, **more)

    def with_build_tools(python="3.8"):
        add_build_tools(mirror.folder, python)
        return mirror.url

    mirror.publish, mirror.with_build_tools = publish, with_build_tools
    publish("tiny", "1.0", ["helper"])
    publish("helper", "1.0")
    publish("other", "1.0")
    return mirror


@pytest.fixture
def declare(project, index):
    def write(**stack):
        project.declare(
            **{"env": "work", "python": "3.8", "packages": ["tiny"], "pip": {"index_url": index.url}} | stack
        )

    write()
    return write
