"""The lowered game that every back end reads.

Names are resolved, options fixed and sugar gone. Every fault is an explicit `Check` or `Fail`, so
indexes are in range and divisors are not zero wherever they are used. Parts are evaluated in the
order of their fields, unless a node says otherwise. Each expression's `type` bounds its value.
Nodes are compared by identity.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, cast

from rulespec.errors import Place
from rulespec.ir import types
from rulespec.ir.intervals import Operator
from rulespec.ir.types import ListType, Scalar, Type, Value

FaultKind = Literal["in_range", "tables_complete", "tables_agree"]
FAULT_KINDS: tuple[FaultKind, ...] = ("in_range", "tables_complete", "tables_agree")

# One value for each cell of the game, in the order of `Game.variables`.
State = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Site:
    """Where a fault can happen. `text` has a `{}` for each detail, which is shown as its type."""

    kind: FaultKind
    place: Place
    owner: str
    text: str
    detail_types: tuple[Type, ...] = ()

    def message(self, details: Sequence[Value]) -> str:
        return self.text.format(*map(types.show, details, self.detail_types))


class Fault(Exception):
    """A breach of `in_range`, `tables_complete` or `tables_agree`."""

    def __init__(self, site: Site, details: tuple[Value, ...]) -> None:
        super().__init__(site, details)
        self.site = site
        self.details = details

    def __str__(self) -> str:
        return self.site.message(self.details)


@dataclass(frozen=True, eq=False)
class Variable:
    """A run of cells from `offset` on, the last index running fastest. A stored roll adds an index."""

    name: str
    indexes: tuple[Scalar, ...]
    type: Scalar
    offset: int
    start: tuple[int, ...]

    @cached_property
    def spans(self) -> tuple[range, ...]:
        """The values of each index. A truth value counts as 0 or 1."""
        return tuple(range(cast(int, index.low), cast(int, index.high) + 1) for index in self.indexes)

    @property
    def cells(self) -> range:
        return range(self.offset, self.offset + len(self.start))

    def cell(self, indexes: Sequence[int]) -> int:
        position = 0
        for index, span in zip(indexes, self.spans, strict=True):
            position = position * len(span) + index - span.start
        return self.offset + position

    def positions(self) -> Iterator[tuple[int, ...]]:
        """The indexes of each cell."""
        return itertools.product(*self.spans)

    def cell_names(self) -> Iterator[str]:
        return (indexed_name(self.name, indexes, self.indexes) for indexes in self.positions())


@dataclass(frozen=True)
class Stored:
    """A `state` as it was declared, and the cells that hold it."""

    variable: Variable
    indexes: tuple[Type, ...]
    type: Type

    def contents(self, state: State) -> Iterator[tuple[tuple[Value, ...], Value]]:
        """Each value with its indexes. A roll is several indexes of the variable, or several of its cells."""
        dice = self.type.length if isinstance(self.type, ListType) else 0
        for indexes in itertools.product(*map(types.values, self.indexes)):
            flat = cast(list[int], [n for i in indexes for n in (i if isinstance(i, tuple) else (i,))])
            cell = self.variable.cell([*flat, 1] if dice else flat)
            yield indexes, state[cell : cell + dice] if dice else state[cell]


def indexed_name(name: str, args: Sequence[Value], arg_types: Sequence[Type]) -> str:
    return f"{name}[{', '.join(map(types.show, args, arg_types))}]" if args else name


# Expressions


@dataclass(frozen=True, eq=False)
class Const:
    value: Value
    type: Type


@dataclass(frozen=True, eq=False)
class Local:
    name: str
    type: Type


@dataclass(frozen=True, eq=False)
class Read:
    """A cell. With `old`, as it was before the action."""

    variable: Variable
    indexes: tuple[Expr, ...]
    old: bool
    type: Type


@dataclass(frozen=True, eq=False)
class Op:
    """Only `==` and `!=` take truth values, and none takes lists."""

    operator: Operator
    left: Expr
    right: Expr
    type: Type


@dataclass(frozen=True, eq=False)
class Not:
    operand: Expr
    type: Type


@dataclass(frozen=True, eq=False)
class Junction:
    """Stops at the first operand that equals `stops_at`: False for `and`, True for `or`."""

    stops_at: bool
    operands: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True, eq=False)
class Choice:
    """Evaluates one branch only."""

    condition: Expr
    then: Expr
    otherwise: Expr
    type: Type


@dataclass(frozen=True, eq=False)
class Let:
    bindings: tuple[tuple[Local, Expr], ...]
    body: Expr
    type: Type


@dataclass(frozen=True, eq=False)
class ListOf:
    items: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True, eq=False)
class Item:
    """`index` counts from 1."""

    items: Expr
    index: Expr
    type: Type


@dataclass(frozen=True, eq=False)
class Fold:
    """Nested loops, each over a list, which skip the turns where `where` is false.

    `all` and `any` stop early. `min` and `max` of nothing fault at `empty`.
    """

    kind: Literal["all", "any", "sum", "min", "max"]
    binders: tuple[tuple[Local, Expr], ...]
    where: Expr
    body: Expr
    empty: Site | None
    type: Type


@dataclass(frozen=True, eq=False)
class Call:
    function: Function
    args: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True, eq=False)
class Can:
    """Whether any of these guards holds for some arguments. All are tried, in order."""

    guards: tuple[Function, ...]
    type: Type


@dataclass(frozen=True, eq=False)
class Check:
    """The value, if it is one of `allowed`. If not, a fault whose details are `details`, then the value."""

    value: Expr
    allowed: Scalar
    site: Site
    details: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True, eq=False)
class Fail:
    """A fault. Details, here and in `Check`, only serve the message and cannot fault."""

    site: Site
    details: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True, eq=False)
class Mark:
    """Just `value`. It notes that the case `label`, such as `worth.bunko`, applies."""

    label: str
    value: Expr
    type: Type


@dataclass(frozen=True, eq=False)
class After:
    """The `value` in the state that `procedure` would leave, or `otherwise` if either would fault.

    The procedure draws nothing, and starts from the present state or, with `old`, from the one before the
    action. Inside both, `old` is that starting state. Nothing is changed, and it never faults itself.
    """

    args: tuple[Expr, ...]
    procedure: Procedure
    value: Function
    otherwise: int
    old: bool
    type: Type


Expr = (
    Const | Local | Read | Op | Not | Junction | Choice | Let | ListOf | Item | Fold | Call | Can | Check
    | Fail | Mark | After
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Function:
    """A def, table, result, guard or `by`. Callers keep its arguments within their types.

    `layer` counts the `extend def` lines that it includes.
    """

    name: str
    parameters: tuple[Local, ...]
    body: Expr
    layer: int = 0

    def arguments(self) -> Iterator[tuple[Value, ...]]:
        """Every argument list, the last parameter running fastest."""
        return itertools.product(*(types.values(parameter.type) for parameter in self.parameters))


# Statements


@dataclass(frozen=True, eq=False)
class Store:
    """Each index is a `Const` or a `Local`."""

    variable: Variable
    indexes: tuple[Expr, ...]
    value: Expr
    place: Place
    owner: str


@dataclass(frozen=True, eq=False)
class Bind:
    local: Local
    value: Expr


@dataclass(frozen=True, eq=False)
class Slot:
    """A `var`, or one item of it. It belongs to one procedure, and no expression reads it: `Get` does."""

    name: str
    type: Scalar


@dataclass(frozen=True, eq=False)
class Put:
    slot: Slot
    value: Expr
    place: Place


@dataclass(frozen=True, eq=False)
class Get:
    """It always follows some `Put` to its slot."""

    local: Local
    slot: Slot


@dataclass(frozen=True, eq=False)
class If:
    condition: Expr
    then: Block
    otherwise: Block


@dataclass(frozen=True, eq=False)
class For:
    """`items` is a list, evaluated once. Once `going` is false the body does nothing, so it may stop."""

    local: Local
    items: Expr
    body: Block
    going: Slot | None = None


@dataclass(frozen=True, eq=False)
class Dice:
    name: str
    count: int
    faces: tuple[int, ...]
    type: ListType


@dataclass(frozen=True, eq=False)
class Roll:
    local: Local
    dice: Dice


@dataclass(frozen=True, eq=False)
class Pick:
    """Evaluates `where` for each value, in order, and faults at `empty` if none fits.

    The `weight` of a value that fits is above zero, and cannot fault. With none, all are equally likely.
    """

    local: Local
    values: tuple[Value, ...]
    where: Expr
    empty: Site
    weight: Expr | None = None


@dataclass(frozen=True, eq=False)
class Shuffle:
    """Draws an order of `values` into `local`, a list. Stores follow."""

    local: Local
    values: tuple[int, ...]
    variable: Variable


@dataclass(frozen=True, eq=False)
class Run:
    procedure: Procedure
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Shape:
    """A `draw` line; it stands only in pictures. A quoted attribute is a tuple of words and insertions."""

    name: str
    attributes: tuple[tuple[str, Expr | tuple[str | Expr, ...]], ...]
    place: Place


@dataclass(frozen=True, eq=False)
class Tell:
    """Words and insertions, for whoever narrates a step. It is no part of play, so it has no `parts`."""

    words: tuple[str | Expr, ...]
    place: Place


# A number stands for the colour at that place in this list; 0 is no colour.
COLOURS = ("red", "green", "yellow", "blue", "purple", "orange", "teal", "pink", "grey", "black", "white")

Draw = Roll | Pick | Shuffle
Statement = Store | Bind | Put | Get | If | For | Roll | Pick | Shuffle | Run | Shape | Tell
Block = tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Procedure:
    name: str
    parameters: tuple[Local, ...]
    body: Block


# The game


@dataclass(frozen=True, eq=False)
class Action:
    """A rule, a move or setup. Only a move has `by`. `overridden_by` follows chains.

    `guard` says all that it takes to be legal. `unforced` is that less every `must`, if the game has one.
    Under strategies each move has a `rank`, with its guard's parameters, and only the lowest are made.
    """

    name: str
    guard: Function
    procedure: Procedure
    by: Function | None
    overridden_by: tuple[str, ...]
    place: Place
    unforced: Function | None = None
    rank: Function | None = None

    @property
    def allowed(self) -> Function:
        """What `can` asks. Some move is legal whenever some move is allowed."""
        return self.unforced or self.guard

    @property
    def deciding(self) -> tuple[Function, ...]:
        """All that says whether it is taken, and by whom."""
        return tuple(filter(None, (self.guard, self.by, self.rank)))

    @property
    def parameters(self) -> tuple[Local, ...]:
        return self.procedure.parameters


@dataclass(frozen=True, eq=False)
class Claim:
    """A note is an invariant that a later variant is free to break."""

    name: str
    kind: Literal["invariant", "possible"]
    condition: Expr
    place: Place
    is_note: bool = False


@dataclass(frozen=True, eq=False)
class Game:
    """`cases` has the place of each case that play might use, by its mark."""

    title: str
    options: Mapping[str, Const]
    variables: tuple[Variable, ...]
    setup: Action
    rules: tuple[Action, ...]
    moves: tuple[Action, ...]
    finish: Expr
    results: tuple[Function, ...]
    claims: tuple[Claim, ...]
    cases: Mapping[str, Place]

    @cached_property
    def start(self) -> State:
        """The state before setup."""
        return tuple(value for variable in self.variables for value in variable.start)

    @cached_property
    def cell_names(self) -> tuple[str, ...]:
        return tuple(name for variable in self.variables for name in variable.cell_names())

    @cached_property
    def cell_types(self) -> tuple[Scalar, ...]:
        return tuple(variable.type for variable in self.variables for _ in variable.start)

    @cached_property
    def actions(self) -> Mapping[str, Action]:
        """The rules, then the moves, by name."""
        return {action.name: action for action in self.rules + self.moves}

    @cached_property
    def notes(self) -> Mapping[str, Claim]:
        return {claim.name: claim for claim in self.claims if claim.is_note}

    @cached_property
    def outcomes(self) -> tuple[tuple[str, Function, tuple[Value, ...]], ...]:
        """Each result for each of its arguments, under a name such as `winner[1]`."""
        return tuple(
            (indexed_name(result.name, args, [p.type for p in result.parameters]), result, args)
            for result in self.results
            for args in result.arguments()
        )
