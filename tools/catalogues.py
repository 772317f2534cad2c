"""Brings the shipped Spanish catalogues up to date with the source and the library.

    python -m tools.catalogues

Then translate each entry that is empty or marked `fuzzy`. A test fails while any is.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Message

import rulespec
from rulespec.language import BOOK
from rulespec.rulebook import catalogues, translate
from rulespec.rulebook.play import assets

GAMES = ("bunko", "pachisi", "printable")
# How many arguments of each function are messages.
_CALLS = {"say": 1, "to_say": 1, "say_counted": 2}


def said_in(path: Path) -> Iterator[str | tuple[str, ...]]:
    """Babel's own extractor misses a call that stands inside another, or inside an f-string."""
    text = path.read_text(encoding="utf-8")
    speaks = "rulespec.language import" in text or path.name == "language.py"
    for node in ast.walk(ast.parse(text)) if speaks else ():
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _CALLS:
            args = node.args[: _CALLS[node.func.id]]
            if texts := tuple(str(arg.value) for arg in args if isinstance(arg, ast.Constant)):
                yield texts if len(texts) > 1 else texts[0]


def wanted() -> Iterator[tuple[Path, list[Message]]]:
    """Each catalogue, with the messages that it must have."""
    source = Path(rulespec.__file__).parent
    ids = dict.fromkeys(found for path in sorted(source.rglob("*.py")) for found in said_in(path))
    ids |= dict.fromkeys(assets.messages())
    own = [Message(each, "" if isinstance(each, str) else ("", ""), context=BOOK) for each in ids]
    yield catalogues.LOCALE / "es.po", own
    for rules in map(rulespec.load, GAMES):
        *earlier, file = rules.stack.files
        known = set(map(catalogues.key_of, translate.authors_messages(rules, earlier)))
        messages = [m for m in translate.authors_messages(rules, [file]) if catalogues.key_of(m) not in known]
        yield file.path.with_suffix(".es.po"), [Message(m.id, context=m.context) for m in messages]


def main() -> None:
    for path, messages in wanted():
        catalog = catalogues.read(path)
        translate.update(catalog, messages)
        catalog.obsolete = {}
        translate.write(path, catalog)
        waiting = sum(not catalogues.is_usable(message) for message in catalog if message.id)
        print(f"{path.name}: {waiting} to translate")


if __name__ == "__main__":
    main()
