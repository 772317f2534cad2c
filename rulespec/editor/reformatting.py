"""Formats a file on disk, and keeps its encoding and line ends."""

from __future__ import annotations

import contextlib
import difflib

from rulespec.decoding import decode, read_text, tidy
from rulespec.editor.formatting import formatted
from rulespec.errors import RulesError, error, start_of
from rulespec.link.files import library, locate
from rulespec.output.single import rewrite

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")


def format_file(file: str, write: bool) -> str | None:
    """What formatting changes in the file, or None if nothing."""
    path = locate(file)
    if write and file in library() and path == library()[file]:
        hint = "give the path of a file of your own"
        raise error("unwritable-file", f"`{file}` is the library's", start_of(file), hint)
    text, before = read_text(path), path.read_bytes()
    written, encoding = _as_written(before, text)
    laid_out = formatted(written, str(path))
    if (after := _encoded(laid_out, written, encoding)) == before:
        return None
    if write:
        rewrite(path, after)
    name = file.replace("\n", "?")
    rows = difflib.unified_diff(text.split("\n"), tidy(laid_out).split("\n"), name, name, lineterm="")
    return "".join(f"{row}\n" for row in rows)


def encoded_like(text: str, data: bytes) -> bytes:
    """New text for a file that holds `data`, in its encoding and line ends. UTF-8 takes what that cannot."""
    written, encoding = "", "utf-8"
    with contextlib.suppress(RulesError):
        written, encoding = _as_written(data, decode(data, ""))
    try:
        encoded = _encoded(text, written, encoding)
        if decode(encoded, "") == tidy(text):
            return encoded
    except (UnicodeError, RulesError):
        pass
    return _encoded(text.encode(errors="replace").decode(), written, "utf-8")


def _encoded(text: str, written: str, encoding: str) -> bytes:
    mark = "\ufeff" * written.startswith("\ufeff")
    end = "\r\n" if 2 * written.count("\r\n") > written.count("\n") else "\n"
    return (mark + text.replace("\n", end)).encode(encoding)


def _as_written(data: bytes, text: str) -> tuple[str, str]:
    """The untidied text of `data`, which was read as `text`, and its encoding.

    The author's editor goes on reading the file, and letters read in the wrong code page keep their bytes.
    """
    for encoding in _ENCODINGS:
        with contextlib.suppress(UnicodeError):
            if tidy(written := data.decode(encoding)) == text:
                return written, encoding
    return text, "utf-8"
