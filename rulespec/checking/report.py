"""What `check` found."""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from rulespec.deadline import ADVICE
from rulespec.errors import Place, Problem
from rulespec.ir.builtins import CHECKS
from rulespec.ir.program import Program

Kind = Literal["builtin", "invariant", "possible", "note", "example"]
Verdict = Literal["holds", "fails", "open", "tested", "changed"]
_HOLDS = {
    "induction": "proved",
    "exhaustive": "proved",
    "ranking": "proved",
    "witness": "shown",
    "example": "passes",
}
_WORST_FIRST = ("fails", "open", "changed", "tested", "holds")
# The warnings about lines that play never reaches.
IDLE = ("never-applies", "premise-never-true", "never-true")


@dataclass(frozen=True)
class Finding:
    """The verdict on one check.

    `words` is the claim in prose, `message` says why it does not simply hold, and `story` tells the
    trace. `helpers` are the invariants that its proof used, by name or, if inferred, written out.
    `argument` says why a game can always end, if that was proved by ranking.
    `picture` is the game's own drawing of a position in which it hangs.
    `changed_by` is the title of the rules that the author builds on, if an example is not true there either.
    `options` are those of `vary` under which it does not hold.
    """

    name: str
    kind: Kind
    verdict: Verdict
    method: str
    words: str = ""
    place: Place | None = None
    message: str = ""
    trace: Mapping[str, Any] | None = None
    story: tuple[str, ...] = ()
    helpers: tuple[str, ...] = ()
    until_play_stops: bool = False
    options: Mapping[str, object] | None = None
    all_options: tuple[Mapping[str, object], ...] = ()
    argument: str = ""
    picture: tuple[str, ...] = ()
    changed_by: str = ""

    @property
    def label(self) -> str:
        """The verdict in the word that people see. Only a proof over all reachable states is `proved`."""
        return _HOLDS.get(self.method, "tested") if self.verdict == "holds" else self.verdict

    def to_json(self) -> dict[str, object]:
        found: dict[str, object] = {
            "name": self.name,
            "kind": self.kind,
            "verdict": self.verdict,
            "method": self.method,
        }
        optional = {
            "message": self.message,
            "trace": self.trace,
            "picture": list(self.picture),
            "helpers": list(self.helpers),
            "argument": self.argument,
            "until_play_stops": self.until_play_stops,
            "options": self.options,
            "all_options": list(self.all_options),
        }
        return found | {key: value for key, value in optional.items() if value}


OnFinding = Callable[[Finding], None]


@dataclass(frozen=True)
class Report:
    """The findings of one `check`. `report["name"]` is one of them."""

    game: str
    options: Mapping[str, object]
    checks: tuple[Finding, ...]
    warnings: tuple[Problem, ...] = ()
    varied: Mapping[str, list[object]] = field(default_factory=dict)
    seconds: float = 0.0

    def __getitem__(self, name: str) -> Finding:
        return {finding.name: finding for finding in self.checks}[name]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.checks)

    @property
    def exit_code(self) -> int:
        """1 if a check fails, or else 3 if one is open, or else 0."""
        verdicts = {finding.verdict for finding in self.checks}
        return 1 if "fails" in verdicts else 3 if "open" in verdicts else 0

    def to_json(self) -> dict[str, object]:
        return {
            "game": self.game,
            "options": dict(self.options),
            **({"varied": dict(self.varied)} if self.varied else {}),
            "seconds": round(self.seconds, 3),
            "checks": [finding.to_json() for finding in self.checks],
            "warnings": [warning.to_json() for warning in self.warnings],
        }


def check_names(rules: Program) -> list[str]:
    """The checks of a game, in the order of its report."""
    return [*CHECKS, *(claim.name for claim in rules.game.claims), *rules.names("example")]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: _WORST_FIRST.index(finding.verdict))


def summary(findings: Iterable[Finding]) -> str:
    counts = collections.Counter(finding.verdict for finding in findings)
    words = {
        "fails": "fails" if counts["fails"] == 1 else "fail",
        "open": "open",
        "holds": "holds" if counts["holds"] == 1 else "hold",
        "tested": "only tested",
        "changed": "changed",
    }
    return ", ".join(f"{count} {words[verdict]}" for verdict in words if (count := counts[verdict]))  # type: ignore[index]


def blank(rules: Program, name: str) -> Finding:
    """A check of which nothing is known yet."""
    if name in CHECKS:
        return Finding(name, "builtin", "open", "testing", CHECKS[name])
    symbol = rules.symbols[name]
    return Finding(
        name, cast(Kind, symbol.kind), "open", "testing", " ".join(rules.prose(name)), symbol.place
    )


def not_loaded(game: str) -> Report:
    """For a file that there was no time to load. Of its checks, only the built-in ones are known."""
    checks = (
        Finding(name, "builtin", "open", "testing", words, message=ADVICE) for name, words in CHECKS.items()
    )
    why = Problem("out-of-time", f"time ran out while {game} was loading", hint="allow more with `--timeout`")
    return Report(game, {}, tuple(checks), (why,))
