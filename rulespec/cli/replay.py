"""`rulespec replay`: tell a saved trace, and the flaws that it shows."""

from __future__ import annotations

import argparse
from pathlib import Path

from rulespec.cli import arguments, console


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "trace", type=Path, metavar="TRACE", help="a file from `play --save` or `check --traces`"
    )
    parser.add_argument("--as-example", action="store_true", help="print it as an example to paste in")


def run(args: argparse.Namespace) -> int:
    from rulespec.cli import endings
    from rulespec.runtime.as_example import as_example
    from rulespec.runtime.review import review
    from rulespec.text import narration

    session = arguments.load_trace(args, args.trace)
    if args.json and not args.as_example:
        console.print_json(session.to_json())
        return 0
    rules, steps = session.rules, list(session.history())
    flaws, witnessed = review(rules, session.machine, steps)
    example = as_example(rules, steps, args.trace.stem, flaws) if args.as_example else ""
    if args.json:
        console.print_json(session.to_json() | {"example": example})
    elif example:
        print(example, end="")
    else:
        story = narration.story(rules.game, steps)
        met = [f"It shows that `{name}` is possible, at step {number}." for name, number in witnessed.items()]
        lines = [console.paint(rules.title, "bold"), "", *story, *([""] if story else [])]
        print("\n".join([*lines, *endings.ending(session, flaws), *met]))
    return 0
