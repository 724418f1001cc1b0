import pytest

from agentscope_site.rendering.listing import hints
from tests.listing.archive import MANY, write_archive
from tests.sites import build_site, serving


@pytest.fixture(scope="session")
def small_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listing")
    write_archive(folder / "traces")
    return build_site(folder / "traces", folder)


@pytest.fixture(scope="session")
def large_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    for session in MANY:
        session.write(folder / "traces")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hints, "FEWEST_SHARDS", 2)
        return build_site(folder / "traces", folder, "--max-site-mb", "0.1")


@pytest.fixture(scope="session")
def address(small_site):
    with serving(small_site) as url:
        yield url


@pytest.fixture
def open_ready(open_page, address):
    """Opens a page of the small site, or a whole address, and waits for its data."""

    def open_ready(path="runs/index.html", **options):
        page = open_page(path if "://" in path else address + path, **options)
        page.wait_for_selector("[data-state=ready]")
        return page

    return open_ready
