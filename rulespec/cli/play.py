"""`rulespec play`: play one game at the terminal, or watch chance play it."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.output.single import occupant

if TYPE_CHECKING:
    from rulespec.runtime.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game", metavar="GAME", help="a rules file, a name from `rulespec list`, or a trace to go on from"
    )
    arguments.add_changes(parser)
    parser.add_argument(
        "--example", metavar="NAME", help="start from the position that this example is given"
    )
    parser.add_argument("--auto", action="store_true", help="watch: every move is chosen at random")
    arguments.add_seed(parser, default=None)
    arguments.add_save(parser, "save the play,")
    arguments.add_count(parser, "--max-steps", "stop after this many steps", 100_000)


def run(args: argparse.Namespace) -> int:
    from rulespec.cli import endings
    from rulespec.replaying import is_trace
    from rulespec.runtime.session import start

    def say(line: str) -> None:
        """With --json, only a person who has moves to choose needs the story."""
        if not (args.json and args.auto):
            print(line, file=sys.stderr if args.json else sys.stdout, flush=not args.auto)

    if is_trace(args.game):
        session = arguments.load_trace(args, args.game, args.seed)
    else:
        session = start(arguments.load_game(args), args.seed, example=args.example)
    if args.save:
        occupant(args.save, trace=True)
    say(f"{console.paint(session.rules.title, 'bold')}, with --seed {session.seed}\n")
    limit = session.steps + args.max_steps
    try:
        _play(session, args.auto, limit, say)
    finally:
        # An evening's game is worth keeping after Ctrl-C, too.
        if args.save:
            console.save(args.save, session.trace)
    if args.json:
        console.print_json(session.to_json() | {"seed": session.seed})
    else:
        say("\n".join(["", *endings.ending(session, session.flaws)]))
        if session.ending == "unfinished" and session.steps == limit:
            say("That is the limit. --max-steps raises it.")
    return 0 if session.finished else 1


def _play(session: Session, auto: bool, limit: int, say: Callable[[str], None]) -> None:
    from rulespec.cli import endings
    from rulespec.cli.choosing import Menu
    from rulespec.runtime import traces
    from rulespec.runtime.machine import Machine
    from rulespec.text import cells, narration

    width = cells.widest(["setup", *session.rules.game.actions])
    told, watcher = -1, Machine(session.rules.game, watch=True)
    while True:
        if told < session.steps:
            name, given, did = narration.row(session.rules.game, session.last)
            details = "   ".join(filter(None, [given, did]))
            say(f"{session.steps or '':>5}  {cells.ljust(name, width)}  {details}".rstrip())
            for words in traces.tells(watcher, session.last):
                say(f"{'':{width + 9}}{words}")
        told = session.steps
        if session.ending != "unfinished" or session.steps == limit:
            return
        if auto or session.situation.kind == "rule":
            session.auto()
            continue
        say("\n".join(["", *endings.position(session.rules, session.last.state), ""]))
        match Menu(session, say).ask():
            case "quit":
                return
            case "auto":
                auto = True
            case "undo":
                say(f"Took back {narration.call(session.undo_move())}.")
            case int(place):
                session.make(session.situation.enabled[place])
