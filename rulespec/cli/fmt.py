"""`rulespec fmt`."""

from __future__ import annotations

import argparse
import contextlib
import difflib
import os
import stat
import sys
from pathlib import Path

from rulespec.cli import console
from rulespec.errors import Problem, RulesError, error, start_of

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="rules files, or folders of them")
    add("--check", action="store_true", help="write nothing, and exit 1 if a file would change")
    add("--diff", action="store_true", help="like --check, and show what would change")


def run(args: argparse.Namespace) -> int:
    from rulespec.cli.folders import files_in

    dry = args.check or args.diff
    # A folder here is meant even if the library has a game of its name.
    files = files_in([os.path.join(file, "") if os.path.isdir(file) else file for file in args.files])
    changed: dict[str, str] = {}
    unchanged: list[str] = []
    problems: list[Problem] = []
    for file in files:
        try:
            difference = _format(file, write=not dry)
        except RulesError as failure:
            problems += failure.problems
            continue
        if difference is None:
            unchanged.append(file)
        else:
            changed[file] = difference
    if args.json:
        found: dict[str, object] = {"changed": list(changed), "unchanged": unchanged}
        found |= {"diff": "".join(changed.values())} if args.diff else {}
        found |= {"errors": [problem.to_json() for problem in problems]} if problems else {}
        console.print_json(found)
    else:
        for file, difference in changed.items():
            print(f"{'Would format' if dry else 'Formatted'} {file}")
            sys.stdout.write(difference if args.diff else "")
        if unchanged:
            print(f"{len(unchanged)} {'file is' if len(unchanged) == 1 else 'files are'} already formatted.")
        if problems:
            console.refuse(problems, as_json=False)
    return 2 if problems else 1 if dry and changed else 0


def _format(file: str, write: bool) -> str | None:
    """What formatting changes in the file, or None if nothing."""
    from rulespec.decoding import read_text
    from rulespec.editor.formatting import formatted
    from rulespec.link.files import library, locate

    path = locate(file)
    if write and file in library() and path == library()[file]:
        hint = "give the path of a file of your own"
        raise error("unwritable-file", f"`{file}` is the library's", start_of(file), hint)
    text = read_text(path)
    laid_out = formatted(text, str(path))
    try:
        before = path.read_bytes()
        after = _saved_like(before, text, laid_out)
        if after == before:
            return None
        if write:
            _replace(path, after)
    except OSError as failure:
        message = f"cannot write {path}: {failure.strerror}"
        raise error("unwritable-file", message, start_of(str(path))) from None
    rows = difflib.unified_diff(text.split("\n"), laid_out.split("\n"), file, file, lineterm="")
    return "".join(f"{row}\n" for row in rows)


def _replace(path: Path, data: bytes) -> None:
    from rulespec.storage import write_atomically

    # Renaming over a file would get round its being read-only.
    if not os.access(path, os.W_OK) or not path.stat().st_mode & stat.S_IWUSR:
        raise PermissionError(0, "it is read-only")
    write_atomically(path, data)


def _saved_like(before: bytes, text: str, laid_out: str) -> bytes:
    """`laid_out` in the encoding and line ends of `before`, which was read as `text`.

    The author's editor goes on reading the file, and letters read in the wrong code page keep their bytes.
    """
    from rulespec.decoding import tidy

    for encoding in _ENCODINGS:
        with contextlib.suppress(UnicodeError):
            written = before.decode(encoding)
            if tidy(written) == text:
                mark = "\ufeff" * written.startswith("\ufeff")
                end = "\r\n" if 2 * written.count("\r\n") > written.count("\n") else "\n"
                return (mark + laid_out.replace("\n", end)).encode(encoding)
    return laid_out.encode()
