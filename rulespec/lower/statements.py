"""Lowers statements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never, cast

from rulespec import limits
from rulespec.errors import RulesError, error
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.ir.core import Stored
from rulespec.ir.traversal import known
from rulespec.ir.types import BOOL, NUMBER, ListType, Scalar
from rulespec.lower import domains, expressions, mutables, prose, sets, shapes
from rulespec.lower.scope import AlreadyReported, Mutable, Scope
from rulespec.syntax import tree as t


def block(nodes: Sequence[t.Statement], scope: Scope) -> tuple[c.Block, Scope]:
    """The statements, and the scope with the block's own locals in it."""
    lowered: list[c.Statement] = []
    budget = scope.names.budget
    for node in nodes:
        scope.reach(node.place)
        local = None
        budget.enter(node.place)
        try:
            with scope.names.reporting():
                local = _statement(node, mutables.current(_heads(node), scope, lowered), lowered)
        finally:
            budget.leave()
        if isinstance(node, t.Let | t.Var | t.Roll | t.Pick):
            if len(scope.locals) >= limits.LOCALS:
                raise limits.past("the number of locals", limits.LOCALS, node.name.place)
            budget.spend(len(scope.locals) // 100, node.place)
            scope = scope.bind(node.name.text, local)
    return tuple(lowered), scope


def _heads(node: t.Statement) -> Sequence[t.Node | None]:
    """What a statement evaluates before any block of its own runs."""
    if isinstance(node, t.If):
        return [branch.condition for branch in node.branches]
    return () if isinstance(node, t.For | t.While) else (node,)


def _statement(node: t.Statement, scope: Scope, out: list[c.Statement]) -> c.Expr | Mutable | None:
    """Add to `out`, and return the value of the local that the statement names, if any."""
    match node:
        case t.When():
            hint = "move it up to the head of its rule or move, or use `if`"
            raise error(
                "misplaced-when", "a `when` line stands only at the head of a rule or move", node.place, hint
            )
        case t.Let():
            bindings = build.Bindings()
            value = bindings.name(expressions.lower(node.value, scope), node.name.text)
            out += bindings.statements()
            return value
        case t.Var():
            return mutables.declared(node, scope, out)
        case t.While():
            out += mutables.loop(node, scope, lambda inner: block(node.body, inner)[0])
        case t.Tell():
            out += _tell(node, scope)
        case t.Roll():
            return _roll(node, scope, out)
        case t.Pick():
            return _pick(node, scope, out)
        case t.Assign():
            out += assign(node, scope)
        case t.If():
            domains.at_most(node.branches, limits.CHAIN, "the length of this `if`", "a table stays flat")
            out += _branches(node.branches, scope)
        case t.For():
            domains.at_most(node.binders, limits.LOOP_VARIABLES, "the number of variables in this loop")
            body = _loops(node, node.binders, scope)
            scope.names.budget.weigh(body[-1], node.place)
            out += body
        case t.Shuffle():
            out += _shuffle(node, scope)
        case t.Run():
            if not isinstance(scope.names.entry(node.name, scope).node, t.StepDeclaration):
                hint = "only a step can be called on a line by itself"
                raise expressions.wrong_kind(node.name, scope, "a step", hint)
            step = cast(c.Procedure, scope.names.meaning(node.name, scope))
            out.append(
                c.Run(step, tuple(expressions.arguments(node.name, node.args, step.parameters, scope)))
            )
        case t.DrawShape():
            scope.note("shape", node.place)
            out.append(shapes.shape(node, scope))
        case t.Remark():
            pass
        case _:
            assert_never(node)
    return None


def _loops(node: t.For, binders: Sequence[t.Binder], scope: Scope) -> c.Block:
    if not binders:
        return block(node.body, scope)[0]
    head: list[c.Statement] = []
    bindings, name = build.Bindings(), binders[0].name.text
    listed = domains.domain(binders[0].domain, mutables.current([binders[0].domain], scope, head))
    local, items, among = domains.going_through(
        name, bindings.name(listed) if types.member_of(listed.type) else listed
    )
    body = _loops(node, binders[1:], scope.bind(name, local).unless(build.length(items) == 0))
    return (
        *head,
        *bindings.statements(),
        c.For(local, items, body if among is build.TRUE else (c.If(among, body, ()),)),
    )


def _tell(node: t.Tell, scope: Scope) -> c.Block:
    """What it reads counts for nothing: it makes nothing live, and needs no effect to be allowed.

    One of the library's drops out under an author's rules that take away what it names.
    """
    aside, names = scope.apart().unless(True), scope.names
    known = len(names.problems)
    try:
        words = tuple(
            x if isinstance(x, str) else expressions.lower(x, aside) for x in prose.parts(node.text)
        )
    except (RulesError, AlreadyReported):
        if not names.stack.texts[node.place.file].in_library or all(f.in_library for f in names.stack.files):
            raise
        del names.problems[known:]
        return ()
    for part in words:
        if not isinstance(part, str):
            scope.names.budget.weigh(part, node.place)
    return () if scope.foreseeing else (c.Tell(words, node.place),)


def _branches(branches: Sequence[t.Branch], scope: Scope) -> c.Block:
    tested: list[tuple[c.Expr, c.Block]] = []
    for branch in branches:
        condition: c.Expr = build.TRUE
        if branch.condition:
            with scope.names.reporting():
                condition = expressions.typed(branch.condition, BOOL, scope)
        taken = scope.unless(known(condition) is False)
        if not taken.live:
            scope.notes.lines.discard(branch.place)
        taken.reach(branch.place)
        tested.append((condition, block(branch.body, taken)[0]))
        scope = scope.unless(known(condition) is True)
    rest: c.Block = ()
    for condition, body in reversed(tested):
        if isinstance(condition, c.Const):
            rest = body if condition.value else rest
        else:
            rest = (c.If(condition, body, rest),)
    return rest


def _drawn(name: str, local: c.Local, node: t.Node, scope: Scope) -> c.Local:
    scope.note("chance", node.place)
    if local.type not in (known_types := scope.notes.draws.setdefault(name, [])):
        known_types.append(local.type)
    return local


def _roll(node: t.Roll, scope: Scope, out: list[c.Statement]) -> c.Local:
    if not isinstance(scope.names.entry(node.dice, scope).node, t.Dice):
        raise expressions.wrong_kind(node.dice, scope, "a set of dice", "to draw from a type, use `pick`")
    dice = cast(c.Dice, scope.names.meaning(node.dice, scope))
    local = _drawn(node.name.text, c.Local(node.name.text, dice.type), node, scope)
    out.append(c.Roll(local, dice))
    return local


def _pick(node: t.Pick, scope: Scope, out: list[c.Statement]) -> c.Local:
    name = node.name.text
    type_ = domains.finite(domains.type_of(node.type, scope), node.type)
    local = _drawn(name, c.Local(name, type_), node, scope)
    empty = scope.site(node.place, f"no value fits `pick {name}`")
    where = expressions.typed(node.where, BOOL, scope.bind(name, local)) if node.where else build.TRUE
    weight = expressions.typed(node.weight, NUMBER, scope.bind(name, local)) if node.weight else None
    if weight and node.weight:
        site = scope.site(
            node.weight.place, f"the weight of `{name}` = {{}} would be {{}}, below zero", type_, NUMBER
        )
        weight = build.checked(weight, types.number(0, None), site, (local,))
        where = build.conjunction(where, build.op("<", build.whole(0), weight))
        empty = scope.site(node.place, f"no value fits `pick {name}` with a weight above zero")
    out.append(c.Pick(local, domains.values(type_, node.type, scope), where, empty, weight))
    return local


def _target(name: t.Name, scope: Scope) -> Stored:
    if state := expressions.stored(name, scope):
        scope.note("write", name.place)
        return state
    if name.text in scope.locals:
        if scope.locals[name.text] is None:
            raise AlreadyReported
        hint = "to change it, declare it with `var`; or give the new value a name with `let`"
        raise error("not-state", f"`{name.text}` is a local, and keeps its value", name.place, hint)
    scope.names.entry(name, scope, "declare it with `state`, or start this line with `let`")
    raise expressions.wrong_kind(name, scope, "state", "only state can change during play")


def _shuffle(node: t.Shuffle, scope: Scope) -> c.Block:
    type_ = domains.finite(domains.type_of(node.type, scope), node.type)
    state = _target(node.into, scope)
    variable = state.variable
    if isinstance(type_, ListType) or any(index.only for index in variable.indexes):
        raise error("wrong-type", "`shuffle` deals a range or an enum, not rolls", node.type.place)
    cards = cast(tuple[int, ...], domains.values(type_, node.type, scope))
    deck = _drawn(node.into.text, c.Local(node.into.text, ListType(type_, len(cards))), node, scope)
    expressions.fitted(c.Local("", type_), state.type, node.type)
    if len(cards) != len(variable.cells):
        message = (
            f"there are {len(cards)} values to deal, but `{variable.name}` has {len(variable.cells)} cells"
        )
        raise error("shuffle-size", message, node.place, "a shuffle fills every cell exactly once")
    domains.take_apart(deck.type, node.place, scope)
    site = expressions.range_site(node, variable.type, f"a value dealt into `{variable.name}`", scope)
    stores = [
        c.Store(
            variable,
            tuple(map(build.whole, at)),
            build.checked(card, variable.type, site),
            node.place,
            scope.owner,
        )
        for at, card in zip(variable.positions(), build.spread(deck), strict=True)
    ]
    return (c.Shuffle(deck, cards, variable), *stores)


def assign(node: t.Assign, scope: Scope) -> c.Block:
    groups: list[tuple[t.Expr, ...]] = []
    name: t.Expr = node.target
    while isinstance(name, t.Index):
        groups.insert(0, name.indexes)
        name = name.base
    if isinstance(name, t.Name) and name.text in scope.mutables:
        return tuple(mutables.assigned(node, name, [index for group in groups for index in group], scope))
    state = _target(cast(t.Name, name), scope)
    variable = state.variable
    nodes = groups.pop(0) if groups and (state.indexes or isinstance(state.type, Scalar)) else ()
    one_die = isinstance(state.type, ListType) and [len(group) for group in groups] == [1]
    if groups and not one_die:
        raise error(
            "wrong-indexes", "this has too many indexes", node.target.place, "write them as `x[i, j]`"
        )
    wanted = variable.type if one_die else state.type
    if node.operator != "=" and not types.member_of(wanted):
        expressions.fitted(c.Local("", wanted), NUMBER, node.target)

    bindings = build.Bindings()
    value = expressions.typed(node.value, wanted, scope)
    if variable.indexes:
        value = bindings.name(value)
    indexes = expressions.cell_indexes(state, cast(t.Name, name), nodes, scope, bindings)
    if one_die:
        indexes.append(bindings.name(expressions.index(groups[0][0], variable.indexes[-1], "the die", scope)))
    writes = [(tuple(indexes), value)]
    if isinstance(wanted, ListType):
        domains.take_apart(wanted, node.place, scope)
        writes = [((*indexes, build.whole(i)), die) for i, die in enumerate(build.spread(value), 1)]

    cell = variable.name + (f"[{', '.join('{}' for _ in variable.indexes)}]" if variable.indexes else "")
    site = expressions.range_site(node, variable.type, f"`{cell}`", scope, *variable.indexes)
    stores: list[c.Statement] = []
    for at, new in writes:
        before = c.Read(variable, at, False, variable.type)
        if node.operator != "=" and variable.type.member:
            new = sets.combined(node.operator[0], before, new, node, scope)
        elif node.operator != "=":
            new = build.op("+" if node.operator == "+=" else "-", before, new)
        stores.append(
            c.Store(variable, at, build.checked(new, variable.type, site, at), node.place, scope.owner)
        )
    return (*bindings.statements(), *stores)
