"""Opens a saved trace: checks its form, loads its game as it was played, and plays its steps."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from rulespec import limits
from rulespec.errors import Place, did_you_mean, error
from rulespec.ir.program import Program
from rulespec.link.files import existing, library
from rulespec.link.growth import is_added
from rulespec.link.migration import earlier_options
from rulespec.loading import load
from rulespec.runtime.chance import Misfit
from rulespec.runtime.session import Session, player_of
from rulespec.runtime.trace_text import TraceText
from rulespec.runtime.traces import FORMAT, AtStep, replaying


def replay(trace: Mapping[str, object] | str | os.PathLike[str], seed: int | None = None) -> Session:
    """A session at the end of a trace, or of the path to one. `seed` is for any further steps.

    Raises `RulesError` unless every step is legal under the rules as they are now. A trace from before a
    correction to the library gets the options that undo the correction.
    """
    if isinstance(trace, str | os.PathLike):
        text = TraceText(Path(trace))
        return _replayed(text.data, Path(trace), text.place, seed)
    return _replayed(
        dict(trace) if isinstance(trace, Mapping) else trace, Path("trace"), lambda *_: None, seed
    )


def is_trace(name: str) -> bool:
    """Whether a file that is given in place of a game is a trace."""
    path = Path(name)
    if path.suffix.lower() in (".json", ".rules"):
        return path.suffix.lower() == ".json"
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                # Whatever the encoding, JSON shows a brace first.
                return file.read(100).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    return False


def _replayed(data: object, path: Path, place: Callable[..., Place | None], seed: int | None) -> Session:
    """`place` finds a key of the trace, or an item in its list."""
    if not isinstance(data, dict) or "format" not in data:
        hint = "`play --save` and `check --traces` write traces"
        raise error("bad-trace", f'a trace is a JSON object with "format": {FORMAT}', place(), hint)
    if data["format"] != FORMAT or isinstance(data["format"], bool):
        raise error("bad-trace", f'this rulespec reads only traces of "format": {FORMAT}', place("format"))
    if "evening" in data and "steps" not in data:
        hint = "load it on the play page of its book, under Keep score"
        raise error("bad-trace", "this holds the scores of an evening, not its steps", place("evening"), hint)
    game = data.get("game")
    variants = [] if data.get("with") is None else data["with"]
    options = {} if data.get("options") is None else data["options"]
    if not isinstance(game, str):
        raise error("bad-trace", '"game" must be the name of a game or its file', place("game"))
    if not isinstance(variants, list) or not all(isinstance(name, str) for name in variants):
        raise error("bad-trace", '"with" must be a list of names', place("with"))
    if len(variants) > limits.STACKED_FILES:
        raise limits.past("the number of files that are stacked", limits.STACKED_FILES, place("with"))
    if not isinstance(options, dict):
        raise error("bad-trace", '"options" must be an object', place("options"))
    edition = 1 if data.get("library_edition") is None else data["library_edition"]
    if not isinstance(edition, int) or isinstance(edition, bool) or edition < 1:
        message = '"library_edition" must be a whole number of 1 or more'
        raise error("bad-trace", message, place("library_edition"))
    files = [_found(name, path, edition, place("with")) for name in variants]
    base = _found(game, path, edition, place("game"))
    migrated = earlier_options(base, files, edition) | options
    misfits = []
    # A trace that somebody wrote for today's rules may name no edition either.
    for settings in [options] if migrated == options else [migrated, options]:
        try:
            return _played(load(base, files, settings), data.get("steps"), place, seed)
        except Misfit as misfit:
            misfits.append((misfit.number if isinstance(misfit, AtStep) else None, str(misfit)))
    number, message = max(misfits, key=lambda found: found[0] or 0)
    raise error("bad-trace", message, place("steps", number))


def _played(rules: Program, steps: object, place: Callable[..., Place | None], seed: int | None) -> Session:
    most = min(limits.TRACE_STEPS, limits.TRACE_CELLS // max(1, len(rules.game.start)))
    if isinstance(steps, list) and len(steps) > most + 1:
        raise limits.past("the number of steps in a trace of this game", most, place("steps", most + 1))
    return Session(rules, seed, replaying(player_of(rules.game).machine, steps))


def _found(reference: str, trace: Path, edition: int, place: Place | None) -> Path:
    """A trace may have been moved along with its rules file, or be older than a library file of that name."""
    if reference in library() and (edition > 1 or not is_added(reference)):
        return library()[reference]
    name = reference.replace("\\", "/").rpartition("/")[2]
    for path in (Path(reference), trace.parent / reference, trace.parent / name, Path(name)):
        if found := existing(path) or existing(Path(f"{path}.rules")):
            return found
    if reference in library():
        return library()[reference]
    hint = did_you_mean(reference, library()) or "put its rules file in the same folder as the trace"
    raise error("unknown-file", f"there is no rules file or library game `{reference[:200]}`", place, hint)
