"""`rulespec replay`: tell a saved trace, and the flaws that it shows."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rulespec.cli import arguments, console

if TYPE_CHECKING:
    from rulespec.lower.rules import Rules
    from rulespec.runtime.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "trace", type=Path, metavar="TRACE", help="a file from `play --save` or `check --traces`"
    )
    parser.add_argument("--as-example", action="store_true", help="print it as an example to paste in")


def run(args: argparse.Namespace) -> int:
    from rulespec.cli import endings
    from rulespec.runtime import traces
    from rulespec.runtime.machine import Machine
    from rulespec.text import narration

    session = arguments.load_trace(args, args.trace)
    example = {"example": _example(session, args.trace.stem)} if args.as_example else {}
    if args.json:
        console.print_json(session.to_json() | example)
    elif example:
        print(example["example"], end="")
    else:
        flaws, witnessed = session.reviewed()
        watched = traces.replay(Machine(session.rules.game, watch=True), session.trace["steps"])
        story = narration.story(session.rules.game, watched, with_tells=True)
        met = [f"It shows that `{name}` is possible, at step {number}." for name, number in witnessed.items()]
        lines = [console.paint(session.rules.title, "bold"), "", *story, *([""] if story else [])]
        print("\n".join([*lines, *endings.ending(session, flaws), *met]))
    return 0


def _example(session: Session, name: str) -> str:
    from rulespec.link.spelling import authors_spelling
    from rulespec.runtime.as_example import as_example

    spelling = authors_spelling(cast("Rules", session.rules).stack)
    return as_example(session.rules, list(session.history()), name, session.flaws, spelling)
