import re
import secrets
import shutil

import pytest
from playwright.sync_api import sync_playwright

from sites import running_site

NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def site(_empty_home):
    """Every service but the neural one."""
    with running_site() as site:
        yield site


@pytest.fixture
def token_file(tmp_path):
    path = tmp_path / "token"
    path.write_text(secrets.token_hex(24) + "\n")
    path.chmod(0o600)
    return path


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def page(browser):
    """It fails the test if a script breaks or opens a dialog, the policy is violated, or another site is asked."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda one: re.match(r"http://(me:\w+@)?127\.0\.0\.1:|file:", one.url) or faults.append(one.url))
    yield page
    page.close()
    assert not faults
