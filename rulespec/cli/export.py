"""`rulespec export`: write a game, a play or the proofs for another tool."""

from __future__ import annotations

import argparse
from pathlib import Path

from rulespec.cli import arguments, console
from rulespec.errors import error
from rulespec.text.controls import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game",
        metavar="GAME",
        help="a rules file or a name from `rulespec list`; for itf, also a saved trace",
    )
    arguments.add_changes(parser)
    parser.add_argument(
        "--to",
        required=True,
        choices=["smtlib", "prism", "itf", "js"],
        help="the proofs for another solver, a small game's Markov chain, one play, or a JavaScript module",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="PATH",
        help="the file to write, or for smtlib the folder (default: standard output)",
    )
    parser.add_argument("--seed", type=int, help="for itf: which random play of the game (default: 0)")
    arguments.add_count(parser, "--max-steps", "for itf: cut a random play off here", 100_000, implied=True)
    arguments.add_count(parser, "--max-states", "for prism: refuse more", 50_000, implied=True)


def run(args: argparse.Namespace) -> int:
    from rulespec.exporting.formats import export
    from rulespec.replaying import is_trace

    own = {
        "itf": ["--seed", "--max-steps"],
        "prism": ["--max-states"],
    }.get(args.to, [])
    given = {"--seed": args.seed, "--max-steps": args.max_steps, "--max-states": args.max_states}
    given = {flag: value for flag, value in given.items() if value is not None}
    if idle := [flag for flag in given if flag not in own or is_trace(args.game)]:
        what = arguments.A_TRACE if is_trace(args.game) else f"`--to {args.to}`"
        raise error("usage", f"`{idle[0]}` does not go with {what}", hint="leave it out")
    if is_trace(args.game) and args.to != "itf":
        raise error(
            "usage", f"`--to {args.to}` takes a game, and {args.game} is a trace", hint="try `--to itf`"
        )
    subject = arguments.load_trace(args, args.game) if is_trace(args.game) else arguments.load_game(args)
    with console.progress() as progress:
        settings = {flag[2:].replace("-", "_"): value for flag, value in given.items()}
        found = export(subject, args.to, args.output, progress=progress, **settings)
    console.note(found.notes)
    if args.json:
        console.print_json(found.to_json())
    elif found.files is None:
        print(found.text, end="")
    elif found.files:
        many = f"{len(found.files):,} files in {args.output}"
        print(f"Wrote {one_line(many if found.files[1:] else found.files[0])}")
    return 0
