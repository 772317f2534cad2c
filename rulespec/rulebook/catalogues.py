"""Finds, reads and checks gettext catalogues, and makes a `Language` of them."""

from __future__ import annotations

import gettext
import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, read_po
from babel.numbers import format_decimal

from rulespec.decoding import read_text
from rulespec.errors import Place, Problem, RulesError, error
from rulespec.language import BOOK, BRACES, Language, quoted
from rulespec.link.files import RulesFile
from rulespec.reporting import counted

LOCALE = Path(__file__).with_name("locale")
# A catalogue whose opening comment has these words says that no person has checked it.
_BY_MODEL = "translated by a model"
_CODE = re.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]{2,8}){0,3}")
_LINE = re.compile(r'#.*|(?:(?:msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)\s*)?"(?:[^"\\]|\\.)*"|')
_MOST_BYTES = 8_000_000

Key = tuple[str, str]


def language_code(written: str) -> str:
    first, dash, rest = written.strip().replace("_", "-").partition("-")
    if not _CODE.fullmatch(code := first.lower() + dash + (rest.upper() if len(rest) == 2 else rest)):
        raise error(
            "usage", f"`{written}` is not the code of a language", hint="write one such as `es` or `pt-BR`"
        )
    return code


def locale_of(code: str) -> Locale | None:
    for tried in (code, code.partition("-")[0]):
        try:
            return Locale.parse(tried, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    return None


def own_path(file: RulesFile, code: str) -> Path:
    """Where an author keeps her translation of a file. The library's folder is not hers to write in."""
    return (Path() if file.in_library else file.path.parent) / f"{file.name}.{code}.po"


def paths(files: Sequence[RulesFile], code: str) -> list[Path]:
    """The catalogues that there are, the one with the last word first."""
    codes = list(dict.fromkeys([code, code.replace("-", "_"), code.partition("-")[0]]))
    own = [own_path(file, each) for file in reversed(files) for each in codes]
    shipped = [file.path.with_name(f"{file.name}.{each}.po") for file in reversed(files) for each in codes]
    found = [*own, *shipped, *(LOCALE / f"{each}.po" for each in codes)]
    return [path for path in dict.fromkeys(found) if path.exists()]


def key_of(message: Message) -> Key:
    return message.context or "", message.id if isinstance(message.id, str) else message.id[0]


def read(path: Path) -> Catalog:
    """Raises `RulesError`. Babel would pass over much that is damaged, so each line is looked at first."""
    lines = read_text(path, _MOST_BYTES).split("\n")

    def damaged(number: int, why: str, hint: str = "") -> RulesError:
        place = Place(str(path), number, 1, number, len(lines[number - 1]) + 1)
        return error("bad-catalogue", f"this catalogue is damaged: {why}", place, hint)

    waiting = 0
    for number, line in enumerate(map(str.strip, lines), 1):
        if not _LINE.fullmatch(line):
            hint = 'a line is `msgid "..."` or `msgstr "..."`; inside the quotes, write `\\"` for a quote'
            raise damaged(number, "this line cannot be read", hint)
        if waiting and (line.startswith(("msgid ", 'msgid"', "msgctxt"))):
            break
        waiting = (
            number if line.startswith(("msgid ", 'msgid"')) else 0 if line.startswith("msgstr") else waiting
        )
    if waiting:
        raise damaged(waiting, "this `msgid` has no `msgstr`", 'put `msgstr ""` under it')
    try:
        catalog = read_po(io.StringIO("\n".join(lines)), abort_invalid=True)
        gettext.c2py(catalog.plural_expr)
    except PoFileError as failure:
        raise damaged(
            min(failure.lineno + 1, len(lines)), str(failure).rpartition(" on ")[0].lower()
        ) from None
    except (ValueError, LookupError, TypeError) as failure:
        raise damaged(1, f"its header cannot be read: {failure}") from None
    for message in (message for message in catalog if message.id and not message.fuzzy):
        known = _insertions(message.id) | ({"count"} if message.pluralizable else set())
        if unknown := sorted(_insertions(message.string or "") - known):
            hint = f"it may use {', '.join(f'{{{name}}}' for name in sorted(known))}" * bool(known)
            why = (
                f"the translation has `{{{unknown[0]}}}`"
                if unknown[0]
                else "the translation has a lone brace"
            )
            raise damaged(
                message.lineno or 1, f"{why}, which the original has not", hint or "write `{{` for a brace"
            )
    return catalog


def _insertions(texts: str | Sequence[str]) -> set[str]:
    found = (x for text in ([texts] if isinstance(texts, str) else texts) for x in BRACES.finditer(text))
    return {"".join((each[1] or "").split()) for each in found if each[0] not in ("{{", "}}")}


def is_usable(message: Message) -> bool:
    """A translation that has lost an insertion would print a number that is not computed."""
    forms = [message.string] if isinstance(message.string, str) else message.string or ()
    is_whole = _insertions(message.id) <= _insertions(forms) | ({"count"} if message.pluralizable else set())
    return (
        bool(message.id and forms) and all(form.strip() for form in forms) and is_whole and not message.fuzzy
    )


class _Entry(NamedTuple):
    forms: Sequence[str]
    plural: Callable[[int], int]
    by_model: bool


class Translation(Language):
    """`missed` gathers what was asked for and had no usable entry. Raises `RulesError`."""

    def __init__(self, code: str, catalogues: Sequence[Path]) -> None:
        self.code, self._locale = code, locale_of(code)
        self.direction = self._locale.text_direction if self._locale else "ltr"
        self.missed: dict[Key, Place | None] = {}
        self.entries: dict[Key, _Entry] = {}
        for catalog in map(read, catalogues):
            plural = gettext.c2py(catalog.plural_expr)
            by_model = _BY_MODEL in catalog.header_comment.lower()
            for message in filter(is_usable, catalog):
                forms = (
                    [message.string] if isinstance(message.string, str) else cast(list[str], message.string)
                )
                self.entries.setdefault(key_of(message), _Entry(forms, plural, by_model))

    def text(self, message: str, context: str = "", place: Place | None = None) -> str:
        found = self._entry((context, message), place)
        return found.forms[0] if found else message

    def plural(self, one: str, many: str, count: int) -> str:
        if not (found := self._entry((BOOK, one), None)):
            return super().plural(one, many, count)
        return found.forms[min(found.plural(count), len(found.forms) - 1)]

    def number(self, value: float, decimals: int = 0) -> str:
        if not self._locale:
            return super().number(value, decimals)
        return format_decimal(value, "#,##0" + "." * bool(decimals) + "0" * decimals, self._locale)

    def _entry(self, key: Key, place: Place | None) -> _Entry | None:
        if found := self.entries.get(key):
            self.by_model |= found.by_model
        else:
            self.missed.setdefault(key, place)
        return found

    def warnings(self, game: str) -> Iterator[Problem]:
        if not self.missed:
            return
        (_, words), place = next(
            (pair for pair in self.missed.items() if pair[1]), next(iter(self.missed.items()))
        )
        message = (
            f"the book has {counted(len(self.missed), 'text')} with no current translation "
            f"into `{self.code}`, left as written, such as {quoted(words[:60])}"
        )
        hint = f"`rulespec translate {game} --to {self.code}` lists them"
        yield Problem("untranslated", message, place, hint)
