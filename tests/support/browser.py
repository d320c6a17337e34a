"""A real Chromium. A test that leaves an error in its console fails."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic"]
PHONE = {"width": 375, "height": 760}
DESKTOP = {"width": 1280, "height": 900}
PATIENCE_MS = 20_000


def launch(playwright):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "The browser tests need `chromium` on PATH."
    return playwright.chromium.launch(executable_path=program, args=FLAGS)


def assert_accessible(page):
    """No axe violation, and nothing wider than the window."""
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def settle(page):
    """Wait until htmx has nothing in flight."""
    expect(page.locator(".htmx-request, .htmx-swapping, .htmx-settling")).to_have_count(0)


@pytest.fixture(scope="module")
def browser():
    """Per module, because Playwright's event loop holds the thread while it runs."""
    expect.set_options(timeout=PATIENCE_MS)
    # Django takes that loop for async code, and would refuse the tests' own queries.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield launch(playwright)
    del os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"]


@pytest.fixture
def console_errors():
    """A test that provokes an error on purpose clears this list."""
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def new_page(browser, console_errors):
    """Opens a page in a fresh profile. Takes the options of Playwright's `new_context`."""
    contexts = []

    def note(message):
        if message.type == "error":
            console_errors.append(message.text)

    def open_page(**options):
        contexts.append(browser.new_context(**{"locale": "en-GB", "viewport": DESKTOP} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", note)
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()
