"""A content-addressed cache on disk."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
from pathlib import Path

from rulespec.output.single import write_atomically
from rulespec.version import VERSION

_DIGEST = 32


def cache_folder() -> Path:
    if chosen := os.environ.get("RULESPEC_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("rulespec")


@functools.cache
def code_stamp(*packages: str) -> str:
    """Changes with the version, and with any edit to these packages of rulespec."""
    home = Path(__file__).parent
    digest = hashlib.sha256(VERSION.encode())
    for package in packages:
        if not (paths := sorted((home / package).rglob("*.py"))):
            raise FileNotFoundError(f"rulespec has no package {package}, so its cache could go stale")
        digest.update(b"".join(path.read_bytes() for path in paths))
    return digest.hexdigest()


class Cache:
    """A shelf of the cache: bytes by key, a file each, so that several runs can share it.

    Each file starts with a digest of its key and content. One that is damaged, missing or
    cannot be written is simply a miss.
    """

    def __init__(self, shelf: str, enabled: bool = True) -> None:
        self.folder = cache_folder() / shelf if enabled else None

    def get(self, key: str) -> bytes | None:
        if self.folder is None:
            return None
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        data = stored[_DIGEST:]
        return data if stored[:_DIGEST] == _seal(key, data) else None

    def put(self, key: str, data: bytes) -> None:
        if self.folder is not None:
            with contextlib.suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                write_atomically(self._path(key), _seal(key, data) + data)

    def _path(self, key: str) -> Path:
        assert self.folder
        return self.folder / hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()


def _seal(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode(errors="backslashreplace") + b"\0" + data).digest()
