"""What one table or def gives for each of its arguments, and how often."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, cast

from rulespec import limits
from rulespec.errors import a_kind, did_you_mean, error
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.program import Program, Symbol
from rulespec.ir.types import Value
from rulespec.markov.space.draw_classes import order_matters, roll_count, rolls
from rulespec.runtime.loop import opening
from rulespec.runtime.pygen import Translator

MOST_ROWS = 2_000_000
_WORTH_POOLING = 1_000


class Row(NamedTuple):
    """One argument list. `cases` are those of the table's own that apply, `otherwise` among them."""

    args: tuple[Value, ...]
    ways: int
    value: Value | c.Fault
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Distribution:
    """A row has `ways` chances in `out_of`. `reads` are the variables of `state` that the table may use."""

    function: c.Function
    rows: tuple[Row, ...]
    out_of: int
    state: c.State
    reads: tuple[c.Variable, ...]

    def ways_by_value(self) -> dict[Value, int]:
        """In order of value. Rows that fault are left out."""
        ways: Counter[Value] = Counter()
        for row in self.rows:
            if not isinstance(row.value, c.Fault):
                ways[row.value] += row.ways
        return dict(sorted(ways.items()))

    def faults(self) -> list[Row]:
        return [row for row in self.rows if isinstance(row.value, c.Fault)]

    def mean(self) -> Fraction | None:
        """None unless every row gives a number or a truth value."""
        type_ = self.function.body.type
        if self.faults() or not self.rows or not isinstance(type_, types.Scalar) or type_.kind == "enum":
            return None
        return Fraction(sum(cast(int, row.value) * row.ways for row in self.rows), self.out_of)


def distribution(
    rules: Program, name: str, state: c.State | None = None, most_rows: int = MOST_ROWS, pooled: bool = False
) -> Distribution:
    """Each roll counts as often as its dice make it, and each value of any other parameter once.

    `state` is by default where examples start: after setup, with each draw at its first value.
    If `pooled`, one row may stand for all the orders of a roll.
    Raises `RulesError` if there is no such table, or if its arguments are endless or too many.
    """
    place = _symbol(rules, name).name_place
    function = cast(c.Function, rules.meaning(name))
    count, unordered = 1, set()
    for parameter in function.parameters:
        if (size := types.size(parameter.type)) is None:
            message = f"`{parameter.name}` of `{name}` has no upper end, so its values cannot be counted"
            raise error("endless-type", message, place)
        dice = rules.dice_of(parameter.type)
        if pooled and dice and size > _WORTH_POOLING and not order_matters(parameter, [function.body]):
            size = roll_count(dice, in_order=False)
            unordered.add(parameter)
        count *= size
    if count > most_rows:
        raise limits.past(f"the number of ways to call `{name}`", most_rows, place)

    effects = traversal.effects(function)
    reads = tuple(v for v in rules.game.variables if v in effects.reads or v in effects.old_reads)
    if state is None:
        state = opening(rules.game).state
        if reads and isinstance(fault := opening(rules.game).after, c.Fault):
            message = f"the table reads the state after setup, but setup goes wrong: {fault}"
            raise error("bad-constant", message, fault.site.place)
    weighted = [
        list(_weighted(p.type, rules.dice_of(p.type), p not in unordered)) for p in function.parameters
    ]
    rows = tuple(_rows(function, weighted, state))
    return Distribution(function, rows, sum(row.ways for row in rows), state, reads)


def _symbol(rules: Program, name: str) -> Symbol:
    if not (symbol := rules.symbols.get(name)):
        tables = ", ".join(f"`{table}`" for table in rules.names("table"))
        known = rules.names("table", "def")
        hint = did_you_mean(name, known) or (f"its tables are {tables}" if tables else "it has no tables")
        raise error("unknown-name", f"there is no table `{name}` in {rules.title}", hint=hint)
    if symbol.kind not in ("table", "def", "result"):
        raise error(
            "wrong-kind", f"`{name}` is {a_kind(symbol.kind)}, not a table or a def", symbol.name_place
        )
    return symbol


def _weighted(type_: types.Type, dice: c.Dice | None, in_order: bool) -> Iterator[tuple[Value, int]]:
    if dice and not in_order:
        yield from rolls(dice, in_order=False)
        return
    faces = Counter(dice.faces if dice else ())
    for value in types.values(type_):
        yield value, math.prod(faces[face] for face in cast(tuple[int, ...], value)) if dice else 1


def _rows(function: c.Function, weighted: list[list[tuple[Value, int]]], state: c.State) -> Iterator[Row]:
    translator = Translator()
    call = translator.expression(function.body, function.parameters)
    own = [node.label for node in traversal.walk(function.body, calls=False) if isinstance(node, c.Mark)]
    names = {label: label.partition(".")[2] for label in own}
    for pairs in itertools.product(*weighted):
        args = tuple([value for value, _ in pairs])
        translator.marks.clear()
        value: Value | c.Fault
        try:
            value = call(state, state, *args)
        except c.Fault as fault:
            value = fault.with_traceback(None)
        cases = tuple([name for label, name in names.items() if label in translator.marks])
        yield Row(args, math.prod([ways for _, ways in pairs]), value, cases)
