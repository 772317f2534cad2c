"""A page as Markdown. Text only ever enters through `escaped`."""

from __future__ import annotations

import hashlib
import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple, assert_never
from urllib.parse import quote

from rulespec.language import say
from rulespec.pictures.ink import clean
from rulespec.rulebook import document as d
from rulespec.rulebook import screens

# What Markdown or HTML obeys anywhere; a `_` inside a word; and what opens a list, a rule or a box.
_MARKUP = re.compile(r"""[&<>\\`*\[\]{}|#~^$]|(?<![^\W_])_|_(?![^\W_])|^[-+=:!]|!$""")
_NUMBERING = re.compile(r"^(\d+)([.)])(?= |$)")
_LONG_WORD = 11
# The height of an icon, in pixels.
_ICON = 28


def escaped(text: str) -> str:
    safe = _MARKUP.sub(lambda found: _entity(found[0]), re.sub(" +", " ", clean(text)))
    return re.sub(r"^(\s+)([-+=:!])", lambda found: found[1] + _entity(found[2]), safe)


def _entity(letter: str) -> str:
    return {"&": "&amp;", "<": "&lt;", ">": "&gt;"}.get(letter, f"&#{ord(letter)};")


def slug(text: str, taken: set[str], spare: str) -> str:
    """A name for a file or an anchor, in ASCII and not yet taken."""
    letters = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    stem = "-".join(re.findall(r"[a-z0-9]+(?:_[a-z0-9]+)*", letters[:60])) or spare
    found, number = stem, 1
    while found in taken:
        number += 1
        found = f"{stem}-{number}"
    taken.add(found)
    return found


def anchors(page: d.Page) -> dict[str, str]:
    """The anchor that `Writer` gives to the first heading with each text."""
    taken, found = _reserved(page), dict[str, str]()
    for heading in (block for block in page.blocks if isinstance(block, d.Heading)):
        found.setdefault(heading.text, heading.anchor or slug(heading.text, taken, "part"))
    return found


def _reserved(page: d.Page) -> set[str]:
    return {"top", "content", "found", *(b.anchor for b in page.blocks if isinstance(b, d.Heading))}


class Searched(NamedTuple):
    """A paragraph, as the search has it."""

    address: str
    heading: str
    words: str


