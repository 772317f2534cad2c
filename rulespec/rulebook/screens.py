"""How large theme/book.css shows a figure on a screen, and so how large its words must be drawn."""

from __future__ import annotations

# The least width in pixels that a figure has, inside a box, on a wide screen and on a phone of 360.
DESK, PHONE = 600, 296
# From this width of the window on, a figure has `DESK`.
WIDE_WINDOW = "(min-width: 700px)"
_SMALLEST_TEXT = 12.2
# A taller figure is made smaller, but not so small that its usual words cannot be read.
_TALLEST = 576
_LEAST_SCALE = 0.56


def scale(height: int) -> float:
    return min(1, max(_LEAST_SCALE, _TALLEST / height))


def least_text(width: int, height: int, room: int) -> float:
    return _SMALLEST_TEXT / min(scale(height), room / width)
