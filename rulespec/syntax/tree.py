"""The syntax tree. Places and prose are left out of equality, so equal nodes mean the same."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar, cast, dataclass_transform

from rulespec.errors import Place

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(cls: type[T]) -> type[T]:
    """A frozen dataclass that leaves all it can to `Node`, for making methods slows every start."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(frozen=True, eq=False, repr=False)(cls)


@functools.cache
def _meaningful(cls: type) -> tuple[str, ...]:
    return tuple(found.name for found in fields(cls) if found.compare)


@_node
class Node:
    place: Place = field(compare=False)

    def _parts(self) -> tuple[object, ...]:
        return tuple([getattr(self, name) for name in _meaningful(cast(type, type(self)))])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and type(self) is type(other) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash(self._parts())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._parts()))})"


# Expressions


@_node
class Name(Node):
    text: str


@_node
class Constant(Node):
    value: int | bool

    def _parts(self) -> tuple[object, ...]:
        # To Python, `True` and `1` are equal.
        return self.value, isinstance(self.value, bool)


@_node
class ListOf(Node):
    items: tuple[Expr, ...]


@_node
class Index(Node):
    base: Expr
    indexes: tuple[Expr, ...]


@_node
class Call(Node):
    name: Name
    args: tuple[Expr, ...]


@_node
class Unary(Node):
    operator: Literal["not", "-"]
    operand: Expr


@_node
class Arithmetic(Node):
    operator: str
    left: Expr
    right: Expr


@_node
class Logic(Node):
    """`and` and `or` have two or more operands, `implies` exactly two."""

    operator: Literal["and", "or", "implies"]
    operands: tuple[Expr, ...]


@_node
class Comparison(Node):
    operators: tuple[str, ...]
    operands: tuple[Expr, ...]


@_node
class Member(Node):
    item: Expr
    domain: Expr


@_node
class Conditional(Node):
    then: Expr
    condition: Expr
    otherwise: Expr


@_node
class Binder(Node):
    name: Name
    domain: Expr


@_node
class Fold(Node):
    name: Name
    body: Expr
    binders: tuple[Binder, ...]
    where: Expr | None


@_node
class Range(Node):
    low: Expr
    high: Expr | None


@_node
class Enum(Node):
    values: tuple[Name, ...]


@_node
class SomeOf(Node):
    member: Expr


@_node
class LetIn(Node):
    """The `let` lines above an indented value, and the value."""

    lets: tuple[Let, ...]
    value: Expr


# Types and domains are written like expressions; the model tells them apart.
Expr = (
    Name | Constant | ListOf | Index | Call | Unary | Arithmetic | Logic | Comparison | Member
    | Conditional | Fold | Range | Enum | SomeOf | LetIn
)  # fmt: skip


# Prose


@_node
class Text(Node):
    """A paragraph or a label: plain words and `{e}` insertions. `source` is how it was written."""

    parts: tuple[str | Expr, ...]
    source: str = field(default="", compare=False)


@_node
class Line(Node):
    """A declaration, case or statement, with the paragraphs that stand right above it."""

    prose: tuple[Text, ...] = field(default=(), compare=False, kw_only=True)


@_node
class Remark(Line):
    """Prose that stands alone."""


# Statements


@_node
class When(Line):
    condition: Expr


@_node
class Assign(Line):
    target: Name | Index
    operator: str
    value: Expr


@_node
class Let(Line):
    name: Name
    value: Expr


@_node
class Var(Line):
    name: Name
    type: Expr
    value: Expr


@_node
class While(Line):
    condition: Expr
    most: Expr
    body: tuple[Statement, ...] = ()


@_node
class Tell(Line):
    text: Text


@_node
class Branch(Line):
    """An `if` or `elif`, or with no condition an `else`."""

    condition: Expr | None
    body: tuple[Statement, ...] = ()


@_node
class If(Line):
    branches: tuple[Branch, ...]


@_node
class For(Line):
    binders: tuple[Binder, ...]
    body: tuple[Statement, ...] = ()


@_node
class Roll(Line):
    name: Name
    dice: Name