class Writer:
    """`images` collects the drawings of the pages written, by their file, and `passages` their words.

    If the site `can_play`, each worked example links to its position on the play page.
    """

    def __init__(self, can_play: bool = False) -> None:
        self.can_play = can_play
        self.images: dict[str, bytes] = {}
        self.anchors: set[str] = set()
        self.passages: list[Searched] = []
        self._place = Searched("", "", "")

    def page(self, page: d.Page) -> str:
        self.anchors = _reserved(page)
        self._place = Searched(page.name.replace(".md", ".html"), page.title, "")
        return f"# {escaped(page.title).strip()} {{#top}}\n\n{self._blocks(page.blocks)}\n"

    def _blocks(self, blocks: Sequence[d.Block]) -> str:
        written = []
        for before, block in zip([None, *blocks], blocks, strict=False):
            # Markdown would run two lists into one.
            written += ["<!-- -->"] if isinstance(before, d.Items) and isinstance(block, d.Items) else []
            written.append(self._block(block))
        return "\n\n".join(written)

    def _block(self, block: d.Block) -> str:
        match block:
            case d.Heading():
                anchor = block.anchor or slug(block.text, self.anchors, "part")
                self._place = Searched(f"{self._place.address.partition('#')[0]}#{anchor}", block.text, "")
                return f"{'#' * block.level} {escaped(block.text).strip()} {{#{anchor}}}"
            case d.Paragraph():
                words = self._line(self._indexed(block.line))
                return f"{words}\n{{: .{block.style} }}" if words and block.style != "plain" else words
            case d.Items():
                return "\n".join(self._items(block.items, block.numbered))
            case d.Table():
                rule = [f"---{':' * (column in block.figures)}" for column in range(len(block.head))]
                head = [self._cell((words,)) for words in block.head]
                rows = [
                    head,
                    rule,
                    *(list(map(self._cell, row, ("", *block.head[1:]))) for row in block.rows),
                ]
                for row in block.rows:
                    self._indexed(tuple(part for cell in row for part in (*cell, " ")))
                return "\n".join(f"| {' | '.join(row)} |" for row in rows)
            case d.Figure():
                return "\n\n".join([self._figure(block), *self._captions(block.caption, block.key)])
            case d.Pair():
                both = "".join(
                    f"<span>{self._small(figure)}<small>{escaped(figure.caption)}</small></span>"
                    for figure in (block.first, block.second)
                )
                return "\n\n".join([f"{both}\n{{: .pair }}", *self._captions(block.caption, block.key)])
            case d.Code():
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
                return "\n".join([fence, *map(clean, block.text.split("\n")), fence])
            case d.Box():
                title = escaped(block.title).replace('"', "&quot;")
                inside = self._blocks(block.blocks)
                if self.can_play and block.example:
                    link = d.Link(say("Play from this position"), f"play.md?example={quote(block.example)}")
                    inside += f"\n\n{self._inline(link)}\n{{: .note }}"
                return f'!!! {block.kind} "{title}"\n\n' + textwrap.indent(inside, "    ")
        assert_never(block)

    def _indexed(self, line: d.Line) -> d.Line:
        words = " ".join(clean(" ".join(map(_text_of, line))).split())
        self.passages += [self._place._replace(words=words)] if words else []
        return line

    def _captions(self, caption: str, key: Sequence[d.Line]) -> list[str]:
        entries = " ".join(f'<span class="entry">{self._line(line)}</span>' for line in key)
        return [f"{words}\n{{: .caption }}" for words in (self._line((caption,)), entries) if words]

    def _figure(self, figure: d.Figure) -> str:
        scale = screens.scale(figure.height)
        size = f"width={round(figure.width * scale)} height={round(figure.height * scale)}"
        image = self._image(figure.phone or figure.svg, figure.alt, f".figure {size}")
        if figure.desk != figure.phone:
            source = f'<source media="{screens.WIDE_WINDOW}" srcset="{self._saved(figure.desk)}">'
            image = f"<picture>{source}{image}</picture>"
        return self._enlargeable(image, figure)

    def _small(self, figure: d.Figure) -> str:
        scale = min(screens.scale(figure.height), screens.PHONE / figure.width)
        size = f"width={math.ceil(figure.width * scale)} height={math.ceil(figure.height * scale)}"
        return self._enlargeable(self._image(figure.phone, figure.alt, f".figure {size}"), figure)

    def _enlargeable(self, image: str, figure: d.Figure) -> str:
        """Where a phone has no room for some words, a tap opens the whole drawing."""
        is_whole = (figure.phone or figure.svg).count("<text") >= figure.svg.count("<text")
        return image if is_whole else f'<a href="{self._saved(figure.svg)}">{image}</a>'

    def _items(self, items: Sequence[d.Item], numbered: bool) -> Iterator[str]:
        for number, item in enumerate(items, 1):
            yield f"{f'{number}.' if numbered else '-'} {self._line(self._indexed(item.line))}"
            yield from (f"    {row}" for row in self._items(item.under, False))

    def _cell(self, line: d.Line, label: str = "") -> str:
        """On a phone, only a cell with a long word may break words. In large type it shows its `label`."""
        is_long = any(len(word) > _LONG_WORD for part in line for word in _text_of(part).split())
        safe = escaped(label).replace('"', "&quot;")
        marks = " .long" * is_long + f' data-label="{safe}"' * bool(label and line and line != ("",))
        return self._line(line) + f" {{:{marks} }}" * bool(marks)

    def _line(self, line: d.Line) -> str:
        written = "".join(map(self._inline, line)).strip()
        return _NUMBERING.sub(lambda found: found[1] + _entity(found[2]), written)

    def _inline(self, inline: d.Inline) -> str:
        match inline:
            case str():
                return escaped(inline)
            case d.Strong():
                return f"**{escaped(inline.text).strip()}**"
            case d.Faint():
                return f" <small>{escaped(inline.text)}</small>"
            case d.Link():
                return f"[{escaped(inline.text)}]({inline.target})"
            case d.Icon():
                width = round(inline.width * _ICON / inline.height)
                return self._image(inline.svg, inline.alt, f".icon width={width} height={_ICON}")
        assert_never(inline)

    def _image(self, svg: str, alt: str, attributes: str) -> str:
        return f"![{escaped(alt)}]({self._saved(svg)}){{: {attributes} }}"

    def _saved(self, svg: str) -> str:
        name = f"images/{hashlib.sha256(svg.encode()).hexdigest()[:12]}.svg"
        self.images[name] = svg.encode()
        return name


def _text_of(part: d.Inline) -> str:
    return part if isinstance(part, str) else getattr(part, "text", "")
