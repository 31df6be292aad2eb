import os
import shutil

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running in this thread."""
    api = pytest.importorskip("playwright.sync_api", reason="needs the 'dev' extra")
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("BIPOL_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs Chromium on PATH, or its path in BIPOL_CHROMIUM")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page in headless Chromium. Requests beyond this machine are blocked and noted."""
    opened = browser.new_page()
    opened.set_default_timeout(60_000)
    opened.outside = []

    def block(route):
        opened.outside.append(route.request.url)
        route.abort()

    opened.route(lambda url: url.startswith("http") and "//127.0.0.1:" not in url, block)
    yield opened
    opened.close()