@_node
class Pick(Line):
    name: Name
    type: Expr
    where: Expr | None
    weight: Expr | None


@_node
class Shuffle(Line):
    type: Expr
    into: Name


@_node
class Run(Line):
    name: Name
    args: tuple[Expr, ...]


@_node
class Attribute(Node):
    name: Name
    value: Expr | Text


@_node
class DrawShape(Line):
    shape: Name
    attributes: tuple[Attribute, ...]


Statement = (
    When | Assign | Let | Var | If | For | While | Roll | Pick | Shuffle | Run | DrawShape | Tell | Remark
)


# Lines of tables and examples


@_node
class Case(Line):
    """A case of a table. `otherwise` is the case of that name, and has no condition."""

    name: Name
    overrides: tuple[Name, ...]
    condition: Expr | None
    value: Expr


@_node
class ReplaceCase(Line):
    case: Case


@_node
class RemoveCase(Line):
    name: Name


TableLine = Case | ReplaceCase | RemoveCase | Remark


@_node
class Set(Line):
    name: Name
    value: Expr


@_node
class Given(Line):
    assign: Assign


@_node
class Do(Line):
    action: Call
    draws: tuple[Attribute, ...]


@_node
class Forbid(Line):
    action: Call


@_node
class Expect(Line):
    condition: Expr


ExampleLine = Set | Given | Do | Forbid | Expect | Remark


# Declarations


@_node
class Parameter(Node):
    name: Name
    type: Expr


@_node
class Named(Line):
    """A declaration with a name. `setup` and `finish` go by those two words."""

    name: Name
    private: bool = field(default=False, kw_only=True)


@_node
class Option(Named):
    type: Expr
    default: Expr


@_node
class TypeDeclaration(Named):
    type: Expr


@_node
class Dice(Named):
    count: Expr
    faces: Expr


@_node
class State(Named):
    indexes: tuple[Expr, ...]
    type: Expr
    start: Expr | None


@_node
class Def(Named):
    parameters: tuple[Parameter, ...]
    value: Expr


@_node
class Result(Named):
    parameters: tuple[Parameter, ...]
    value: Expr


@_node
class Table(Named):
    parameters: tuple[Parameter, ...]
    body: tuple[TableLine, ...] = ()


@_node
class StepDeclaration(Named):
    parameters: tuple[Parameter, ...]
    body: tuple[Statement, ...] = ()


@_node
class Setup(Named):
    body: tuple[Statement, ...] = ()


@_node
class Rule(Named):
    overrides: tuple[Name, ...]
    body: tuple[Statement, ...] = ()


@_node
class Move(Named):
    parameters: tuple[Parameter, ...]
    by: Expr
    body: tuple[Statement, ...] = ()


@_node
class Finish(Named):
    condition: Expr


@_node
class Claim(Named):
    kind: Literal["invariant", "possible"]
    condition: Expr


@_node
class Restriction(Named):
    kind: Literal["forbid", "must"]
    condition: Expr


@_node
class Note(Named):
    """Its prose stands alone. It is shown only `when` that is true, and states `condition`."""

    when: Expr | None
    condition: Expr | None


@_node
class Measure(Line):
    """A line of a `progress` hint."""

    value: Expr


@_node
class Progress(Named):
    body: tuple[Measure | Remark, ...] = ()


@_node
class Preference(Line):
    """A line of a strategy."""

    move: Call
    condition: Expr | None


@_node
class Strategy(Named):
    body: tuple[Preference | Remark, ...] = ()


@_node
class Example(Named):
    body: tuple[ExampleLine, ...] = ()


@_node
class Picture(Named):
    title: Text | None
    body: tuple[Statement, ...] = ()


@_node
class Column(Line):
    """An `enter`, `show`, `rank` or `ignore` line."""

    kind: str
    name: Name
    label: Text | None
    per: Constant | None


SheetLine = Column | Given | Run | Expect | Remark


@_node
class Scoresheet(Named):
    title: Text | None
    actions: tuple[Name, ...]
    until: Name | None
    body: tuple[SheetLine, ...] = ()


