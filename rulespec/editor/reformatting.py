"""Formats a file on disk, and keeps its encoding and line ends."""

from __future__ import annotations

import contextlib
import difflib

from rulespec.decoding import read_text, tidy
from rulespec.editor.formatting import formatted
from rulespec.errors import error, start_of
from rulespec.link.files import library, locate
from rulespec.output.single import rewrite

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")


def format_file(file: str, write: bool) -> str | None:
    """What formatting changes in the file, or None if nothing."""
    path = locate(file)
    if write and file in library() and path == library()[file]:
        hint = "give the path of a file of your own"
        raise error("unwritable-file", f"`{file}` is the library's", start_of(file), hint)
    text = read_text(path)
    laid_out = formatted(text, str(path))
    before = path.read_bytes()
    if (after := _saved_like(before, text, laid_out)) == before:
        return None
    if write:
        rewrite(path, after)
    rows = difflib.unified_diff(text.split("\n"), laid_out.split("\n"), file, file, lineterm="")
    return "".join(f"{row}\n" for row in rows)


def _saved_like(before: bytes, text: str, laid_out: str) -> bytes:
    """`laid_out` in the encoding and line ends of `before`, which was read as `text`.

    The author's editor goes on reading the file, and letters read in the wrong code page keep their bytes.
    """
    for encoding in _ENCODINGS:
        with contextlib.suppress(UnicodeError):
            written = before.decode(encoding)
            if tidy(written) == text:
                mark = "\ufeff" * written.startswith("\ufeff")
                end = "\r\n" if 2 * written.count("\r\n") > written.count("\n") else "\n"
                return (mark + laid_out.replace("\n", end)).encode(encoding)
    return laid_out.encode()
