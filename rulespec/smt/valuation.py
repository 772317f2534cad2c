"""Model evaluation: works out terms from the values that the solver found for the unknowns."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from rulespec.ir import core as c
from rulespec.ir import intervals, types
from rulespec.smt.symbolic import Cells, Evaluation, Search, Symbolic
from rulespec.smt.terms import Term, TooLarge

_MOST_TRIED = 50_000


class Valuation:
    """An unknown that has no value takes the one nearest to zero. These values are hints, never proof."""

    def __init__(self, evaluation: Evaluation, values: Mapping[Term, int]) -> None:
        self.evaluation = evaluation
        self.values = values
        self._known: dict[Term, int] = {}

    def of(self, value: Symbolic) -> Any:
        return tuple(map(self.of, value)) if isinstance(value, tuple) else self._value(value)

    def state(self, game: c.Game, cells: Cells) -> c.State:
        return tuple(self._value(term) for variable in game.variables for term in cells[variable].cells)

    def lemmas(self) -> list[Term]:
        """True statements about the `exists` terms that the solver gave the wrong value."""
        terms, found = self.evaluation.terms, []
        for term, value in self.values.items():
            if term.kind == "exists":
                search: Search = term.data
                if value:
                    found += [] if self._value(search.witness) else [terms.implies(term, search.witness)]
                elif args := self._example(search):
                    found.append(terms.implies(search.instance(args), term))
        return found

    def _example(self, search: Search) -> tuple[Symbolic, ...] | None:
        unknowns = list(dict.fromkeys(_unknowns(search.chosen)))
        spans = [range(term.low or 0, (term.high or 0) + 1) for term in unknowns]
        values = dict(self.values)
        for tried, choice in enumerate(itertools.product(*spans)):
            if tried == _MOST_TRIED:
                raise TooLarge
            values.update(zip(unknowns, choice, strict=True))
            trial = Valuation(self.evaluation, values)
            if trial._value(search.witness):
                found: tuple[types.Value, ...] = trial.of(search.chosen)
                return tuple(map(self.evaluation.constant, found, search.domains))
        return None

    def _value(self, term: Term) -> int:
        if (found := self._known.get(term)) is None:
            found = self._known[term] = self._work_out(term)
        return found

    def _work_out(self, term: Term) -> int:
        value, args = self._value, term.args
        match term.kind:
            case "truth" | "number":
                return term.data  # type: ignore[no-any-return]
            case "unknown" | "exists":
                if term in self.values:
                    return self.values[term]
                if term.kind == "exists":
                    return self._example(term.data) is not None
                nearest = max(term.low or 0, 0)
                return False if term.is_truth else nearest if term.high is None else min(nearest, term.high)
            case "not":
                return not value(args[0])
            case "and":
                return all(map(value, args))
            case "same":
                return value(args[0]) == value(args[1])
            case "ite":
                return value(args[1] if value(args[0]) else args[2])
            case "select":
                return value(args[1 + min(max(value(args[0]) - term.data, 0), len(args) - 2)])
            case "sum":
                return int(
                    term.data[0] + sum(k * value(part) for k, part in zip(term.data[1], args, strict=True))
                )
        return intervals.APPLY[term.kind](value(args[0]), value(args[1]))


def _unknowns(value: Symbolic) -> list[Term]:
    if isinstance(value, Term) and value.kind == "unknown":
        return [value]
    return [term for part in (value if isinstance(value, tuple) else value.args) for term in _unknowns(part)]
