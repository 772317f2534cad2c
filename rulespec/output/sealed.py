"""Writes exported files, and never over one that is not an untouched export.

Each export carries a digest of itself, so it can be known again with no record kept anywhere else.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from rulespec.errors import error, start_of
from rulespec.output.single import saving, write_atomically

_WORDS = "Exported by rulespec, seal "
_DIGITS = 16

# A format puts this in a comment near its head, and `sealed` fills it in.
BLANK_SEAL = _WORDS + "0" * _DIGITS

_SEAL = re.compile(f"{_WORDS}[0-9a-f]{{{_DIGITS}}}")
_HEAD_BYTES = 1_000


def sealed(text: str) -> str:
    blank = _SEAL.sub(BLANK_SEAL, text, count=1)
    digest = hashlib.sha256(blank.encode()).hexdigest()[:_DIGITS]
    return blank.replace(BLANK_SEAL, _WORDS + digest, 1)


def is_export(path: Path) -> bool:
    """Line ends do not count, as git may change them. Raises `OSError`."""
    with path.open("rb") as file:
        if _WORDS.encode() not in file.read(_HEAD_BYTES):
            return False
    try:
        text = path.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        return False
    return bool(_SEAL.search(text)) and sealed(text) == text


def make_sure_free(paths: Iterable[Path]) -> None:
    """Raises `RulesError` if writing to any of these would lose something."""
    for path in paths:
        with saving(path, hint="give `-o` the name of another file, or leave it out to print the export"):
            if any(parent.exists() and not parent.is_dir() for parent in path.parents):
                raise OSError("a file is in the way of its folder")
            if path.exists() and not path.is_file():
                raise OSError("it is a folder" if path.is_dir() else "it is not an ordinary file")
            if path.exists() and path.stat().st_size and not is_export(path):
                message = f"{path} was not written by `rulespec export`, or has been edited since"
                raise error("not-ours", message, start_of(str(path)), "move it, or choose another `-o`")


def write_files(texts: Mapping[Path, str]) -> None:
    """Each text must be sealed. Nothing is written if any file is in the way."""
    make_sure_free(texts)
    for path, text in texts.items():
        with saving(path, hint="choose another `-o`"):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, text.encode())
