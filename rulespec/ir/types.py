"""Values and their types. A type also carries bounds, which lowering narrows for each expression."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, cast

from rulespec.language import named, say

# A truth value is a bool, an enum value is its position from 0, and a list is a tuple.
Value: TypeAlias = "int | tuple[Value, ...]"


@dataclass(frozen=True)
class Scalar:
    """A number, truth value, enum or set. A bound of None is no bound; `only` lists values with gaps.

    A set is a number with a bit for each value of its `member` type, the first value in the lowest.
    """

    kind: Literal["number", "bool", "enum", "set"]
    low: int | None
    high: int | None
    names: tuple[str, ...] = ()
    only: tuple[int, ...] | None = None
    title: str = field(default="", compare=False)
    member: Scalar | None = None


@dataclass(frozen=True)
class ListType:
    """The type of a roll knows the name of its `dice`, whatever `title` it is given."""

    item: Type
    length: int
    title: str = field(default="", compare=False)
    dice: str = field(default="", compare=False)


Type = Scalar | ListType

BOOL = Scalar("bool", 0, 1)
NUMBER = Scalar("number", None, None)


def number(low: int | None, high: int | None) -> Scalar:
    return Scalar("number", low, high)


def enum(names: Sequence[str], title: str = "") -> Scalar:
    return Scalar("enum", 0, len(names) - 1, tuple(names), title=title)


def some_of(member: Scalar) -> Scalar:
    return Scalar("set", 0, 2 ** cast(int, size(member)) - 1, member=member)


def member_of(type_: Type) -> Scalar | None:
    """The type of what a set holds, if this is a type of sets."""
    return type_.member if isinstance(type_, Scalar) else None


def members(value: Value, member: Scalar) -> tuple[Value, ...]:
    return tuple(each for bit, each in enumerate(values(member)) if cast(int, value) >> bit & 1)


def as_set(items: Collection[Value], member: Scalar) -> int:
    return sum(1 << bit for bit, each in enumerate(values(member)) if each in items)


def narrowed(type_: Scalar, low: int | None, high: int | None) -> Scalar:
    return Scalar(type_.kind, low, high, type_.names, None, type_.title if type_.names else "", type_.member)


def of_values(like: Scalar, values: Sequence[int]) -> Scalar:
    """The type that holds just these values."""
    distinct = tuple(sorted({int(value) for value in values}))
    whole = narrowed(like, distinct[0], distinct[-1])
    return whole if len(distinct) == size(whole) else replace(whole, only=distinct)


def alike(a: Type, b: Type) -> bool:
    """Whether the type checker takes these for one type."""
    if isinstance(a, ListType):
        return isinstance(b, ListType) and a.length == b.length and alike(a.item, b.item)
    return isinstance(b, Scalar) and (a.kind, a.names, a.member) == (b.kind, b.names, b.member)


def hull(a: Type, b: Type) -> Type:
    """A type that holds the values of two alike types."""
    if a == b:
        return a
    if isinstance(a, ListType):
        return ListType(hull(a.item, cast(ListType, b).item), a.length)
    b = cast(Scalar, b)
    low = None if a.low is None or b.low is None else min(a.low, b.low)
    high = None if a.high is None or b.high is None else max(a.high, b.high)
    return narrowed(a, low, high)


def within(inner: Type, outer: Type) -> bool:
    """Whether every value of `inner` is one of `outer`."""
    if isinstance(inner, ListType):
        return within(inner.item, cast(ListType, outer).item)
    outer = cast(Scalar, outer)
    if outer.only is not None:
        count = size(inner)
        few = count is not None and count <= len(outer.only)
        return few and (inner.only is outer.only or set(values(inner)) <= set(outer.only))
    above = outer.low is None or (inner.low is not None and inner.low >= outer.low)
    return above and (outer.high is None or (inner.high is not None and inner.high <= outer.high))


def contains(type_: Type, value: Value) -> bool:
    if isinstance(type_, ListType):
        fits = isinstance(value, tuple) and len(value) == type_.length
        return fits and all(contains(type_.item, item) for item in cast(tuple[Value, ...], value))
    if isinstance(value, tuple) or (type_.only is not None and value not in type_.only):
        return False
    return (type_.low is None or value >= type_.low) and (type_.high is None or value <= type_.high)


def size(type_: Type) -> int | None:
    """How many values a type has, or None if there is no end to them."""
    if isinstance(type_, ListType):
        each = size(type_.item)
        return None if each is None else int(each**type_.length)
    if type_.only is not None:
        return len(type_.only)
    return None if type_.low is None or type_.high is None else max(0, type_.high - type_.low + 1)


def values(type_: Type) -> tuple[Value, ...]:
    """The values of a finite type, in order."""
    if isinstance(type_, ListType):
        return tuple(itertools.product(values(type_.item), repeat=type_.length))
    assert type_.low is not None and type_.high is not None
    found = type_.only or range(type_.low, type_.high + 1)
    return tuple(map(bool, found) if type_.kind == "bool" else found)


def first(type_: Type) -> Value:
    if isinstance(type_, ListType):
        return (first(type_.item),) * type_.length
    low = next(bound for bound in (type_.low, type_.high, 0) if bound is not None)
    return bool(low) if type_.kind == "bool" else low


def show(value: Value, type_: Type) -> str:
    """A value as an author writes it."""
    if isinstance(value, tuple):
        return "[" + ", ".join(show(item, cast(ListType, type_).item) for item in value) + "]"
    type_ = cast(Scalar, type_)
    if type_.member:
        return show(members(value, type_.member), ListType(type_.member, 0))
    if type_.kind == "bool":
        return "true" if value else "false"
    return type_.names[value] if type_.names else str(value)


def spoken(value: Value, type_: Type) -> str:
    """A value as it reads in a sentence."""
    if isinstance(value, tuple):
        return ", ".join(spoken(item, cast(ListType, type_).item) for item in value)
    if member := member_of(type_):
        return spoken(members(value, member), ListType(member, 0)) or say("none")
    return named(show(value, type_).replace("_", " ")) if cast(Scalar, type_).names else show(value, type_)


def written(type_: Type) -> str:
    """A type with its ends, as an author writes it."""
    if isinstance(type_, ListType):
        return type_.title or f"{type_.length} of {written(type_.item)}"
    if type_.member:
        return f"some of {written(type_.member)}"
    if type_.only is not None:
        return show(values(type_), ListType(type_, len(type_.only)))
    if type_.kind != "number":
        return "bool" if type_.kind == "bool" else " | ".join(type_.names)
    return f"{'' if type_.low is None else type_.low}..{'' if type_.high is None else type_.high}"


def described(type_: Type) -> str:
    """What the type checker calls a type."""
    if isinstance(type_, ListType):
        return f"a list of {type_.length}, each {described(type_.item)}"
    if type_.member:
        return f"a set, `{written(type_)}`"
    if type_.kind == "enum":
        article = "an" if type_.title[:1].lower() in "aeio" else "a"
        return f"{article} {type_.title}" if type_.title else f"one of {written(type_)}"
    return "a number" if type_.kind == "number" else "true or false"


def to_json(value: Value, type_: Type) -> object:
    if isinstance(value, tuple):
        return [to_json(item, cast(ListType, type_).item) for item in value]
    type_ = cast(Scalar, type_)
    if type_.member:
        return [to_json(each, type_.member) for each in members(value, type_.member)]
    return bool(value) if type_.kind == "bool" else type_.names[value] if type_.names else value


def from_json(data: object, type_: Type) -> Value | None:
    """The value that `to_json` wrote, or None if `data` is no value of this type."""
    value: Value
    if isinstance(type_, ListType):
        if not isinstance(data, list | tuple):
            return None
        items = [from_json(item, type_.item) for item in data]
        if None in items:
            return None
        value = tuple(cast(list[Value], items))
    elif type_.member:
        if not isinstance(data, list | tuple | set | frozenset):
            return None
        items = [from_json(item, type_.member) for item in data]
        if None in items:
            return None
        value = as_set(cast(list[Value], items), type_.member)
    elif type_.kind == "enum":
        if data not in type_.names:
            return None
        value = type_.names.index(data)
    elif type(data) is (bool if type_.kind == "bool" else int):
        value = data
    else:
        return None
    return value if contains(type_, value) else None
