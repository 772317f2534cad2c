"""What the prover is asked and what it answers. These pass between processes, so they are plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rulespec.ir.core import State
from rulespec.ir.types import Value
from rulespec.link.stack import Stack
from rulespec.lower.game import Free
from rulespec.syntax import tree as t

# Stands in place of an action's name for what each state evaluates: the finish, results and guards.
EACH_STATE = "each state"


@dataclass(frozen=True)
class Goal:
    """Something to prove of all reachable states.

    - `builtin`: the safety check `name`.
    - `always`: `condition` is true, as for an invariant.
    - `never`: `condition` is false or faults, so that a `possible` is not.
    - `idle`, `unused`: the action, or the case of a table, called `name` never applies.
    - `helper`: an inferred invariant. Its `name` is its text, and `shape` that text less its bound.
    """

    kind: Literal["builtin", "always", "never", "idle", "unused", "helper"]
    name: str
    condition: t.Expr | None = field(default=None, compare=False)
    shape: str = field(default="", compare=False)


@dataclass(frozen=True, eq=False)
class Subject:
    """The game to reason about. With `start`, play begins there instead of at setup."""

    stack: Stack
    settings: Mapping[str, object]
    free: Free | None = None
    start: State | None = None
    cache: bool = False
    cases: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Effort:
    """`work` is the most that Z3 may spend on one question, in units that are the same on any machine.

    `slicing` is whether to take obligations apart: None does so only where they are large.
    """

    work: int = 30_000_000
    infer: bool = True
    slicing: bool | None = None


@dataclass(frozen=True)
class Lessons:
    """What failed helpers have taught: the helpers themselves, and states that no helper could rule out."""

    refuted: frozenset[Goal] = frozenset()
    beyond: tuple[State, ...] = ()


@dataclass(frozen=True)
class Obligation:
    """That the action `stage` keeps the goal, given the `assumed` goals of the state before it."""

    goal: Goal
    stage: str
    assumed: tuple[Goal, ...]
    effort: Effort
    lessons: Lessons = Lessons()


@dataclass(frozen=True)
class CTI:
    """A counterexample to induction: a step that breaks a goal, from a state that may be unreachable.

    `cells` are those that matter to it. It is `stubborn` if no known helper rules the state out.
    """

    stage: str
    before: State
    after: State
    args: tuple[Value, ...]
    draws: tuple[tuple[str, str], ...]
    cells: tuple[int, ...]
    stubborn: bool = False


@dataclass(frozen=True)
class Answer:
    """A proof lists the goals that it `uses`. With neither those nor a `cti`, it was too hard."""

    uses: tuple[Goal, ...] | None = None
    cti: CTI | None = None
    cached: bool = False
    toil: int = 0


@dataclass(frozen=True)
class Reach:
    """Asks for at most `steps` steps that break a goal, from `start` or else from before setup."""

    goal: Goal
    start: State | None
    steps: int
    work: int


@dataclass(frozen=True)
class Planned:
    action: str
    args: tuple[Value, ...]
    draws: tuple[Value, ...]
