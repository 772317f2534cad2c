"""The one folder that the workbench may read and write, and the files in it."""

from __future__ import annotations

import hashlib
import itertools
import os
import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rulespec import limits
from rulespec.decoding import decode
from rulespec.editor.analysis import Analysis, Buffers
from rulespec.editor.reformatting import encoded_like
from rulespec.errors import RulesError, error, start_of
from rulespec.link.files import LIBRARY, library
from rulespec.lower.rules import Rules
from rulespec.output.single import create, rewrite

_DEEPEST, _MOST_FILES = 2, 300
_PASSED_OVER = ("node_modules", "site-packages", "__pycache__")
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def require_inside(root: Path, path: Path) -> None:
    """A link that leads out of the folder is outside it."""
    if not path.resolve().is_relative_to(root):
        hint = "copy it into the folder, or start `rulespec ui` on a folder that holds both"
        raise error("outside-folder", f"{path.name} is outside {root.name}", start_of(str(path)), hint)


@dataclass(frozen=True)
class _Confined(Buffers):
    root: Path

    def written(self, path: Path) -> str:
        if not path.resolve().is_relative_to(LIBRARY):
            require_inside(self.root, path)
        return super().written(path)


@dataclass(frozen=True)
class Draft:
    """A rules file with the text that the page has for it, saved or not."""

    root: Path
    path: Path
    text: str

    @property
    def buffers(self) -> Buffers:
        return _Confined({self.path.resolve(): self.text}, self.root)

    def analysis(self) -> Analysis:
        return Analysis(self.path, self.buffers)

    def rules(self) -> Rules:
        """Raises `RulesError`."""
        if isinstance(loaded := self.analysis().loaded, Rules):
            return loaded
        raise RulesError(*loaded)


class Folder:
    """Names are relative, with `/`. A stamp is a digest of a file's bytes, or empty with no file."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._saving = threading.Lock()

    def path(self, name: str, suffixes: tuple[str, ...] = (".rules",)) -> Path:
        path = self.root / name
        if "\0" in name or not name.lower().endswith(suffixes):
            raise error("usage", f"the name of such a file ends in {' or '.join(suffixes)}")
        require_inside(self.root, path)
        if path.exists() and not path.is_file():
            raise error("unreadable-file", f"{name} is not an ordinary file", start_of(str(path)))
        return path

    def draft(self, name: str, text: str) -> Draft:
        return Draft(self.root, self.path(name), text)

    def names(self, suffixes: tuple[str, ...] = (".rules",)) -> list[str]:
        found = (path for path in self._walk(self.root, 0) if path.name.lower().endswith(suffixes))
        inside = (path for path in found if path.is_file() and path.resolve().is_relative_to(self.root))
        return [path.relative_to(self.root).as_posix() for path in itertools.islice(inside, _MOST_FILES)]

    def _walk(self, folder: Path, depth: int) -> Iterator[Path]:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            return
        shown = [entry for entry in entries if not entry.name.startswith(".") and entry.name.isprintable()]
        yield from (Path(entry.path) for entry in shown)
        for entry in shown if depth < _DEEPEST else ():
            if entry.is_dir(follow_symlinks=False) and entry.name not in _PASSED_OVER:
                yield from self._walk(Path(entry.path), depth + 1)

    def read(self, name: str) -> tuple[str, str]:
        """The text and its stamp."""
        path = self.path(name)
        if (data := _bytes(path)) is None:
            raise error("unknown-file", f"there is no {name} in {self.root.name}")
        return decode(data, str(path)), _stamp(data)

    def stamp(self, name: str) -> str:
        return _stamp(_bytes(self.path(name)))

    def surroundings(self, name: str) -> str:
        """It changes when any file does that this one may build on, or be translated by."""
        own = self.path(name)
        beside = (path for path in self._walk(own.parent, _DEEPEST) if path.suffix in (".rules", ".po"))
        facts = [(p.name, p.stat().st_mtime_ns, p.stat().st_size) for p in beside if p != own and p.is_file()]
        return _stamp(ascii(facts).encode())

    def save(self, name: str, text: str, stamp: str) -> str | None:
        """The new stamp; or None, with nothing written, if the file on disk no longer has this one."""
        path = self.path(name)
        with self._saving:
            before = _bytes(path)
            if _stamp(before) != stamp:
                return None
            if len(data := encoded_like(text, before or b"")) > limits.FILE_BYTES:
                raise limits.past("the number of bytes in this file", limits.FILE_BYTES, start_of(str(path)))
            create(path, data) if before is None else rewrite(path, data)
        return _stamp(data)

    def add(self, words: str, suffix: str, data: bytes, beside: str = "") -> str:
        """A new file, under a name like `words` that nothing here or in the library has."""
        letters = re.sub(r"\W+", "_", unicodedata.normalize("NFC", words.lower().replace("'", "")))
        stem = letters[:50].strip("_")
        stem = stem if stem.isidentifier() else f"our_{stem}".strip("_")
        home = self.path(beside).parent if beside else self.root
        stems = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        paths = (home / f"{each}{suffix}" for each in stems if each not in library())
        create(path := next(each for each in paths if not os.path.lexists(each)), data)
        return path.relative_to(self.root).as_posix()


def _bytes(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as failure:
        message = f"cannot read {path.name}: {failure.strerror}"
        raise error("unreadable-file", message, start_of(str(path))) from None
    if len(data) > limits.FILE_BYTES:
        raise limits.past("the number of bytes in this file", limits.FILE_BYTES, start_of(str(path)))
    return data


def _stamp(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()[:32]
