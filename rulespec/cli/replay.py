"""`rulespec replay`: tell a saved trace, and the flaws that it shows."""

from __future__ import annotations

import argparse
from pathlib import Path

from rulespec.cli import console


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "trace", type=Path, metavar="TRACE", help="a file from `play --save` or `check --traces`"
    )
    parser.add_argument("--as-example", action="store_true", help="print it as an example to paste in")


def run(args: argparse.Namespace) -> int:
    from rulespec.cli import endings
    from rulespec.replaying import replay_file
    from rulespec.runtime.as_example import as_example
    from rulespec.runtime.review import Review
    from rulespec.text import narration

    replay = replay_file(args.trace)
    rules = replay.rules
    console.warn(rules.warnings)
    review = Review(rules, replay.machine)
    for step in replay.steps:
        review.follow(step)
    review.look_for_trap()
    example = ""
    if args.as_example:
        example = as_example(rules, replay.machine, replay.steps, args.trace.stem, [*review.flaws.values()])
    if args.json:
        found = endings.to_json(review, [step.to_json() for step in replay.steps])
        console.print_json(found | ({"example": example} if example else {}))
    elif example:
        print(example, end="")
    else:
        story = narration.story(rules.game, replay.steps)
        met = [f"It shows that `{name}` is possible, at step {n}." for name, n in review.witnessed.items()]
        lines = [console.paint(rules.title, "bold"), "", *story, *([""] if story else [])]
        print("\n".join([*lines, *endings.ending(review), *met]))
    return 0
