"""A finger on the play page. The benchmark uses it too."""

import json
import shutil

from playwright.sync_api import expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
SCREEN = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# A page's dice are the browser's own, so a test gives it some that are always the same.
SEEDED = "let lot = 7; Math.random = () => (lot = (lot * 48271) % 2147483647) / 2147483647;"
# The page keeps a change just after the next frame.
SETTLED = "new Promise(done => requestAnimationFrame(() => setTimeout(done, 10)))"
_MIDDLE = """([selector, place]) => {
    const found = [...document.querySelectorAll(selector)].at(place);
    found?.scrollIntoView({block: "nearest"});
    const box = found?.getBoundingClientRect();
    return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""
_SQUARE = """([x, y]) => {
    const drawn = document.querySelector(".frame svg");
    drawn.scrollIntoView({block: "nearest"});
    const point = new DOMPoint(40 * x + 20, 40 * y + 20).matrixTransform(drawn.getScreenCTM());
    return [point.x, point.y];
}"""


class Phone:
    def __init__(self, context, address):
        self.page, self.errors = context.new_page(), []
        self.page.set_default_timeout(20_000)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.goto(address)

    def touch(self, point):
        self.page.touchscreen.tap(*point)

    def tap(self, selector, place=0):
        """Whether there was such a thing to tap."""
        if point := self.page.evaluate(_MIDDLE, [selector, place]):
            self.touch(point)
        return bool(point)

    def tap_square(self, x, y):
        self.touch(self.page.evaluate(_SQUARE, [x, y]))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).tap()

    def unfold(self, title):
        summary = self.page.locator("summary", has_text=title).first
        if summary.locator("..").get_attribute("open") is None:
            summary.tap()

    def box(self, label):
        return self.page.get_by_label(label, exact=True)

    def text(self, selector=".play"):
        return " ".join(self.page.locator(selector).first.inner_text().split())

    def shows(self, words, selector=".play"):
        expect(self.page.locator(selector).first).to_contain_text(words, timeout=20_000)

    def has(self, selector):
        return self.page.locator(selector).count() > 0

    def play_on(self):
        """One tap: a button, the last marked square, or the last piece that can move. False at the end."""
        if self.tap(".moves button"):
            return True
        return self.tap(".target", -1) or self.tap(".ready", -1)

    def save(self, path):
        self.unfold("Save or load")
        with self.page.expect_download() as download:
            self.press("Save to a file")
        download.value.save_as(path)
        return json.loads(path.read_text(encoding="utf-8"))

    def load(self, path):
        self.unfold("Save or load")
        with self.page.expect_file_chooser() as chooser:
            self.press("Load a file")
        chooser.value.set_files(path)

    def store(self):
        return self.page.evaluate(f"{SETTLED}.then(() => ({{...localStorage}}))")
