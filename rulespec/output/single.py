"""Saves one file, whole or not at all, by writing aside and renaming. Each policy raises `RulesError`."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from pathlib import Path

from rulespec.errors import error, start_of


def write_atomically(path: Path, data: bytes) -> None:
    """Raises `OSError`, and then leaves what was at `path` as it was."""
    path = path.resolve()
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        scratch.write_bytes(data)
        if path.exists():
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


@contextlib.contextmanager
def saving(path: Path, code: str = "cannot-write", hint: str = "choose another name") -> Iterator[None]:
    """Turns an `OSError` into a message, be it the system's refusal or a policy's."""
    try:
        yield
    except OSError as failure:
        raise error(
            code, f"cannot write {path}: {failure.strerror or failure}", start_of(str(path)), hint
        ) from None


def occupant(path: Path, *suffixes: str, trace: bool = False) -> bytes:
    """What saving here would replace; call it before long work. A `trace` may replace only a trace."""
    with saving(path):
        if suffixes and path.suffix.lower() not in suffixes:
            raise OSError(f"its name must end in {' or '.join(suffixes)}")
        if not path.parent.is_dir():
            raise OSError("there is no such folder")
        if path.exists() and not path.is_file():
            raise OSError("it is not an ordinary file")
        data = path.read_bytes() if path.exists() else b""
        if trace and data and not _is_trace(data):
            raise OSError("it holds something other than a saved game")
    return data


def displace(path: Path, data: bytes | dict[str, object]) -> Path | None:
    """Save bytes or a trace here. A different file of this name moves to the numbered one returned."""
    earlier, data = occupant(path, trace=isinstance(data, dict)), _encoded(data)
    with saving(path):
        spare = (
            next(name for name in _numbered(path, 1) if not name.exists())
            if earlier not in (b"", data)
            else None
        )
        if spare:
            write_atomically(spare, earlier)
        write_atomically(path, data)
    return spare


def save_beside(path: Path, trace: dict[str, object]) -> Path:
    """A file that holds anything else is left alone, and the trace gets the next free name."""
    data = _encoded(trace)
    with saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        names = itertools.chain([path], _numbered(path, 2))
        path = next(
            name for name in names if not name.exists() or (name.is_file() and name.read_bytes() == data)
        )
        write_atomically(path, data)
    return path


def create(path: Path, text: str | bytes) -> None:
    """Only a new file. Opening it so leaves no moment in which another's file could be lost."""
    with saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            stream = path.open("xb")
        except FileExistsError:
            raise error(
                "file-exists", f"{path} is there already, and was left as it is", hint="choose another name"
            ) from None
        try:
            with stream:
                stream.write(text.encode() if isinstance(text, str) else text)
        except OSError:
            path.unlink()
            raise


def rewrite(path: Path, data: bytes) -> None:
    """New bytes for a file that the user has asked to change."""
    with saving(path, "unwritable-file", ""):
        # Renaming over a file would get round its being read-only.
        if not os.access(path, os.W_OK) or not path.stat().st_mode & stat.S_IWUSR:
            raise OSError("it is read-only")
        write_atomically(path, data)


def _numbered(path: Path, first: int) -> Iterator[Path]:
    return (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in itertools.count(first))


def _encoded(data: bytes | dict[str, object]) -> bytes:
    return data if isinstance(data, bytes) else (json.dumps(data) + "\n").encode()


def _is_trace(data: bytes) -> bool:
    with contextlib.suppress(ValueError, AttributeError, RecursionError):
        return {"format", "steps"} <= set(json.loads(data).keys())
    return False
