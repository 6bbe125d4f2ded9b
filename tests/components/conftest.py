import pytest

from tests.support.wheels import build_wheel


@pytest.fixture
def publish(mirror):
    return lambda name, *details, **options: build_wheel(mirror.folder / name, name, *details, **options)


@pytest.fixture
def declare(project, mirror):
    def write(**stack):
        project.declare(**{"env": "work", "pip": {"index_url": mirror.url}, "roles": ["tensorflow"], **stack})

    return write
