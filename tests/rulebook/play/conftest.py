import functools
import os

import pytest

import rulespec
from tests.rulebook.play.phone import CHROMIUM, SCREEN, Phone


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def site(unchecked, tmp_path_factory):
    """The address of the play page for a game and its house rules, and those rules."""

    @functools.cache
    def built(game, *variants, lang=None, **options):
        rules = rulespec.load(game, variants, options)
        return rulespec.book(rules, tmp_path_factory.mktemp("book"), lang=lang).site.with_name(
            "play.html"
        ).as_uri(), rules

    return built


@pytest.fixture
def phone(browser):
    """Open an address in a new tab of one phone, which has no network. No tab may have an error."""
    context, opened = browser.new_context(offline=True, **SCREEN), []

    def open_tab(address):
        opened.append(Phone(context, address))
        return opened[-1]

    yield open_tab
    context.close()
    assert not [error for each in opened for error in each.errors]