@_node
class Require(Line):
    condition: Expr


Declaration = (
    Option | TypeDeclaration | Dice | State | Def | Result | Table | StepDeclaration | Setup | Rule | Move
    | Finish | Claim | Restriction | Note | Progress | Strategy | Example | Picture | Scoresheet
)  # fmt: skip
# These help to play a game or to prove it, and are none of its rules.
Aid = Progress | Strategy | Scoresheet


MayBePrivate = Def | Table | StepDeclaration | TypeDeclaration | Dice | State
EXTENDABLE = ("table", "step", "rule", "move", "picture", "scoresheet", "setup", "def", "result")


# The rest of a file


@_node
class Header(Line):
    """The `game`, `variant` or `part` line. A game has no base, and that of a part is what includes it."""

    title: str
    base: Name | None
    stacked: tuple[Name, ...]
    is_part: bool = False


@_node
class Include(Line):
    name: Name


@_node
class Decides(Line):
    topic: Name


@_node
class With(Line):
    """Lines that apply only together with other variants."""

    others: tuple[Name, ...]
    body: tuple[Item, ...] = ()


@_node
class Section(Line):
    title: str


@_node
class Replace(Line):
    declaration: Declaration


@_node
class Remove(Line):
    name: Name


@_node
class Reword(Line):
    name: Name
    case: Name | None


@_node
class Extend(Line):
    kind: str
    name: Name
    body: tuple[Statement | SheetLine, ...] = ()


@_node
class ExtendTable(Line):
    name: Name
    body: tuple[TableLine, ...] = ()


@_node
class ExtendDef(Line):
    kind: str
    name: Name
    parameters: tuple[Parameter, ...]
    value: Expr


@_node
class Disable(Line):
    name: Name


Extension = Extend | ExtendTable | ExtendDef | Disable
Change = Set | Replace | Remove | Reword | Extension
Item = Declaration | Require | Section | Remark | Change | Decides | With | Include


@dataclass(frozen=True)
class File:
    header: Header
    items: tuple[Item, ...]


def walk(node: Node) -> Iterator[Node]:
    """`node` and every node inside it, in the order written, prose aside."""
    pending: list[object] = [node]
    while pending:
        found = pending.pop()
        if isinstance(found, tuple):
            pending.extend(reversed(found))
        elif isinstance(found, Node):
            yield found
            pending.extend(reversed(found._parts()))


def names(node: Node) -> Iterator[Name]:
    return (found for found in walk(node) if isinstance(found, Name))


def keyword(node: Declaration) -> str:
    """The word that starts this declaration."""
    if isinstance(node, Claim | Restriction):
        return node.kind
    return type(node).__name__.removesuffix("Declaration").lower()


def enums(node: Node) -> Iterator[Enum]:
    """The enums written in a declaration or extension."""
    if isinstance(node, Def | Result | Table | ExtendDef):
        return (found for each in node.parameters for found in walk(each.type) if isinstance(found, Enum))
    if isinstance(node, Claim | Restriction | Note | Aid | Example | Finish | Require | ExtendTable):
        return iter(())
    return (found for found in walk(node) if isinstance(found, Enum))


def written_out(node: LetIn) -> Expr:
    """The value with each `let` put in for its name. It is for telling in words, where `old` would differ."""

    def put(part: Any, values: dict[str, Expr]) -> Any:
        if isinstance(part, tuple):
            return tuple(put(each, values) for each in part)
        if isinstance(part, Name) or not isinstance(part, Node):
            return values.get(part.text, part) if isinstance(part, Name) else part
        hidden = {binder.name.text for binder in getattr(part, "binders", ())}
        seen = {name: value for name, value in values.items() if name not in hidden}
        inner = (name for name in _meaningful(cast(type, type(part))) if name != "name")
        return replace(part, **{name: put(getattr(part, name), seen) for name in inner})

    values: dict[str, Expr] = {}
    for line in node.lets:
        values[line.name.text] = put(line.value, values)
    return cast(Expr, put(node.value, values))
