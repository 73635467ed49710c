import pytest

from tests.support.control_plane import ControlPlane


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    """etcd, the API server and the controllers. It is shared, so remove whatever is not in your own namespace."""
    with ControlPlane(tmp_path_factory.mktemp("control-plane"), controllers=True) as plane:
        yield plane


@pytest.fixture(scope="session")
def api(control_plane):
    return control_plane.api


@pytest.fixture
def namespace(control_plane):
    return control_plane.new_namespace()
