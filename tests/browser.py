import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def opened(file, width=1200):
    """A page in headless Chromium. It must ask for no other file, and raise no error."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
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
        browser.close()
