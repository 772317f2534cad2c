"""Turns a Lark parse of one line into syntax tree nodes."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import lark

from rulespec import limits
from rulespec.errors import Place, error
from rulespec.syntax import tree as t
from rulespec.syntax.scanner import Token

_OPERATORS = {
    "extendable",
    "valued",
    "column_kind",
    "assign_operator",
    "comparator",
    "sum_operator",
    "product_operator",
}
_KEYWORD_OPTIONALS = {"variant", "reword", "rule", "case", "do", "fold"}


def build(parsed: lark.Tree[lark.Token]) -> Any:
    return _build(parsed, 0)[0]


def _build(parsed: lark.Tree[lark.Token], depth: int) -> tuple[Any, Place]:
    """The node and all that it spans, brackets included."""
    if depth == limits.SHALLOW:
        limits.make_room()
    elif depth > limits.NESTING:
        hint = "each bracket and operator is a level; give parts of it names with `def`, or use `sum`"
        raise limits.past("the nesting of this expression", limits.NESTING, _first_place(parsed), hint)
    parts: list[Any] = []
    places: list[Place] = []
    for child in parsed.children:
        if isinstance(child, lark.Tree):
            part, place = _build(child, depth + 1)
            parts.append(part)
            places.append(place)
        elif child is None:
            parts.append(None)
        else:
            places.append(child.value.place)
            if child.type in ("NAME", "NUMBER", "TEXT") or parsed.data in _OPERATORS:
                parts.append(child.value)
    place = places[0].to(places[-1])
    if parsed.data in _OPERATORS:
        return parts[0].text, place
    # Lark pads a missing `[...]` with one None for each symbol in it, keywords too.
    if parsed.data in _KEYWORD_OPTIONALS and None in parts:
        parts.remove(None)
    return _BUILDERS[parsed.data](place, *parts), place


def _first_place(parsed: Any) -> Place:
    while isinstance(parsed, lark.Tree):
        parsed = parsed.children[0]
    place: Place = parsed.value.place
    return place


def _unquoted(token: Token) -> str:
    return re.sub(r'\\(["“”\\])', r"\1", token.text[1:-1])


def _label(token: Token) -> t.Text:
    """A quoted text as it stands; the parser finds its insertions."""
    return t.Text(token.place, (_unquoted(token),))


def _word(place: Place, word: str) -> t.Name:
    return t.Name(replace(place, end_line=place.line, end_column=place.column + len(word)), word)


def _extend(place: Place, kind: str, name: t.Name) -> t.Extend | t.ExtendTable:
    return t.ExtendTable(place, name) if kind == "table" else t.Extend(place, kind, name)


def _private(place: Place, declaration: t.Line) -> t.Line:
    if not isinstance(declaration, t.MayBePrivate):
        message = "only a def, table, step, type, dice or state can be private"
        raise error("bad-private", message, _word(place, "private").place, "take this word out")
    return replace(declaration, place=place, private=True)


def _some_of(place: Place, word: t.Name, member: t.Expr) -> t.SomeOf:
    if word.text != "some":
        hint = "a set is written `some of T`; dice are declared as `dice name = 3 of 1..6`"
        raise error("syntax", f"`{word.text} of` has no meaning here", word.place, hint)
    return t.SomeOf(place, member)


def _tuple(place: Place, *items: object) -> tuple[object, ...]:
    return items


_BUILDERS: dict[str, Callable[..., object]] = {
    "game": lambda p, title: t.Header(p, _unquoted(title), None, ()),
    "variant": lambda p, title, base, stacked: t.Header(p, _unquoted(title), base, stacked or ()),
    "section": lambda p, title: t.Section(p, _unquoted(title)),
    "part": lambda p, title, whole: t.Header(p, _unquoted(title), whole, (), is_part=True),
    "include": t.Include,
    "private": _private,
    "replace": t.Replace,
    "set": t.Set,
    "remove": t.Remove,
    "reword": t.Reword,
    "extend": _extend,
    "extend_setup": lambda p: t.Extend(p, "setup", t.Name(p, "setup")),
    "extend_def": lambda p, kind, name, parameters, value: t.ExtendDef(
        p, kind, name, parameters or (), value
    ),
    "disable": t.Disable,
    "decides": t.Decides,
    "with_line": t.With,
    "option": t.Option,
    "require": t.Require,
    "type_declaration": t.TypeDeclaration,
    "dice": t.Dice,
    "state": lambda p, name, indexes, type_, *start: t.State(p, name, indexes or (), type_, start[0]),
    "definition": lambda p, name, parameters, value: t.Def(p, name, parameters or (), value),
    "table": lambda p, name, parameters: t.Table(p, name, parameters or ()),
    "step": lambda p, name, parameters: t.StepDeclaration(p, name, parameters or ()),
    "setup": lambda p: t.Setup(p, _word(p, "setup")),
    "rule": lambda p, name, overrides: t.Rule(p, name, overrides or ()),
    "move": lambda p, name, parameters, by: t.Move(p, name, parameters or (), by),
    "finish": lambda p, condition: t.Finish(p, _word(p, "finish"), condition),
    "result": lambda p, name, parameters, value: t.Result(p, name, parameters or (), value),
    "invariant": lambda p, name, condition: t.Claim(p, name, "invariant", condition),
    "possible": lambda p, name, condition: t.Claim(p, name, "possible", condition),
    "forbid_moves": lambda p, name, condition: t.Restriction(p, name, "forbid", condition),
    "must": lambda p, name, condition: t.Restriction(p, name, "must", condition),
    "note": t.Note,
    **dict.fromkeys(("note_when", "note_claim", "where", "weight", "until", "atom"), lambda p, inner: inner),
    "progress": t.Progress,
    "strategy": t.Strategy,
    "preference": t.Preference,
    "example": t.Example,
    "picture": lambda p, name, title: t.Picture(p, name, title and _label(title)),
    "scoresheet": lambda p, name, title, *rest: t.Scoresheet(p, name, title and _label(title), *rest),
    "column": lambda p, kind, name, label, per: t.Column(p, kind, name, label and _label(label), per),
    "per": lambda p, token: t.Constant(p, int(token.text)),
    "names": _tuple,
    "indexes": _tuple,
    "parameters": _tuple,
    "binders": _tuple,
    "draws": _tuple,
    "parameter": t.Parameter,
    "open_range": lambda p, low: t.Range(p, low, None),
    "range": t.Range,
    "enum": lambda p, *values: t.Enum(p, values),
    "case": lambda p, name, overrides, condition, value: t.Case(p, name, overrides or (), condition, value),
    "otherwise": lambda p, value: t.Case(p, _word(p, "otherwise"), (), None, value),
    "replace_case": t.ReplaceCase,
    "remove_case": t.RemoveCase,
    "remove_otherwise": lambda p: t.RemoveCase(p, t.Name(p, "otherwise")),
    "when": t.When,
    "let": t.Let,
    "var": t.Var,
    "while_line": t.While,
    "tell": lambda p, token: t.Tell(p, _label(token)),
    "some_of": _some_of,
    "if_line": t.Branch,
    "elif_line": t.Branch,
    "else_line": lambda p: t.Branch(p, None),
    "for_line": t.For,
    "roll": t.Roll,
    "pick": t.Pick,
    "shuffle": t.Shuffle,
    "draw": lambda p, shape, *attributes: t.DrawShape(p, shape, attributes),
    "attribute": t.Attribute,
    "text": lambda p, token: _label(token),
    "run": lambda p, name, *args: t.Run(p, name, args),
    "assignment": t.Assign,
    "measure": t.Measure,
    "given": t.Given,
    "do": lambda p, action, draws: t.Do(p, action, draws or ()),
    "forbid": t.Forbid,
    "expect": t.Expect,
    "action": lambda p, name, *args: t.Call(p, name, args),
    "named_draw": t.Attribute,
    "conditional": t.Conditional,
    "implies": lambda p, *operands: t.Logic(p, "implies", operands),
    "disjunction": lambda p, *operands: t.Logic(p, "or", operands),
    "conjunction": lambda p, *operands: t.Logic(p, "and", operands),
    "not_": lambda p, operand: t.Unary(p, "not", operand),
    "negative": lambda p, operand: t.Unary(p, "-", operand),
    "comparison": lambda p, *parts: t.Comparison(p, parts[1::2], parts[::2]),
    "member": t.Member,
    "not_member": lambda p, item, domain: t.Unary(p, "not", t.Member(p, item, domain)),
    "arithmetic": lambda p, left, operator, right: t.Arithmetic(p, operator, left, right),
    "number": lambda p, token: t.Constant(p, int(token.text)),
    "true": lambda p: t.Constant(p, True),
    "false": lambda p: t.Constant(p, False),
    "list_of": lambda p, *items: t.ListOf(p, items),
    "index": lambda p, base, *indexes: t.Index(p, base, indexes),
    "call": lambda p, name, *args: t.Call(p, name, args),
    "fold": t.Fold,
    "binder": t.Binder,
    "name": lambda p, token: t.Name(p, token.text),
}
