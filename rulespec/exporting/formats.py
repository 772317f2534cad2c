"""`export`: a game, a play or the proofs in the format of another tool."""

from __future__ import annotations

import itertools
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from rulespec.errors import did_you_mean, error
from rulespec.ir.program import Program
from rulespec.output.sealed import BLANK_SEAL, make_sure_free, sealed, write_files
from rulespec.reporting import Progress, silent
from rulespec.runtime.session import Session, player_of

FORMATS = ("smtlib", "prism", "itf", "js")


@dataclass(frozen=True)
class Export:
    """`files` are those that were written. `text` is all of the export, and `notes` say what may surprise."""

    to: str
    text: str
    files: tuple[Path, ...] | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> object:
        if self.files is not None:
            return {"to": self.to, "files": list(map(str, self.files))}
        return json.loads(self.text) if self.to == "itf" else {"to": self.to, "text": self.text}


def export(
    rules: Program | Session,
    to: str,
    output: str | os.PathLike[str] | None = None,
    *,
    seed: int = 0,
    max_steps: int = 100_000,
    max_states: int = 50_000,
    progress: Progress | None = None,
) -> Export:
    """`itf` takes a session, or else plays a game at random. `output` is a file, or for `smtlib` a folder.

    Raises `RulesError`, and writes nothing, if a file in the way is not an untouched export.
    """
    path, tell = None if output is None else Path(output), progress or silent
    if to not in FORMATS:
        raise error(
            "usage", f"there is no format `{to}`", hint=did_you_mean(to, FORMATS) or ", ".join(FORMATS)
        )
    if isinstance(rules, Session) and to != "itf":
        raise error("usage", f"`{to}` takes a game, not a trace", hint="try `itf`")
    game = rules.rules if isinstance(rules, Session) else rules
    if to == "smtlib":
        return _smtlib(game, path, tell)
    make_sure_free([path] if path else [])
    notes = []
    if to == "prism":
        from rulespec.exporting.prism import prism_text

        text = prism_text(game, max_states, tell)
    elif to == "js":
        from rulespec.exporting.es_module import module_text

        text = module_text(game)
    else:
        from rulespec.exporting.itf import itf_text

        play = rules.history() if isinstance(rules, Session) else player_of(game.game).steps(seed, 0)
        most = None if isinstance(rules, Session) else min(max_steps + 1, sys.maxsize)
        text = itf_text(game, list(itertools.islice(play, most)))
        notes += [f"the play is cut off after {max_steps:,} steps; --max-steps raises that"] * bool(
            next(play, None)
        )
    write_files({path: text} if path else {})
    return Export(to, text, (path,) if path else None, tuple(notes))


def _smtlib(rules: Program, folder: Path | None, progress: Progress) -> Export:
    from rulespec.checking.obligations import smtlib_files

    if folder and folder.exists() and not folder.is_dir():
        message = f"`--to smtlib` writes a folder, and {folder} is a file"
        raise error("cannot-write", message, hint="choose another `-o`")
    scripts = {name: text.rstrip() for name, text in smtlib_files(rules, progress).items()}
    notes = [f"nothing in {rules.title} was proved by a solver, so there is no script"] * (not scripts)
    # For one run of a solver. An `(exit)` would end that run early, so it is left out.
    stream = "(reset)\n".join(
        f"; {name}\n{text.removesuffix('(exit)').rstrip()}\n" for name, text in scripts.items()
    )
    if folder is None:
        return Export("smtlib", stream, None, tuple(notes))
    write_files(
        texts := {folder / name: sealed(f"; {BLANK_SEAL}\n{text}\n") for name, text in scripts.items()}
    )
    if others := sorted(path.name for path in folder.glob("*.smt2") if path not in texts):
        named = ", ".join(others[:3]) + (f" and {len(others) - 3:,} more" if others[3:] else "")
        notes.append(f"{folder} also holds scripts that are no part of this export: {named}")
    return Export("smtlib", stream, tuple(texts), tuple(notes))
