"""Puts a book in its folder: all of it or none, and never over a file that is somebody's own.

A list in the folder has the digest of each file that the last build wrote. Only a file that still has its
digest is replaced or deleted.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from rulespec.errors import Problem, RulesError, error, start_of
from rulespec.output.single import write_atomically

LIST = ".rulespec-book.json"
_MOST_NAMED = 8

_Digests = dict[str, list[str]]


def save(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Gives those of the last book's files that the new one lacks, but that were edited and so are left.

    Raises `RulesError`, and then leaves the folder as it was.
    """
    try:
        known = _read_list(folder)
        found = {name: _digest_at(folder, name) for name in {*files, *known}}
        wanted = {name: _digest(data) for name, data in files.items()}
        foreign = [name for name in files if found[name] not in (None, wanted[name], *known.get(name, ()))]
        if foreign:
            raise RulesError(*(_not_ours(folder, name, name in known) for name in foreign[:_MOST_NAMED]))
        stale = sorted(name for name in known if name not in files and found[name])
        removed = [name for name in stale if found[name] in known[name]]
        changed = {name: data for name, data in files.items() if found[name] != wanted[name]}
        # A file that was there already, with just the bytes wanted, is still not the book's.
        own = {name: [digest] for name, digest in wanted.items() if name in changed or name in known}
        _swap(folder, changed, removed, known, own)
    except (OSError, ValueError) as failure:
        reason = getattr(failure, "strerror", None) or failure
        raise error("cannot-write", f"cannot write the book in {folder}: {reason}") from None
    return [name for name in stale if name not in removed]


def _not_ours(folder: Path, name: str, edited: bool) -> Problem:
    why = "has been edited since `book` wrote it" if edited else "was not written by `book`"
    hint = "nothing was changed; move that file away, or choose another folder with `-o`"
    return Problem("not-ours", f"{folder / name} {why}", start_of(str(folder / name)), hint)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest_at(folder: Path, name: str) -> str | None:
    """None where there is nothing. A link, or anything else in the way, has a digest that no file has."""
    path = folder
    *parents, last = PurePosixPath(name).parts
    for part in parents:
        path /= part
        if path.is_symlink() or (path.exists() and not path.is_dir()):
            return "in the way"
    path /= last
    if path.is_symlink() or (path.exists() and not path.is_file()):
        return "in the way"
    return _digest(path.read_bytes()) if path.exists() else None


def _read_list(folder: Path) -> _Digests:
    if _digest_at(folder, LIST) is None:
        return {}
    with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError, OSError):
        listed = json.loads((folder / LIST).read_bytes())["files"]
        sound = all(
            _is_inside(name) and all(len(d) == 64 for d in digests) for name, digests in listed.items()
        )
        if sound and not (folder / LIST).is_symlink():
            return {name: list(digests) for name, digests in listed.items()}
    raise RulesError(_not_ours(folder, LIST, edited=True))


def _is_inside(name: str) -> bool:
    return all(part not in ("", ".", "..") for part in name.split("/")) and not {"\\", ":"} & set(name)


def _listing(digests: _Digests) -> bytes:
    return (json.dumps({"files": digests}, indent=1, sort_keys=True) + "\n").encode()


def _swap(
    folder: Path, changed: Mapping[str, bytes], removed: list[str], old: _Digests, new: _Digests
) -> None:
    """Write all the new files aside first, so that only renames are left, and those can be undone."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    aside = folder / f".{uuid.uuid4().hex}.tmp"
    moves: list[tuple[Path, Path]] = []

    def move(source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        moves.append((source, target))
        os.replace(source, target)

    try:
        aside.mkdir(parents=True)
        for number, data in enumerate(changed.values()):
            (aside / f"new{number}").write_bytes(data)
        # If the process is killed among the renames, the next build knows both books' files for its own.
        both = {name: sorted({*old.get(name, ()), *new.get(name, ())}) for name in old | new}
        write_atomically(folder / LIST, _listing(both))
        for number, name in enumerate([*changed, *removed]):
            if (folder / name).exists():
                move(folder / name, aside / f"old{number}")
            if name in changed:
                move(aside / f"new{number}", folder / name)
        write_atomically(folder / LIST, _listing(new))
    except BaseException:
        for source, target in reversed(moves):
            with contextlib.suppress(OSError):
                if not source.exists():
                    os.replace(target, source)
        with contextlib.suppress(OSError):
            write_atomically(folder / LIST, _listing(old)) if old else (folder / LIST).unlink()
        shutil.rmtree(aside, ignore_errors=True)
        _prune([*_folders(folder, [*changed]), *made])
        raise
    shutil.rmtree(aside, ignore_errors=True)
    _prune(_folders(folder, removed))


def _folders(folder: Path, names: list[str]) -> list[Path]:
    """The folders that hold these files, the deepest first."""
    inner = {parent for name in names for parent in PurePosixPath(name).parents[:-1]}
    return [folder / path for path in sorted(inner, reverse=True)]


def _prune(folders: list[Path]) -> None:
    for path in folders:
        with contextlib.suppress(OSError):
            path.rmdir()
