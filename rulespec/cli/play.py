"""`rulespec play`: play one game at the terminal, or watch chance play it."""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.cli.saving import earlier_trace, save_trace

if TYPE_CHECKING:
    from rulespec.runtime.autoplay import Autoplay
    from rulespec.runtime.review import Review
    from rulespec.runtime.steps import Step

MAX_STEPS = 100_000


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_game(parser)
    parser.add_argument("--auto", action="store_true", help="watch: every move is chosen at random")
    arguments.add_seed(parser, default=None)
    parser.add_argument("--save", type=Path, metavar="FILE", help="save the play, for `rulespec replay`")
    parser.add_argument(
        "--max-steps",
        type=arguments.count,
        default=MAX_STEPS,
        metavar="N",
        help=f"stop after this many steps (default: {MAX_STEPS:,})",
    )


def run(args: argparse.Namespace) -> int:
    from rulespec.cli import endings
    from rulespec.runtime.autoplay import Autoplay, Plan
    from rulespec.runtime.review import Review
    from rulespec.runtime.traces import trace_json
    from rulespec.text import narration

    def say(line: str) -> None:
        """With --json, only a person who has moves to choose needs the story."""
        if not (args.json and args.auto):
            print(line, file=sys.stderr if args.json else sys.stdout, flush=not args.auto)

    rules = arguments.load_game(args)
    if args.save:
        earlier_trace(args.save)
    seed = random.randrange(1_000_000) if args.seed is None else args.seed
    player = Autoplay(Plan(rules.game))
    review = Review(rules, player.machine)
    width = max(map(len, ["setup", *rules.game.actions]))
    told: list[object] = []
    say(f"{console.paint(rules.title, 'bold')}, with --seed {seed}\n")
    try:
        for number, step in enumerate(_steps(review, player, seed, args, say)):
            told.append(step.to_json())
            name, given, did = narration.row(rules.game, step)
            say(f"{number or '':>5}  {name:<{width}}  {'   '.join(filter(None, [given, did]))}".rstrip())
    finally:
        # An evening's game is worth keeping after Ctrl-C, too.
        if args.save and told:
            save_trace(args.save, trace_json(rules, []) | {"steps": told})
    if args.json:
        console.print_json(endings.to_json(review, told) | {"seed": seed})
    else:
        say("\n".join(["", *endings.ending(review)]))
        if review.ending == "unfinished" and review.steps == args.max_steps:
            say("That is the limit. --max-steps raises it.")
    return 0 if review.ending == "finished" else 1


def _steps(
    review: Review, player: Autoplay, seed: int, args: argparse.Namespace, say: Callable[[str], None]
) -> Iterator[Step]:
    from rulespec.cli import endings
    from rulespec.cli.choosing import Menu
    from rulespec.runtime.seeded import SeededChance
    from rulespec.runtime.steps import set_up, take

    machine, chance, auto = review.machine, SeededChance(seed), args.auto
    step = set_up(machine, chance)
    while True:
        yield step
        review.follow(step)
        situation = review.situation
        if not situation or not situation.goes_on or review.steps == args.max_steps:
            return
        chosen = 0
        if situation.kind == "moves" and not auto:
            say("\n".join(["", *endings.position(review.rules, review.state), ""]))
            answer = Menu(machine, review.state, situation, say).ask()
            if answer == "quit":
                return
            auto = answer == "auto"
            chosen = answer if isinstance(answer, int) else 0
        if situation.kind == "moves" and auto:
            chosen = player.choose(review.state, situation, chance)
        step = take(machine, review.state, *situation.enabled[chosen], chance)
