"""`rulespec export`: write a game, a play or the proofs for another tool."""

from __future__ import annotations

import argparse
import itertools
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.errors import error

if TYPE_CHECKING:
    from rulespec.lower.rules import Rules
    from rulespec.runtime.steps import Step

MAX_STEPS = 100_000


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
        choices=["smtlib", "prism", "itf"],
        help="the proofs for another solver, a small game's Markov chain, or one play",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="PATH",
        help="the file to write, or for smtlib the folder (default: standard output)",
    )
    parser.add_argument("--seed", type=int, help="for itf: which random play of the game (default: 0)")
    parser.add_argument(
        "--max-steps",
        type=arguments.count,
        metavar="N",
        help=f"for itf: cut a random play off here (default: {MAX_STEPS:,})",
    )
    parser.add_argument(
        "--max-states", type=arguments.count, metavar="N", help="for prism: refuse more (default: 50,000)"
    )


def run(args: argparse.Namespace) -> int:
    from rulespec.exporting import seals

    _refuse_idle_flags(args)
    if args.to == "smtlib":
        return _smtlib(args)
    if args.output:
        seals.make_sure_free([args.output])
    text = _itf(args) if args.to == "itf" else _prism(args)
    if args.output:
        seals.write_files({args.output: text})
        _tell_written(args, [args.output])
    else:
        _show(args, text)
    return 0


def _refuse_idle_flags(args: argparse.Namespace) -> None:
    given = {"--seed": args.seed, "--max-steps": args.max_steps, "--max-states": args.max_states}
    given |= {"--with": args.variants or None, "--set": args.settings or None}
    own = {"itf": ["--seed", "--max-steps"], "prism": ["--max-states"], "smtlib": []}[args.to]
    useful, what = [*own, "--with", "--set"], f"`--to {args.to}`"
    if _is_trace(args.game):
        if args.to != "itf":
            raise error("usage", f"{what} takes a game, and {args.game} is a trace", hint="try `--to itf`")
        useful, what = [], "a saved trace, which names its own game and draws"
    for flag, value in given.items():
        if value is not None and flag not in useful:
            raise error("usage", f"`{flag}` does not go with {what}", hint="leave it out")


def _is_trace(name: str) -> bool:
    path = Path(name)
    if path.suffix.lower() in (".json", ".rules"):
        return path.suffix.lower() == ".json"
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            # Whatever the encoding, JSON shows a brace first.
            return file.read(100).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    except (OSError, ValueError):
        return False


def _prism(args: argparse.Namespace) -> str:
    from rulespec.exporting import prism

    rules = arguments.load_game(args)
    with console.progress() as progress:
        return prism.prism_text(rules, args.max_states or prism.MAX_STATES, progress)


def _itf(args: argparse.Namespace) -> str:
    from rulespec.exporting.itf import itf_text
    from rulespec.replaying import replay_file

    if _is_trace(args.game):
        replay = replay_file(Path(args.game))
        console.warn(replay.rules.warnings)
        return itf_text(replay.rules, replay.steps)
    rules = arguments.load_game(args)
    return itf_text(rules, _random_play(rules, args.seed or 0, args.max_steps or MAX_STEPS))


def _random_play(rules: Rules, seed: int, most: int) -> list[Step]:
    from rulespec.runtime.autoplay import Autoplay, Plan

    play = Autoplay(Plan(rules.game)).steps(seed, 0)
    steps = list(itertools.islice(play, min(most + 1, sys.maxsize)))
    if next(play, None):
        print(f"note: the play is cut off after {most:,} steps; --max-steps raises that", file=sys.stderr)
    return steps


def _smtlib(args: argparse.Namespace) -> int:
    from rulespec.checking.obligations import smtlib_files
    from rulespec.exporting import seals, smt_scripts

    folder: Path | None = args.output
    if folder and folder.exists() and not folder.is_dir():
        message = f"`--to smtlib` writes a folder, and {folder} is a file"
        raise error("cannot-write", message, hint="choose another `-o`")
    rules = arguments.load_game(args)
    with console.progress() as progress:
        obligations = smtlib_files(rules, progress)
    if not obligations:
        print(
            f"note: nothing in {rules.title} was proved by a solver, so there is no script", file=sys.stderr
        )
    if folder is None:
        _show(args, smt_scripts.stream(obligations))
        return 0
    texts = {folder / name: text for name, text in smt_scripts.scripts(obligations).items()}
    seals.write_files(texts)
    if others := sorted(path.name for path in folder.glob("*.smt2") if path not in texts):
        named = ", ".join(others[:3]) + (f" and {len(others) - 3:,} more" if others[3:] else "")
        print(f"note: {folder} also holds scripts that are no part of this export: {named}", file=sys.stderr)
    _tell_written(args, list(texts))
    return 0


def _show(args: argparse.Namespace, text: str) -> None:
    if args.json:
        console.print_json(json.loads(text) if args.to == "itf" else {"to": args.to, "text": text})
    else:
        print(text, end="")


def _tell_written(args: argparse.Namespace, paths: list[Path]) -> None:
    if args.json:
        console.print_json({"to": args.to, "files": [str(path) for path in paths]})
    elif paths:
        print(f"Wrote {paths[0]}" if len(paths) == 1 else f"Wrote {len(paths):,} files in {args.output}")
