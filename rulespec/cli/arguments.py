"""The arguments that several commands share."""

from __future__ import annotations

import argparse
import contextlib
import math
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec.cli import console
from rulespec.errors import error

if TYPE_CHECKING:
    from rulespec.lower.rules import Rules
    from rulespec.runtime.session import Session

A_TRACE = "a saved trace, which names its own game and draws"


def add_game(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help="a rules file, or a name from `rulespec list`")
    add_changes(parser)


def add_changes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with", dest="variants", action="append", default=[], metavar="VARIANT", help="add a house rule"
    )
    parser.add_argument(
        "--set", dest="settings", action="append", default=[], metavar="OPTION=VALUE", help="set an option"
    )


def add_seed(parser: argparse.ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument("--seed", type=int, default=default, help="the same seed gives the same output")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=count, metavar="N", help="how many cores to use (default: all)")


def add_count(
    parser: argparse.ArgumentParser, flag: str, words: str, default: int, implied: bool = False
) -> None:
    """An `implied` default is left to the function that is called, so a flag that was given can be told."""
    words = f"{words} (default: {default:,})"
    parser.add_argument(flag, type=count, default=None if implied else default, metavar="N", help=words)


def add_how_often(parser: argparse.ArgumentParser) -> None:
    words = "add the chance that this `possible` comes true during a game"
    parser.add_argument("--how-often", action="append", default=[], metavar="NAME", help=words)


def add_save(parser: argparse.ArgumentParser, words: str) -> None:
    parser.add_argument("--save", type=Path, metavar="FILE", help=f"{words} for `rulespec replay`")


def count(text: str) -> int:
    if not text.isdecimal() or len(text) > 18 or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number of 1 or more")
    return int(text)


def seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"`{text}` is not a number of seconds above 0")


def settings(args: argparse.Namespace) -> dict[str, object]:
    found: dict[str, object] = {}
    for setting in args.settings:
        # Under a locale of plain ASCII, Python passes on the bytes of an accent undecoded.
        with contextlib.suppress(UnicodeError):
            setting = setting.encode(errors="surrogateescape").decode()
        name, equals, value = unicodedata.normalize("NFC", setting).partition("=")
        if not equals:
            raise error("usage", f"`--set {setting}` gives no value", hint=f"write `--set {setting}=VALUE`")
        found[name.strip()] = value
    return found


def load_game(args: argparse.Namespace, game: str | None = None) -> Rules:
    """Load what `add_game` asked for, and show its warnings."""
    from rulespec.loading import load

    rules = load(game or args.game, args.variants, settings(args))
    console.warn(rules.warnings)
    return rules


def load_trace(args: argparse.Namespace, path: str | Path, seed: int | None = None) -> Session:
    from rulespec.replaying import replay

    for flag, name in (
        ("--with", "variants"),
        ("--set", "settings"),
        ("--example", "example"),
        ("--given", "given"),
    ):
        if getattr(args, name, None):
            raise error("usage", f"`{flag}` does not go with {A_TRACE}", hint="leave it out")
    session = replay(path, seed)
    console.warn(session.rules.warnings)
    return session
