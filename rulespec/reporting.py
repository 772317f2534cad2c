"""What every part uses to report: progress while it works, and then counts and JSON."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

Progress = Callable[[str], None]


def silent(text: str) -> None:
    """Shows no progress."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclasses.dataclass(frozen=True)
class Record:
    """Its fields are those of its JSON, so renaming one breaks users' programs."""

    def to_json(self) -> dict[str, Any]:
        return {field.name: _plain(getattr(self, field.name)) for field in dataclasses.fields(self)}


def _plain(value: object) -> object:
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return value.to_json() if isinstance(value, Record) else value
