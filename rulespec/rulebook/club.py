"""What makes a book a club's own: a logo, a colour and a stylesheet."""

from __future__ import annotations

import base64
import colorsys
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from rulespec.decoding import read_text
from rulespec.errors import did_you_mean, error, start_of
from rulespec.pictures import ink

STYLESHEET = "custom.css"
_MOST_BYTES = 20_000_000
# The darkest ground that the accent stands on in the light theme, and the lightest in the dark one.
_LIGHT, _DARK = "#eef3fb", "#2b2823"
_READABLE = 4.8


@dataclass(frozen=True)
class Logo:
    png: bytes
    width: int
    height: int

    @property
    def svg(self) -> str:
        """As a drawing, which is how the PDFs take every picture."""
        address = "data:image/png;base64," + base64.b64encode(self.png).decode()
        image = ink.tag("image", href=address, width=self.width, height=self.height)
        return ink.document((0, 0, self.width, self.height), "", [image])


@dataclass(frozen=True)
class Look:
    """`colour` is `#rrggbb`, or nothing for the usual one."""

    logo: Logo | None = None
    colour: str = ""
    stylesheet: str | None = None

    @property
    def accent(self) -> str:
        """The colour, made as much darker as words on paper need."""
        return readable(self.colour, _LIGHT) if self.colour else ""

    def css(self) -> str:
        if not self.colour:
            return ""
        dark = readable(self.colour, _DARK)
        return f":root {{ --club: {self.colour}; --light-accent: {self.accent}; --dark-accent: {dark}; }}\n"


def look(folder: Path, logo: str | Path | None, colour: str | None) -> Look:
    """Raises `RulesError`."""
    own = folder / STYLESHEET
    return Look(
        None if logo is None else _logo(Path(logo)),
        "" if colour is None else _colour(colour),
        read_text(own) if own.is_file() else None,
    )


def _colour(written: str) -> str:
    import webcolors

    words = "".join(written.lower().split())
    if re.fullmatch(r"#?([0-9a-f]{3}){1,2}", words):
        return str(webcolors.normalize_hex("#" + words.lstrip("#")))
    names = webcolors.names("css3")
    if words not in names:
        hint = did_you_mean(words, names) or "write a name such as `teal`, or a code such as `1d54a8`"
        raise error("usage", f"`{written}` is not a colour", hint=hint)
    return str(webcolors.name_to_hex(words))


def readable(colour: str, ground: str) -> str:
    """The nearest shade of a colour that has the contrast which WCAG asks of text."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    step = 0.01 if _luminance(ground) < 0.5 else -0.01
    while contrast(colour, ground) < _READABLE:
        lightness = min(1, max(0, lightness + step))
        colour = "#" + "".join(
            f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(hue, lightness, saturation)
        )
    return colour


def contrast(one: str, other: str) -> float:
    low, high = sorted(map(_luminance, (one, other)))
    return (high + 0.05) / (low + 0.05)


def _channels(colour: str) -> list[float]:
    return [part / 255 for part in bytes.fromhex(colour[1:])]


def _luminance(colour: str) -> float:
    linear = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in _channels(colour)
    )
    return float(sum(share * part for share, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))


def _logo(path: Path) -> Logo:
    """It is drawn anew as pixels, so nothing of the file itself, such as a script, gets into the book."""
    from rulespec.typesetting.typesetter import redrawn

    place, hint = start_of(str(path)), "give a PNG, JPEG, GIF, WebP or SVG picture"
    try:
        if path.exists() and not path.is_file():
            raise OSError("it is not an ordinary file")
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except (OSError, ValueError) as failure:
        why = getattr(failure, "strerror", None) or failure
        raise error("bad-logo", f"cannot read the logo {path}: {why}", place, hint) from None
    if len(data) > _MOST_BYTES:
        raise error(
            "bad-logo", f"the logo {path} is larger than {_MOST_BYTES // 10**6} MB", place, "make it smaller"
        )
    try:
        png = redrawn(data)
    except RuntimeError as failure:
        raise error(
            "bad-logo", f"the logo {path} is not an image that can be read: {failure}", place, hint
        ) from None
    return Logo(png, *struct.unpack(">II", png[16:24]))
