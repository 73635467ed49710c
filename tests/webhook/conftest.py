import pytest

from tests.support.server import running_server


@pytest.fixture(scope="package")
def server():
    """Shared, so tests compare its counters before and after."""
    with running_server() as running:
        yield running
