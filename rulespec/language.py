"""The language of the book that is being written, in the manner of gettext. Outside a book it is English.

`say` is for the book's own sentences, `authored` for an author's, and `named` for words made from a name.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

from rulespec.errors import Place, Problem

# The `msgctxt` of the book's own sentences, and of words made from names. An author's prose has none.
BOOK, NAME = "book", "name"
BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
# Prose that starts with one of these has a place of its own in the book. They stay English in every language.
RULING, EQUIPMENT = "Ruling:", "You need:"


class Language:
    """English, in which nothing is translated. `by_model` says that no person has checked some of it."""

    code = "en"
    direction = "ltr"
    by_model = False

    def text(self, message: str, context: str = "", place: Place | None = None) -> str:
        return message

    def plural(self, one: str, many: str, count: int) -> str:
        return one if count == 1 else many

    def number(self, value: float, decimals: int = 0) -> str:
        return f"{value:,.{decimals}f}" if decimals else f"{round(value):,}"

    def warnings(self, game: str) -> Iterator[Problem]:
        """Of what had to stay untranslated in the book of this game."""
        return iter(())


_CURRENT = ContextVar("language", default=Language())  # noqa: B039


def current() -> Language:
    return _CURRENT.get()


@contextlib.contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Rules hold their `tell` lines and labels as they were when lowered, so lower them again inside this."""
    token = _CURRENT.set(language)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def say(message: str, /, **values: str | int) -> str:
    return _filled(current().text(message, BOOK), values)


def say_counted(one: str, many: str, count: int, /, **values: str | int) -> str:
    return _filled(current().plural(one, many, count), {"count": count, **values})


def to_say(message: str) -> str:
    """Marks a message for the catalogue, where `say` will be given it later."""
    return message


def _filled(message: str, values: dict[str, str | int]) -> str:
    """A brace that has no value stays, for a script to fill."""

    def fill(found: re.Match[str]) -> str:
        value = values.get((found[1] or "").strip(), found[0])
        return value if isinstance(value, str) else current().number(value)

    return BRACES.sub(fill, message)


def is_words(text: str) -> bool:
    """Whether there is anything to translate, outside its insertions."""
    return any(map(str.isalpha, BRACES.sub("", text)))


def unmarked(text: str) -> tuple[str, str]:
    mark = next((mark for mark in (RULING, EQUIPMENT) if text.startswith(mark)), "")
    return mark, text.removeprefix(mark).strip()


def authored(text: str, place: Place | None = None) -> str:
    mark, words = unmarked(text)
    found = current().text(words, "", place) if is_words(words) else words
    return text if found == words else f"{mark} {found}".lstrip()


def words_of(name: str) -> str:
    """`a_bunko` is "a bunko", and `BoardSquare` is "board square"."""
    if name[:1].isupper() and not name.isupper():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return " ".join(name.replace("_", " ").split()) or name


def named(words: str) -> str:
    return current().text(words, NAME) if is_words(words) else words


def capital(text: str) -> str:
    start = len(text) - len(text.lstrip("“(«¿¡"))
    return text[:start] + text[start : start + 1].upper() + text[start + 1 :]


def listed(parts: Iterable[str], either: bool = False) -> str:
    *most, last = list(parts) or [""]
    if not most:
        return last
    joined = {"some": say(", ").join(most), "last": last}
    return say("{some} or {last}", **joined) if either else say("{some} and {last}", **joined)


def quoted(words: str) -> str:
    return say("“{words}”", words=words)
