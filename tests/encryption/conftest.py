import pytest

from tests.encryption.archive import build, write_archive
from tests.sites import serving


@pytest.fixture(scope="package")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    write_archive(folder)
    return folder


@pytest.fixture(scope="package")
def site(traces, tmp_path_factory):
    return build(traces, tmp_path_factory.mktemp("encrypted"), "--encrypt")


@pytest.fixture(scope="package")
def address(site):
    with serving(site) as url:
        yield url
