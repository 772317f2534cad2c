"""Bad input as data: a code, a cause and a place."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Place:
    """A stretch of a file. Lines and columns count from 1, and the end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int

    def to(self, last: Place) -> Place:
        return Place(self.file, self.line, self.column, last.end_line, last.end_column)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def start_of(file: str) -> Place:
    return Place(file, 1, 1, 1, 1)


@dataclass(frozen=True, slots=True)
class Problem:
    """An error or a warning. `also` holds the other places involved, each with its part in it.

    `settings` are the option values from outside the files that lead to it, each as `NAME=VALUE`.
    """

    code: str
    message: str
    place: Place | None = None
    hint: str = ""
    also: tuple[tuple[Place, str], ...] = ()
    settings: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        found: dict[str, object] = {"code": self.code, "message": self.message, **_where(self.place)}
        if self.hint:
            found["hint"] = self.hint
        if self.also:
            found["also"] = [{"message": note, **_where(place)} for place, note in self.also]
        if self.settings:
            found["settings"] = list(self.settings)
        return found

    def __str__(self) -> str:
        where = f"{self.place}:{self.place.column}: " if self.place else ""
        parts = [f"{where}{self.message}" + (f" ({self.hint})" if self.hint else "")]
        parts += (f"{place}:{place.column}: {note}" for place, note in self.also)
        parts += (f"setting {setting} leads to it" for setting in self.settings)
        return "; ".join(parts)


def _where(place: Place | None) -> dict[str, object]:
    if place is None:
        return {"file": None, "line": None, "column": None}
    return {"file": place.file, "line": place.line, "column": place.column}


class RulesError(Exception):
    """Input that rulespec cannot use. `problems` lists everything found wrong with it."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = tuple(dict.fromkeys(problems))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def error(
    code: str,
    message: str,
    place: Place | None = None,
    hint: str = "",
    also: Iterable[tuple[Place, str]] = (),
) -> RulesError:
    return RulesError(Problem(code, message, place, hint, tuple(also)))


def unexpected(failure: Exception) -> list[Problem]:
    """What to say of any exception but a `RulesError`."""
    match failure:
        case MemoryError():
            return [
                Problem("out-of-memory", "there is not enough memory for this", hint="try a smaller game")
            ]
        case OSError():
            about = f"{failure.filename}: " if failure.filename else ""
            return [Problem("system-error", f"the system refused: {about}{failure.strerror or failure}")]
    cause = " ".join(f"{type(failure).__name__}: {failure}".split())[:200]
    hint = "this is a flaw in rulespec, not in your rules; set RULESPEC_DEBUG=1 to see where it is"
    return [Problem("internal-error", f"rulespec could not go on ({cause})", hint=hint)]


def closest(word: str, known: Iterable[str]) -> str:
    """The known word that is most like this one, or nothing if none is close."""
    import difflib

    folded = {name.casefold(): name for name in known}
    if word.casefold() in folded:
        return folded[word.casefold()]
    # Comparing takes time in the square of a word's length, and a file may hold very many names.
    near = list(itertools.islice((name for name in folded if abs(len(name) - len(word)) < 8), 1000))
    close = difflib.get_close_matches(word.casefold(), near, n=1, cutoff=0.7) if len(word) < 60 else []
    return folded[close[0]] if close else ""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint that names the closest known word, or nothing if none is close."""
    found = closest(word, known)
    return f"did you mean `{found}`?" if found else ""


def a_kind(keyword: str) -> str:
    """A declaration's keyword with its article."""
    special = {
        "dice": "a set of dice",
        "state": "part of the state",
        "possible": "a `possible` claim",
        "progress": "a `progress` hint",
        "forbid": "a `forbid` line",
        "must": "a `must` line",
    }
    return special.get(keyword) or f"{'an' if keyword[0] in 'aeiou' else 'a'} {keyword}"
