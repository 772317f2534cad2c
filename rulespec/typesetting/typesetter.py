"""Runs Typst with the fonts that a text needs. Text goes in as JSON, so it is never read as markup."""

from __future__ import annotations

import functools
import itertools
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from importlib import resources
from pathlib import Path
from typing import cast

import typst

from rulespec.errors import Problem
from rulespec.typesetting import installed
from rulespec.typesetting.scripts import EMOJI, SYMBOLS, grouped

_BODY, _CODE = "Libertinus Serif", "DejaVu Sans Mono"
# The body font keeps what it has of these, so that one rare letter does not change all the others.
_SHARED = ("Latn", "Grek", "Cyrl", SYMBOLS)
_MOST_NAMED = 5
_PPI = 150
_REDRAW = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#context {
  let source = read("image", encoding: none)
  let size = measure(image(source))
  if size.width > size.height { image(source, width: 85mm) } else { image(source, height: 85mm) }
}
"""
_PROBE = b"""
#set document(date: datetime(year: 2000, month: 1, day: 1))
#show: typeset
#let probe = json(bytes(sys.inputs.data))
#set text(font: probe.only, fallback: false) if probe.only != none
#probe.text
"""

# A family, and a regular expression for what it is to set.
_Choice = tuple[str, str]


@dataclass(frozen=True)
class _Plan:
    """Typst tries the fonts `ahead`, then the body font, then those `behind`, and then any that it has."""

    ahead: tuple[_Choice, ...] = ()
    behind: tuple[_Choice, ...] = ()
    emoji: tuple[_Choice, ...] = ()
    # Typst's own fonts are the same everywhere, so the computer's are used only if those will not do.
    system: bool = False


def typeset(template: bytes, data: object, format_: str = "pdf") -> bytes:
    """The template follows prelude.typ. Raises `RuntimeError` if Typst fails."""
    return _compiled(template, data, _plan(_text_of(data)), format_)


def font_warnings(data: object, subject: str) -> list[Problem]:
    """Of any letter or sequence in `data` that this computer cannot print. `subject` is book or chart."""
    text = _text_of(data)
    plan = _plan(text)
    # One of each script first, so that the message shows all that are needed.
    rounds = itertools.zip_longest(*(_missing(group, own, plan) for group, own in grouped(text).items()))
    missing = filter(None, itertools.chain.from_iterable(rounds))
    if not (named := " ".join(itertools.islice(missing, _MOST_NAMED))):
        return []
    message = f"no font on this computer has some letters of this {subject}, such as {named}"
    hint = f"the {'PDF' if subject == 'book' else subject} has boxes for them; install a font for that script"
    return [Problem("missing-font", message, hint=hint)]


def _text_of(data: object) -> str:
    if isinstance(data, dict):
        return _text_of(list(data.values()))
    if isinstance(data, list | tuple):
        return " ".join(filter(None, map(_text_of, data)))
    return data if isinstance(data, str) and not data.isascii() else ""


@functools.lru_cache(maxsize=8)
def _plan(text: str) -> _Plan:
    ahead: list[_Choice] = []
    behind: list[_Choice] = []
    emoji: list[_Choice] = []
    # A letter must not be left to Typst's font for code, but a sign looks well enough in it.
    groups = grouped(text)
    lacking = [key for key, own in groups.items() if key == EMOJI or not _can_set(own, _Plan(), _BODY)]
    if not lacking or (lacking == [SYMBOLS] and _can_set(groups[SYMBOLS], _Plan(), None)):
        return _Plan()
    for group in lacking:
        clusters = groups[group]
        if group in _SHARED:
            clusters = list(_unset(clusters, _Plan(), _BODY))
        for family, own in installed.choose(group, clusters).items():
            if group == EMOJI:
                emoji.append((family, "|".join(map(_escaped, sorted(own, key=len, reverse=True)))))
            else:
                letters = sorted({letter for cluster in own for letter in cluster})
                (behind if group in _SHARED else ahead).append((family, f"[{_escaped(letters)}]"))
    return _Plan(tuple(ahead), tuple(behind), tuple(emoji), system=True)


def _escaped(letters: Sequence[str]) -> str:
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in letters)


def _missing(group: str, clusters: list[str], plan: _Plan) -> Iterator[str]:
    if installed.needs_shaping(group):
        # Typst would make do with a font that has the letters but cannot join them. Of its own fonts,
        # only the one for code joins any.
        shaped = {cluster for own in installed.choose(group, clusters).values() for cluster in own}
        unshaped = [cluster for cluster in clusters if cluster not in shaped]
        yield from _unset(unshaped, _Plan(), _CODE)
        clusters = [cluster for cluster in clusters if cluster in shaped]
    yield from _unset(clusters, plan)


def _unset(clusters: Sequence[str], plan: _Plan, only: str | None = None) -> Iterator[str]:
    """Those that would come out as boxes, found by bisection."""
    if not clusters or _can_set(clusters, plan, only):
        return
    if len(clusters) == 1:
        yield clusters[0]
    else:
        yield from _unset(clusters[: len(clusters) // 2], plan, only)
        yield from _unset(clusters[len(clusters) // 2 :], plan, only)


def _can_set(clusters: Sequence[str], plan: _Plan, only: str | None) -> bool:
    """Typst passes over a missing letter in silence, unless it is making a PDF for archives."""
    try:
        # A line to each, or Typst would offer a font that it found for one cluster to the next.
        _compiled(_PROBE, {"text": "\n".join(clusters), "only": only}, plan, "pdf", archival=True)
    except RuntimeError:
        return False
    return True


def _compiled(template: bytes, data: object, plan: _Plan, format_: str, archival: bool = False) -> bytes:
    prelude = resources.files("rulespec.typesetting").joinpath("prelude.typ").read_bytes()
    return typst.compile(
        prelude + template,
        sys_inputs={"data": json.dumps(data, ensure_ascii=False), "fonts": json.dumps(asdict(plan))},
        font_paths=installed.catalogue(plan.system),
        format=cast("typst.OutputFormat", format_),
        ppi=_PPI,
        pdf_standards=["a-2b"] if archival else [],
    )


def redrawn(image: bytes) -> bytes:
    """Any image that Typst reads, as a PNG of about 500 pixels. Raises `RuntimeError`."""
    with tempfile.TemporaryDirectory(prefix="rulespec-") as folder:
        # The folder is all that Typst may read, so an SVG can link to no other file.
        (Path(folder) / "image").write_bytes(image)
        (source := Path(folder) / "main.typ").write_bytes(_REDRAW)
        return typst.compile(str(source), root=folder, format="png", ppi=_PPI)
