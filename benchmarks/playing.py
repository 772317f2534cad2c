"""Pachisi's play page is under 300 kB, and answers a tap within 100 ms with the processor slowed four times.

A whole game for four is played by tapping, in Chromium at the size of a phone. Every tenth piece is first
sent to a square that it may not reach, so that the page must say why. A tap is timed from its event until
the next frame has been painted. The baseline is a page whose one button changes one word.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from playwright.sync_api import sync_playwright

import rulespec

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.rulebook.play.phone import CHROMIUM, SCREEN, SEEDED, Phone

MOST_BYTES, MOST_MILLISECONDS, SLOWER = 300_000, 100, 4
PAUSE = 0.15
BARE = '<meta name="viewport" content="width=device-width"><button onclick="this.textContent++">0</button>'
TIMER = """
window.taps = [];
addEventListener("click", ({timeStamp}) => {
    window.painted = new Promise((done) => requestAnimationFrame(() => {
        const {port1, port2} = new MessageChannel();
        port1.onmessage = () => done(taps.push(performance.now() - timeStamp));
        port2.postMessage(0);
    }));
}, true);
"""


class TimedPhone(Phone):
    """It taps at a quick person's pace, and asks nothing meanwhile: that would take the slowed processor."""

    def touch(self, point):
        time.sleep(PAUSE / 2)
        super().touch(point)
        time.sleep(PAUSE)
        self.page.evaluate("window.painted")


def timed(browser, path, play):
    """The milliseconds of each tap, and the bytes of all that the page asked for."""
    context, asked = browser.new_context(offline=True, **SCREEN), set()
    context.add_init_script(TIMER + SEEDED)
    context.on("request", lambda request: asked.add(request.url))
    phone = TimedPhone(context, path.as_uri())
    context.new_cdp_session(phone.page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
    phone.page.wait_for_timeout(1000)
    play(phone)
    if phone.errors:
        sys.exit(phone.errors[0])
    size = sum(Path(url2pathname(urlparse(url).path)).stat().st_size for url in asked)
    taps = sorted(phone.page.evaluate("taps"))
    context.close()
    return taps, size


def whole_game(phone):
    moves = 0
    while True:
        if phone.has(".ready") and not phone.has(".chosen, .moves button") and (moves := moves + 1) % 10 == 0:
            phone.tap(".ready", -1)
            phone.tap_square(-9, 1)
        if not phone.play_on():
            break
    if phone.text(".status") != "The game is over.":
        sys.exit(f"the game did not end: {phone.text()}")


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        (bare := Path(scratch, "bare.html")).write_text(BARE)
        page = rulespec.book(rulespec.load("pachisi"), Path(scratch, "book")).site.with_name("play.html")
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        print(
            f"{'':<12}{'kB':>6}{'taps':>7}{'median':>8}{'99%':>6}{'worst':>7}   in ms, {SLOWER} times slower"
        )
        for name, path, play in (
            ("one button", bare, lambda phone: [phone.tap("button") for _ in range(200)]),
            ("Pachisi", page, whole_game),
        ):
            taps, size = timed(browser, path, play)
            figures = f"{statistics.median(taps):8.0f}{taps[len(taps) * 99 // 100]:6.0f}{taps[-1]:7.0f}"
            print(f"{name:<12}{size / 1000:6.0f}{len(taps):7}{figures}", flush=True)
    print(f"under {MOST_BYTES // 1000} kB: {'yes' if size < MOST_BYTES else 'NO'}")
    print(f"over {MOST_MILLISECONDS} ms: {sum(tap > MOST_MILLISECONDS for tap in taps)} of {len(taps)} taps")


if __name__ == "__main__":
    main()
