"""The book on a phone at the table: search, contents, themes, large text and accessibility."""

import os
from pathlib import Path

import pytest

import rulespec
from rulespec.rulebook.publish import book
from tests.rulebook.test_browser import CHROMIUM, pytestmark  # noqa: F401

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
PHONE = {"width": 360, "height": 740}
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
SPARE = "document.documentElement.clientWidth - document.documentElement.scrollWidth"
IMAGES = "[...document.images].map(i => [i.currentSrc, i.getBoundingClientRect().width])"
# The smallest words of a drawing, as a share of its width.
SMALLEST = """() => Math.min(1, ...[...document.querySelectorAll("text")].map(
    t => parseFloat(getComputedStyle(t).fontSize) * Math.hypot(t.getCTM().a, t.getCTM().b)
        / document.documentElement.getBoundingClientRect().width))"""


@pytest.fixture(scope="module")
def books(unchecked, tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    return {
        "pachisi": book(rulespec.load("pachisi"), folder / "pachisi", one_file=True),
        "bunko": book(rulespec.load("bunko", ["wipe_out", "ghost"]), folder / "bunko", colour="yellow"),
        "spanish": book(rulespec.load("printable"), folder / "spanish", lang="es"),
    }


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def opened(browser):
    def page_at(path, viewport=PHONE, **settings):
        page = browser.new_context(offline=True, viewport=viewport, **settings).new_page()
        page.on("pageerror", failures.append)
        page.goto(path.as_uri())
        return page

    failures = []
    yield page_at
    for context in browser.contexts:
        context.close()
    assert failures == []


def every_page(books):
    return [path for made in books.values() for path in sorted(made.site.parent.glob("*.html"))]


@pytest.mark.parametrize("form", ["site", "one_file"])
def test_search_leads_to_the_rule(books, opened, form):
    page = opened(getattr(books["pachisi"], form))
    for typed, heading in (("capture", "Taking rivals"), ("BLOCKED", "Doubles")):
        page.get_by_role("searchbox").fill(typed)
        page.locator("#found a").first.click()
        assert page.locator(":target").inner_text() == heading
        assert 0 < page.locator(":target").bounding_box()["y"] < PHONE["height"] / 2
    page.get_by_role("searchbox").fill("<b>zebra(")
    assert page.get_by_role("status").inner_text() == "Nothing was found."


def test_search_needs_no_accents(books, opened):
    page = opened(books["spanish"].site)
    page.get_by_role("searchbox").fill("ultima")
    assert page.locator("#found mark").first.inner_text().lower().startswith("últim")


@pytest.mark.parametrize("scripts", [True, False])
def test_the_contents_are_in_reach_from_the_end(books, opened, scripts):
    page = opened(books["pachisi"].site.with_name("index.html"), java_script_enabled=scripts)
    page.get_by_text("A piece that is home stays home.").scroll_into_view_if_needed()
    assert 0 <= page.locator("summary").bounding_box()["y"] < 60
    page.locator("summary").click()
    page.locator(".bar").get_by_role("link", name="Doubles").click()
    assert page.locator(":target").inner_text() == "Doubles"
    assert page.get_by_role("searchbox").is_visible() == scripts


def test_the_theme_follows_the_phone_until_she_chooses(books, opened):
    dark = opened(books["bunko"].site, color_scheme="dark").evaluate(BACKGROUND)
    page = opened(books["bunko"].site, color_scheme="light")
    assert page.evaluate(BACKGROUND) != dark
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    assert page.evaluate(BACKGROUND) == dark


def test_text_at_twice_the_size_does_not_scroll_sideways(books, opened):
    page = opened(books["bunko"].site)
    for path in every_page(books):
        page.goto(path.as_uri())
        page.add_style_tag(content="html { font-size: 200% !important; }")
        assert page.evaluate(SPARE) >= 0, path


def test_no_picture_has_words_under_twelve_pixels(books, opened):
    page, widths = opened(books["bunko"].site), {}
    for path in every_page(books):
        page.goto(path.as_uri())
        for address, width in page.evaluate(IMAGES):
            widths[address] = min(width, widths.get(address, width))
    sizes = {}
    for address, width in widths.items():
        if "<text" in Path(address.removeprefix("file://")).read_text(encoding="utf-8"):
            page.goto(address)
            sizes[address] = page.evaluate(SMALLEST) * width
    assert sizes and {address: size for address, size in sizes.items() if size < 11.95} == {}


@pytest.mark.skipif(not AXE.exists() and not os.environ.get("CI"), reason="run `npm install` first")
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_wrong(books, opened, scheme, width):
    page = opened(books["bunko"].site, {"width": width, "height": 800}, color_scheme=scheme)
    for path in (path for path in every_page(books) if "pachisi" not in path.parts):
        page.goto(path.as_uri())
        page.add_script_tag(path=AXE)
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then(results => results.violations)")
        assert [(each["id"], each["nodes"][0]["html"][:200]) for each in found] == [], path
