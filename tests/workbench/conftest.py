import pytest

from rulespec.workbench.server import serving
from tests.rulebook.play.conftest import browser  # noqa: F401


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "club").mkdir()
    return tmp_path / "club"


@pytest.fixture
def server(folder):
    with serving(folder, "", [0]) as running:
        yield running


@pytest.fixture
def tab(browser):  # noqa: F811
    """A browser's tab, which may have no error and may ask nothing of any other address."""
    context, errors, asked = browser.new_context(viewport={"width": 1200, "height": 800}), [], []
    context.set_default_timeout(120_000)
    context.on("request", lambda request: asked.append(request.url))
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    context.close()
    assert not errors and all(url.startswith("http://127.0.0.1:") for url in asked)
