"""The pieces of SVG that pictures and dice are made of. Words only ever enter through `escaped`."""

from __future__ import annotations

import html
import math
import re
import unicodedata
from collections.abc import Iterable

from wcwidth import iter_graphemes

INK = "#26221c"
# For each of `shapes.COLOURS`, after none: a tint to lie under black text, and a shade to carry white text.
PALETTE = (
    ("#ffffff", INK),
    ("#f8d9d4", "#b3261e"),
    ("#d6ebd3", "#22702f"),
    ("#fbeeb8", "#8a6700"),
    ("#d6e4f7", "#1d54a8"),
    ("#e7dbf3", "#6b3fa0"),
    ("#fde0c2", "#ad4f00"),
    ("#cfebea", "#0d6b6b"),
    ("#f9dbea", "#a8276b"),
    ("#ebe7df", "#625d55"),
    ("#8f8a82", INK),
    ("#ffffff", "#ffffff"),
)
# The first is built into Typst, so that a PDF is the same on every machine.
FONTS = "'Libertinus Serif',Cambria,'Times New Roman','Liberation Serif',serif"
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u2028\u2029]")
_LEADING = 1.15
_EMOJI = re.compile("[\ufe0f\u20e3\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff]")
# Tamil to Sinhala, Myanmar and Khmer.
_BROAD = re.compile("[\u0b80-\u0dff\u1000-\u109f\u1780-\u17ff]")
# Chinese and Japanese have no spaces. A line may end before an ideograph, but not before a closing mark.
_BETWEEN_IDEOGRAPHS = re.compile("(?<=[\u3001\u3002\u3041-\u9fff\uff01\uff0c])(?=[\u4e00-\u9fff])")


def clean(words: str) -> str:
    """Without the control characters that XML, YAML or Markdown would refuse or obey."""
    return _NOT_TEXT.sub(" ", words)


def escaped(words: str) -> str:
    return html.escape(clean(words))


def tag(name: str, content: str = "", **attributes: float | str) -> str:
    written = "".join(f' {key.replace("_", "-")}="{_value(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def document(box: tuple[float, float, float, float], title: str, parts: Iterable[str]) -> str:
    body = "\n".join(["", tag("title", escaped(title)), *parts, ""])
    size: dict[str, float | str] = {"width": box[2], "height": box[3], "viewBox": " ".join(map(_value, box))}
    return tag("svg", body, xmlns="http://www.w3.org/2000/svg", role="img", font_family=FONTS, **size) + "\n"


def points(found: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{_value(x)},{_value(y)}" for x, y in found)


def polygon(x: float, y: float, radii: Iterable[float], turn: float = 0.0) -> str:
    """The points of a figure round a centre, the first at the top unless turned by part of a step."""
    spokes = list(radii)
    angles = (2 * math.pi * (step + turn) / len(spokes) for step in range(len(spokes)))
    return points((x + r * math.sin(a), y - r * math.cos(a)) for r, a in zip(spokes, angles, strict=True))


def fitted_text(
    words: str,
    box: tuple[float, float, float, float],
    size: float,
    align: str = "centre",
    least: float = 0,
    **style: str,
) -> str:
    """Words in a box, wrapped and made smaller until they fit. Below the `least` size they are left out."""
    x, y, width, height = box
    size = max(size, least)
    lines = _wrapped(words, width / size)
    while size > 1 and (len(lines) * size * _LEADING > height or max(map(ems, lines)) * size > width):
        if size <= least:
            return ""
        size = max(least, size * 0.93)
        lines = _wrapped(words, width / size)
    across = {"left": 0.0, "centre": 0.5, "right": 1.0}[align]
    leftward = _runs_leftward(words)
    anchor = ("start", "middle", "end")[round(2 * (1 - across if leftward else across))]
    # The PDF sets such words itself, and makes them smaller if `ems` has guessed too little.
    beyond_ascii: dict[str, float | str] = {} if words.isascii() else {"data_room": width}
    first = y + height / 2 + size * (0.32 - _LEADING * (len(lines) - 1) / 2)
    return "".join(
        tag(
            "text",
            escaped(line),
            x=x + width * across,
            y=first + row * size * _LEADING,
            font_size=size,
            text_anchor=anchor,
            **style,
            **beyond_ascii,
            **({"direction": "rtl"} if leftward else {}),
        )
        for row, line in enumerate(lines)
        if line
    )


def _runs_leftward(words: str) -> bool:
    kinds = map(unicodedata.bidirectional, words)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"


def ems(words: str) -> float:
    """A generous guess at the width of some words. The reader's own font draws them."""
    return sum(map(_em, words) if words.isascii() else map(_cluster_ems, iter_graphemes(words)))


def _cluster_ems(cluster: str) -> float:
    return 1.3 if _EMOJI.search(cluster) else sum(map(_em, cluster))


def _em(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    if _BROAD.match(letter):
        return 0.95
    if letter in " .,:;'!|ijlft()":
        return 0.32
    return 0.85 if letter in "mwMW" else 0.72 if letter.isupper() else 0.52 if letter.isascii() else 0.62


def _wrapped(words: str, room: float) -> list[str]:
    lines = [""]
    for word in words.split():
        for number, piece in enumerate(_BETWEEN_IDEOGRAPHS.split(word)):
            longer = f"{lines[-1]}{'' if number else ' '}{piece}".strip()
            if lines[-1] and ems(longer) > room:
                lines.append(piece)
            else:
                lines[-1] = longer
    return lines


def _value(value: float | str) -> str:
    return value if isinstance(value, str) else f"{round(value, 2) + 0.0:g}"
