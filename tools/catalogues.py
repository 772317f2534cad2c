"""Brings the shipped Spanish catalogues up to date with the source and the library.

    python -m tools.catalogues

Then translate each entry that is empty or marked `fuzzy`. A test fails while any is.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from babel.messages import Message
from babel.messages.extract import extract_from_dir

import rulespec
from rulespec.language import BOOK
from rulespec.rulebook import catalogues, translate

GAMES = ("bunko", "pachisi", "printable")
_CALLS = {"say": None, "to_say": None, "say_counted": (1, 2)}


def wanted() -> Iterator[tuple[Path, list[Message]]]:
    """Each catalogue, with the messages that it must have."""
    source = Path(rulespec.__file__).parent
    ids = dict.fromkeys(found[2] for found in extract_from_dir(source, keywords=_CALLS))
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
