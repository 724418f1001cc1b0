import os
import shutil
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")
expect.set_options(timeout=20_000)  # a busy machine must not fail a test

# A test may stop its server while the page is still loading something.
SERVER_GONE = ("ERR_CONNECTION_RESET", "ERR_CONNECTION_REFUSED", "ERR_EMPTY_RESPONSE", "ERR_SOCKET_NOT_CONNECTED")


@pytest.fixture(scope="session", autouse=True)
def own_user_folders(tmp_path_factory):
    """Keeps tests out of the user's archives and imports. The browser and compiled secret rules stay shared."""
    with pytest.MonkeyPatch.context() as patch:
        browsers = os.environ.get("PLAYWRIGHT_BROWSERS_PATH", platformdirs.user_cache_dir("ms-playwright"))
        patch.setenv("PLAYWRIGHT_BROWSERS_PATH", browsers)
        patch.setenv("KF_RULE_CACHE_DIR", str(platformdirs.user_cache_path("agentscope-site") / "test-rules"))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("user-cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user-data")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """Other people's real traces, which are not part of this repository."""
    folder = os.environ.get("AGENTSCOPE_TEST_DATA")
    if not folder:
        pytest.skip("AGENTSCOPE_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def browser():
    """Chromium from the PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Opens an address. The test fails on a console error or a request to another host."""
    contexts, faults = [], []

    def guard(route):
        if route.request.url.startswith(("http://127.0.0.1:", "file:")):
            route.continue_()
        else:
            faults.append(f"request to {route.request.url}")
            route.abort()

    def note_error(message):
        if message.type == "error" and not message.text.endswith(SERVER_GONE):
            faults.append(message.text)

    def open_page(url, **options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, "timezone_id": "UTC"} | options)
        contexts.append(context)
        context.route("**/*", guard)
        page = context.new_page()
        page.on("console", note_error)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.faults = faults
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
