"""`rulespec translate`: write the file in which a game's book is translated."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.text.controls import one_line

if TYPE_CHECKING:
    from rulespec.rulebook.translate import Translated


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_game(parser)
    parser.add_argument("--to", required=True, metavar="CODE", help="the language, such as `es` or `pt-BR`")


def run(args: argparse.Namespace) -> int:
    from rulespec.rulebook.translate import translate

    found = translate(arguments.load_game(args), args.to)
    console.show(args.json, found.to_json, lambda: _report(found, args.game))
    return 0


def _report(found: Translated, game: str) -> list[str]:
    done = found.entries - found.missing - found.outdated
    counts = f"{done:,} translated, {found.missing:,} to translate, {found.outdated:,} outdated"
    book = f"rulespec book {one_line(game)} --lang {found.language}"
    return [f"Wrote {one_line(found.file)}: {counts}.", f"Edit it, and then run `{book}`."]
