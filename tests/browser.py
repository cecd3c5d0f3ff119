import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def launched():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@contextmanager
def opened(file, width=1200):
    """A page in headless Chromium. It must ask for no other file, and raise no error."""
    with launched() as browser:
        page, trouble = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
        page.on(
            "request",
            lambda x: x.url.startswith("data:") or x.is_navigation_request() or trouble.append(x.url),
        )
        page.on("console", lambda message: trouble.append(message.text))
        page.goto(file.as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        yield page
        assert trouble == []


@contextmanager
def visiting(browser, address):
    """A served page. It must ask no other server for anything, break no policy, and raise no error."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 720}, base_url=address), []
    page.set_default_timeout(30_000)
    page.on("request", lambda x: x.url.startswith((address, "data:")) or trouble.append(x.url))
    page.on("console", lambda x: "Failed to load resource" in x.text or trouble.append(x.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.goto("/")
    yield page
    assert trouble == [], trouble
    page.close()
