"""`translate`: writes the catalogue in which a game's book is translated, or brings it up to date."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import write_po

from rulespec import language
from rulespec.errors import Place
from rulespec.language import BOOK, NAME
from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.output.single import saving, write_atomically
from rulespec.reporting import Record
from rulespec.rulebook import catalogues, settings
from rulespec.rulebook.catalogues import Key, Translation, key_of
from rulespec.syntax import tree as t

_ADVICE = """\
# Write each translation after `msgstr`, and keep what stands in {braces} as it is.
# An entry marked `fuzzy` is outdated: correct it, and then delete that mark."""
# The names of these may be printed. So may those of an option or a claim that has no prose.
_PRINTED = (
    t.Example, t.Rule, t.Move, t.Restriction, t.Table, t.Dice, t.Result, t.Strategy, t.TypeDeclaration,
    t.State,
)  # fmt: skip


@dataclass(frozen=True)
class Translated(Record):
    """Of the catalogue's `entries`, some are `missing` and some `outdated`."""

    file: str
    language: str
    entries: int
    missing: int
    outdated: int


def translate(rules: Rules, to: str) -> Translated:
    """Leaves out what the catalogue of another file, or the one for the book's own words, has already."""
    code = catalogues.language_code(to)
    path = catalogues.own_path(rules.stack.asked[0], code)
    others = [
        other for other in catalogues.paths(rules.stack.files, code) if other.resolve() != path.resolve()
    ]
    catalog = catalogues.read(path) if path.exists() else _fresh(rules, code)
    kept = {key_of(message) for message in catalog if message.string and any(message.string)}
    covered = Translation(code, others).entries.keys() - kept
    update(catalog, [message for message in messages(rules) if key_of(message) not in covered])
    write(path, catalog)
    entries = [message for message in catalog if message.id]
    outdated = sum(message.fuzzy for message in entries)
    missing = sum(not catalogues.is_usable(message) for message in entries) - outdated
    return Translated(str(path), code, len(entries), missing, outdated)


def _fresh(rules: Rules, code: str) -> Catalog:
    title = " ".join(rules.title.split())
    return Catalog(
        catalogues.locale_of(code) or code,
        None,
        _ADVICE,
        title,
        "",
        fuzzy=False,
        last_translator=" ",
        language_team=" ",
        msgid_bugs_address=" ",
        charset="utf-8",
    )


def update(catalog: Catalog, wanted: list[Message]) -> None:
    """A translation whose original has gone stays at the end, and comes back if the original does."""
    template = Catalog(creation_date=catalog.creation_date)
    gone = {key_of(message): message for message in catalog.obsolete.values()}
    for message in wanted:
        template[message.id] = message
        if (old := gone.pop(key_of(message), None)) and not catalog.get(message.id, message.context):
            catalog[old.id] = old
    before = {key_of(m): m.clone() for m in catalog if m.id and m.string and any(m.string)}
    catalog.update(template, update_creation_date=False)
    current = {key_of(message) for message in catalog}
    catalog.obsolete = {key: old for key, old in (gone | before).items() if key not in current}
    for message in catalog:
        # Babel takes a `%` for one of Python's, and would have editors check for it.
        message.flags -= {"python-format", "python-brace-format"}


def write(path: Path, catalog: Catalog) -> None:
    catalog.charset, data = "utf-8", io.BytesIO()
    write_po(data, catalog, width=110, include_previous=True)
    with saving(path):
        write_atomically(path, data.getvalue())


def messages(rules: Rules) -> list[Message]:
    """All that a book of these files may print, under any options: the author's first."""
    own = (m for m in catalogues.read(catalogues.LOCALE / "es.po") if m.id and m.context == BOOK)
    blank = (Message(m.id, ("", "") if m.pluralizable else "", context=BOOK) for m in own)
    return [*authors_messages(rules, rules.stack.files[::-1]), *blank]


def authors_messages(rules: Rules, files: Sequence[RulesFile]) -> list[Message]:
    found: dict[Key, Message] = {}
    for context, words, place in (text for file in files for text in _texts_of(rules, file)):
        if language.is_words(words):
            where = [(Path(place.file).name, place.line)]
            found.setdefault((context, words), Message(words, "", where, context=context or None))
    return list(found.values())


def _texts_of(rules: Rules, file: RulesFile) -> Iterator[tuple[str, str, Place]]:
    yield "", " ".join(file.title.split()), file.tree.header.place
    entries = {id(entry.node): entry for entry in rules.stack.entries}
    for node in (node for line in (file.tree.header, *file.tree.items) for node in t.walk(line)):
        if isinstance(node, t.Section):
            yield "", node.title.strip(), node.place
        for text in _texts(node):
            yield "", language.unmarked(text.source)[1], text.place
        for name in _names(node, entries.get(id(node))):
            is_value = isinstance(node, t.Enum)
            yield NAME, name.text.replace("_", " ") if is_value else language.words_of(name.text), name.place


def _texts(node: t.Node) -> Iterator[t.Text]:
    if isinstance(node, t.Line):
        yield from node.prose
    if isinstance(node, t.Tell):
        yield node.text
    elif isinstance(node, t.Picture | t.Scoresheet) and node.title:
        yield node.title
    elif isinstance(node, t.Column) and node.label:
        yield node.label
    elif (
        isinstance(node, t.Attribute)
        and isinstance(node.value, t.Text)
        and node.name.text in ("text", "key", "alt")
    ):
        yield node.value


def _names(node: t.Node, entry: Entry | None) -> tuple[t.Name, ...]:
    if isinstance(node, t.Enum):
        return node.values
    if isinstance(node, t.Result) and node.name.text == "length" and isinstance(node.value, t.Name):
        return node.name, node.value
    if isinstance(node, t.Move):
        return node.name, *(parameter.name for parameter in node.parameters if len(parameter.name.text) > 2)
    if isinstance(node, t.Option):
        return (node.name,) * (not entry or not entry.prose or settings.states_its_value(entry))
    if isinstance(node, t.Claim | t.Note | t.Case):
        return (node.name,) * (not node.prose or (isinstance(node, t.Claim) and node.kind == "invariant"))
    if isinstance(node, t.Picture | t.Scoresheet):
        return (node.name,) * (not node.title)
    if isinstance(node, t.Column):
        return (node.name,) * (not node.label)
    if isinstance(node, t.Pick):
        return (node.name,) * (len(node.name.text) > 2)
    return (node.name,) if isinstance(node, _PRINTED) else ()
