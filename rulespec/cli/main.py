"""The `rulespec` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from rulespec.cli import console, streams
from rulespec.errors import RulesError, did_you_mean, error, unexpected
from rulespec.interrupts import INTERRUPTED, STOPPED, Watch
from rulespec.limits import make_room
from rulespec.version import VERSION

# Each command's module in this package, and its line of help.
COMMANDS = {
    "check": ("check", "run the examples, test and prove"),
    "play": ("play", "play at the terminal, or watch"),
    "replay": ("replay", "show a saved trace step by step"),
    "simulate": ("simulate", "estimate the results from many games"),
    "odds": ("odds", "compute the results over all states"),
    "compare": ("compare", "set two or more games' results side by side"),
    "diff": ("diff", "say what a variant changes"),
    "book": ("book", "write the rulebook"),
    "translate": ("translate", "write the file in which to translate a rulebook"),
    "export": ("export", "write a game or a trace for another tool"),
    "ui": ("ui", "open the workbench: choose, write, check, compare and publish in a browser"),
    "list": ("listing", "browse the library"),
    "new": ("new", "start a variant"),
    "fmt": ("fmt", "format rules files"),
    "explain": ("explain", "say what an error code means"),
    "lsp": ("lsp", "serve an editor"),
    "completion": ("completion", "print a script that completes commands in your shell"),
}
# More than a product of the largest numbers has, so that a result or a message can show any of them.
_PRINTED_DIGITS = 200_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise error("usage", message, hint=f"see `{self.prog} --help`")


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """A parser that knows every command, and the flags of those in `commands`."""
    parser = _Parser(
        prog="rulespec", description="Play, check and publish the rules of dice and board games."
    )
    parser.add_argument("--version", action="version", version=f"rulespec {VERSION}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = subparsers.add_parser(
            name, help=summary, description=f"{summary.capitalize()}.", allow_abbrev=False
        )
        if name in commands:
            module = importlib.import_module(f"rulespec.cli.{module_name}")
            module.configure(command)
            command.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if "_ARGCOMPLETE" in os.environ:
        importlib.import_module("rulespec.cli.completion").answer(build_parser)
    words = list(sys.argv[1:] if argv is None else argv)
    with streams.sturdy(endless="--watch" in words or "--serve" in words or words[:1] == ["ui"]):
        watch = Watch()
        try:
            try:
                watch.start()
                code = _outcome(words, watch)
            finally:
                watch.end()
            if not watch.pressed:
                return code
        except KeyboardInterrupt:
            watch.end()
        print(STOPPED, file=sys.stderr)
        return INTERRUPTED


def _outcome(words: list[str], watch: Watch) -> int:
    try:
        code = _run(words)
        sys.stdout.flush()
        return code
    except SystemExit:
        if not watch.pressed:
            raise
        return INTERRUPTED
    except Exception as failure:
        if watch.pressed:
            return INTERRUPTED
        if isinstance(failure, streams.ReaderLeft):
            return 0
        if os.environ.get("RULESPEC_DEBUG") and not isinstance(failure, RulesError):
            raise
        problems = failure.problems if isinstance(failure, RulesError) else unexpected(failure)
    # By now the exception has let go of whatever filled the memory.
    with contextlib.suppress(OSError):
        console.refuse(problems, as_json="--json" in words)
    return 2


def _run(words: list[str]) -> int:
    if not words or not (words[0] in COMMANDS or words[0].startswith("-")):
        raise _no_command(words)
    # Importing and loading make many objects and hardly any garbage.
    gc.set_threshold(50_000)
    args = build_parser(words[:1]).parse_args(words)
    make_room()
    sys.set_int_max_str_digits(_PRINTED_DIGITS)
    return int(args.run(args))


def _no_command(words: list[str]) -> RulesError:
    hint = f"the commands are {', '.join(COMMANDS)}; see `rulespec --help`"
    if not words:
        return error("usage", "a command is needed", hint=hint)
    if words[0].endswith(".rules"):
        hint = f"try `rulespec check {words[0]}`"
    return error("usage", f"there is no command `{words[0]}`", hint=did_you_mean(words[0], COMMANDS) or hint)
