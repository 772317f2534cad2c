"""Type checking and lowering of expressions, by recursive descent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never, cast

from rulespec import limits
from rulespec.errors import Problem, RulesError, a_kind, error
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.ir.builtins import FUNCTIONS
from rulespec.ir.core import Stored
from rulespec.ir.cost import endless
from rulespec.ir.intervals import Operator
from rulespec.ir.traversal import known
from rulespec.ir.types import BOOL, NUMBER, ListType, Scalar, Type
from rulespec.lower import calls, constants, domains, sets
from rulespec.lower.scope import AlreadyReported, Scope
from rulespec.syntax import tree as t

_USES: dict[type, str] = {
    t.Dice: "roll them on a line of its own, `roll d: {}`, and then use `d`",
    t.StepDeclaration: "a step gives no value; call it on a line by itself",
    t.Move: "to ask whether it is legal, write `can({})`",
    t.TypeDeclaration: "name one of its values, or go through them with `for x in {}`",
    t.Claim: "to use a condition twice, name it with `def`",
    t.Restriction: "to use a condition twice, name it with `def`",
    t.Note: "to use a condition twice, name it with `def`",
    t.Strategy: "a strategy gives no value; name it after `--play`",
    t.Scoresheet: "a scoresheet gives no value; the play page of the book uses it",
    t.Progress: "to use a value twice, name it with `def`",
}


def lower(node: t.Expr, scope: Scope) -> c.Expr:
    budget = scope.names.budget
    budget.enter(node.place)
    try:
        return _lower(node, scope)
    finally:
        budget.leave()


def _lower(node: t.Expr, scope: Scope) -> c.Expr:
    match node:
        case t.Constant():
            return build.const(node.value, BOOL if isinstance(node.value, bool) else NUMBER)
        case t.Name():
            return _name(node, scope)
        case t.ListOf(items=()):
            hint = "`[]` is the empty set, and fits only where a set is needed; a list has one value or more"
            raise error("wrong-type", "square brackets cannot be empty here", node.place, hint)
        case t.LetIn():
            bindings = build.Bindings()
            return bindings.around(lower(node.value, with_lets(node, bindings, scope)))
        case t.ListOf():
            head = lower(node.items[0], scope)
            if len(node.items) * domains.scalars(head.type) > limits.LIST_ITEMS:
                raise limits.past("the number of values in this list", limits.LIST_ITEMS, node.place)
            return build.list_of([head, *(typed(item, head.type, scope) for item in node.items[1:])])
        case t.Index():
            return _index(node, scope)
        case t.Call():
            return _call(node, scope)
        case t.Fold():
            return calls.fold(node, scope)
        case t.Unary(operator="not"):
            return build.negation(typed(node.operand, BOOL, scope))
        case t.Unary():
            return build.op("-", build.whole(0), typed(node.operand, NUMBER, scope))
        case t.Arithmetic():
            left = lower(node.left, scope)
            if types.member_of(left.type) and node.operator in "+-":
                return sets.combined(node.operator, left, typed(node.right, left.type, scope), node, scope)
            left, right = fitted(left, NUMBER, node.left), typed(node.right, NUMBER, scope)
            if node.operator == "//" or node.operator == "%":
                site = scope.site(node.place, "this divides by zero")
                return build.divided("//" if node.operator == "//" else "%", left, right, site)
            if node.operator == "*" and endless(left.type) and endless(right.type):
                scope.names.budget.multiplies_endless = True
            return constants.sized(build.op(cast(Operator, node.operator), left, right), node.place)
        case t.Logic():
            return _logic(node, scope)
        case t.Comparison():
            domains.at_most(node.operands, limits.CHAIN, "the length of this chain of comparisons")
            return _comparison(_first_side(node, scope), node, 0, scope)
        case t.Member():
            return domains.member(node, scope)
        case t.Conditional():
            return conditional(node, None, scope)
        case t.SomeOf():
            raise error("wrong-kind", "this is a type, not a value", node.place, "write a set as `[1, 2]`")
        case t.Range() | t.Enum():
            raise error("wrong-kind", "a range is not a value", node.place, "use it after `in`, or as a type")
    assert_never(node)


def with_lets(node: t.LetIn, bindings: build.Bindings, scope: Scope) -> Scope:
    domains.at_most(node.lets, limits.LOCALS, "the number of locals")
    for line in node.lets:
        scope = scope.bind(line.name.text, bindings.name(lower(line.value, scope), line.name.text))
    return scope


def conditional(node: t.Conditional, wanted: Type | None, scope: Scope) -> c.Expr:
    condition = typed(node.condition, BOOL, scope)
    if_true, if_false = scope.unless(known(condition) is False), scope.unless(bool(known(condition)))
    if not wanted and isinstance(node.then, t.ListOf) and not isinstance(node.otherwise, t.ListOf):
        otherwise = lower(node.otherwise, if_false)
        if types.member_of(otherwise.type):
            return build.choice(condition, typed(node.then, otherwise.type, if_true), otherwise)
        then = lower(node.then, if_true)
        return build.choice(condition, then, fitted(otherwise, then.type, node.otherwise))
    then = typed(node.then, wanted, if_true) if wanted else lower(node.then, if_true)
    return build.choice(condition, then, typed(node.otherwise, then.type, if_false))


def _first_side(node: t.Comparison, scope: Scope) -> c.Expr:
    """A list that is compared with a set is a set too."""
    first, second = node.operands[:2]
    if isinstance(first, t.ListOf) and not isinstance(second, t.ListOf):
        other = lower(second, scope.apart().unless(True)).type
        return typed(first, other, scope) if types.member_of(other) else lower(first, scope)
    return lower(first, scope)


def typed(node: t.Expr, wanted: Type, scope: Scope) -> c.Expr:
    if isinstance(wanted, Scalar) and wanted.member:
        return sets.typed(node, wanted, scope)
    return fitted(lower(node, scope), wanted, node)


def fitted(expr: c.Expr, wanted: Type, node: t.Node) -> c.Expr:
    if types.alike(expr.type, wanted):
        return expr
    hint = "numbers, truth values, different enums and lists of different lengths never mix"
    if types.alike(wanted, BOOL) and types.alike(expr.type, NUMBER):
        hint = "compare it with something, as in `... > 0`"
    elif types.alike(wanted, NUMBER) and types.alike(expr.type, BOOL):
        hint = "to count a truth, write `1 if ... else 0`"
    elif isinstance(expr.type, ListType) and types.alike(wanted, expr.type.item):
        hint = "take one of its values, as in `d[1]`" + (
            ", or `sum(d)`" if types.alike(wanted, NUMBER) else ""
        )
    elif isinstance(wanted, ListType) and types.alike(wanted.item, expr.type):
        hint = "a list or a roll stands in square brackets, even if it has one value"
    elif (member := types.member_of(wanted)) and types.alike(member, expr.type):
        hint = "a set stands in square brackets, even if it has one value"
    elif types.member_of(expr.type) and types.alike(wanted, NUMBER):
        hint = "write `sum(...)` for its total, or `count(...)` for its size"
    elif isinstance(wanted, Scalar) and wanted.names:
        hint = f"write one of {types.written(wanted)}"
    message = f"this is {types.described(expr.type)}, but {types.described(wanted)} is needed here"
    raise error("wrong-type", message, node.place, hint)


def bounded(node: t.Expr, allowed: Type, what: str, scope: Scope) -> c.Expr:
    """An index or argument, held to its type."""
    value = typed(node, allowed, scope)
    if types.within(value.type, allowed) and types.size(allowed) != 0:
        return value
    domains.take_apart(allowed, node.place, scope)
    return build.checked(value, allowed, range_site(node, allowed, what, scope))


def index(node: t.Expr, allowed: Type, what: str, scope: Scope) -> c.Expr:
    """An index of 0 is no error until play meets it, but is nearly always a habit from elsewhere."""
    found = bounded(node, allowed, what, scope)
    if isinstance(node, t.Constant) and node.value == 0 and scope.live and types.first(allowed) == 1:
        message = f"{what} would be 0, outside {types.written(allowed)}"
        scope.names.warnings.append(Problem("index-zero", message, node.place, "counting starts at 1"))
    return found


def range_site(node: t.Node, allowed: Type, what: str, scope: Scope, *details: Type) -> c.Site:
    while isinstance(allowed, ListType):
        allowed = allowed.item
    return scope.site(
        node.place, f"{what} would be {{}}, outside {types.written(allowed)}", *details, allowed
    )


def arguments(
    name: t.Name, nodes: Sequence[t.Expr], parameters: Sequence[c.Local], scope: Scope
) -> list[c.Expr]:
    count_arguments(name, nodes, [parameter.name for parameter in parameters])
    pairs = zip(nodes, parameters, strict=True)
    return [bounded(node, p.type, f"`{p.name}` of `{name.text}`", scope) for node, p in pairs]


def count_arguments(name: t.Name, nodes: Sequence[t.Expr], wanted: Sequence[str]) -> None:
    if len(nodes) != len(wanted):
        takes = f"{len(wanted) or 'no'} value{'' if len(wanted) == 1 else 's'}"
        hint = f"write `{name.text}({', '.join(wanted)})`" if wanted else ""
        raise error("wrong-arguments", f"`{name.text}` takes {takes}, not {len(nodes)}", name.place, hint)


def stored(name: t.Name, scope: Scope) -> Stored | None:
    """The state that a name means here, if it means state."""
    entry = scope.names.stack.lookup(name)
    if name.text in scope.locals or not entry or not isinstance(entry.node, t.State):
        return None
    scope.note("state", name.place)
    return cast(Stored, scope.names.meaning(name, scope))


def cell_indexes(
    state: Stored, name: t.Name, nodes: Sequence[t.Expr], scope: Scope, bindings: build.Bindings | None
) -> list[c.Expr]:
    """The indexes of a cell as numbers. With `bindings`, each is a `Const` or a `Local`."""
    if len(nodes) != len(state.indexes):
        spelt = ", ".join(type_.title or types.written(type_) for type_ in state.indexes)
        wanted = f"{len(state.indexes) or 'no'} index{'' if len(state.indexes) == 1 else 'es'}"
        hint = f"it is declared as `{name.text}[{spelt}]`" if spelt else ""
        raise error("wrong-indexes", f"`{name.text}` takes {wanted}, not {len(nodes)}", name.place, hint)
    found: list[c.Expr] = []
    for node, allowed in zip(nodes, state.indexes, strict=True):
        at = index(node, allowed, f"an index of `{name.text}`", scope)
        if bindings is None:
            found.append(build.as_number(at))
        else:
            pieces = build.spread(bindings.name(at)) if isinstance(allowed, ListType) else [at]
            found += [bindings.name(build.as_number(piece), "index") for piece in pieces]
    return found


def _read(state: Stored, name: t.Name, nodes: Sequence[t.Expr], scope: Scope) -> c.Expr:
    variable = state.variable
    bindings = build.Bindings()
    has_rolls = any(isinstance(type_, ListType) for type_ in (*state.indexes, state.type))
    indexes = cell_indexes(state, name, nodes, scope, bindings if has_rolls else None)
    if isinstance(state.type, Scalar):
        return bindings.around(c.Read(variable, tuple(indexes), scope.old, variable.type))
    domains.take_apart(state.type, name.place, scope)
    dice = [
        c.Read(variable, (*indexes, build.whole(die)), scope.old, variable.type) for die in variable.spans[-1]
    ]
    return bindings.around(build.list_of(dice))


def _name(node: t.Name, scope: Scope) -> c.Expr:
    if node.text in scope.locals:
        if (local := scope.locals[node.text]) is None:
            raise AlreadyReported
        return local
    if node.text == "previous" and scope.previous:
        return scope.previous(node, scope)
    if not scope.names.stack.lookup(node):
        if value := scope.names.enum_value(node):
            return value
        if node.text == "can_move":
            return calls.can_move(node, scope)
    return _use(node, (), scope)


def _call(node: t.Call, scope: Scope) -> c.Expr:
    entry = scope.names.stack.lookup(node.name)
    # A state called `count` or a def `max` with no parameters leaves the built-in usable.
    shadowed = entry and isinstance(entry.node, t.Def | t.Table | t.Result) and entry.node.parameters
    if node.name.text in FUNCTIONS and not shadowed:
        return calls.call(node, scope)
    if node.name.text == "previous" and scope.previous:
        hint = "write just `previous`: it is given the same arguments"
        raise error("wrong-arguments", "`previous` takes no brackets", node.place, hint)
    if node.name.text in scope.locals and not entry:
        raise error("wrong-kind", f"`{node.name.text}` is a value, so it takes no brackets", node.name.place)
    if entry and isinstance(entry.node, t.State | t.Option):
        hint = (
            "an index goes in square brackets"
            if isinstance(entry.node, t.State) and entry.node.indexes
            else ""
        )
        raise wrong_kind(node.name, scope, "something to call", hint)
    return _use(node.name, node.args, scope)


def _use(name: t.Name, nodes: Sequence[t.Expr], scope: Scope) -> c.Expr:
    declared = scope.names.entry(name, scope).node
    if not isinstance(declared, t.Option | t.State | t.Def | t.Table | t.Result):
        raise wrong_kind(name, scope, "a value", _USES.get(type(declared), "").format(name.text))
    found = scope.names.meaning(name, scope)
    if isinstance(found, Stored):
        scope.note("state", name.place)
        return _read(found, name, (), scope)
    if isinstance(found, c.Const):
        return found
    function = cast(c.Function, found)
    call = c.Call(function, tuple(arguments(name, nodes, function.parameters, scope)), function.body.type)
    return constants.folded(call, name, scope)


def wrong_kind(name: t.Name, scope: Scope, wanted: str, hint: str = "") -> RulesError:
    declared = cast(t.Declaration, scope.names.entry(name, scope).node)
    message = f"`{name.text}` is {a_kind(t.keyword(declared))}, not {wanted}"
    return error("wrong-kind", message, name.place, hint, [(declared.place, "declared here")])


def _index(node: t.Index, scope: Scope) -> c.Expr:
    if isinstance(node.base, t.Name) and (state := stored(node.base, scope)) and state.indexes:
        return _read(state, node.base, node.indexes, scope)
    items = lower(node.base, scope)
    for at in node.indexes:
        if not isinstance(items.type, ListType):
            raise error(
                "wrong-indexes", f"this is {types.described(items.type)}, so it takes no index", node.place
            )
        places = types.number(1, items.type.length)
        items = build.item(items, index(at, places, "the place in this list", scope))
    return items


def _logic(node: t.Logic, scope: Scope) -> c.Expr:
    stops_at = node.operator != "and"
    operands: list[c.Expr] = []
    for written in node.operands:
        operand = typed(written, BOOL, scope)
        operands.append(build.negation(operand) if node.operator == "implies" and not operands else operand)
        scope = scope.unless(known(operands[-1]) == stops_at)
    return build.junction(stops_at, operands)


def _comparison(left: c.Expr, node: t.Comparison, position: int, scope: Scope) -> c.Expr:
    """The chain from its operator at `position` on. Each operand is evaluated once, and only if needed."""
    operator = node.operators[position]
    last = position + 1 == len(node.operators)
    if operator not in ("==", "!="):
        fitted(left, NUMBER, node.operands[position])
    right = typed(node.operands[position + 1], left.type, scope)
    bindings = build.Bindings()
    swapped = operator in (">", ">=")
    if not isinstance(right, c.Const | c.Local) and (swapped or not last):
        left = bindings.name(left)
        right = right if last else bindings.name(right)
    if operator in ("==", "!=") and isinstance(left.type, ListType):
        domains.take_apart(left.type, node.place, scope)
        test = build.equal(left, right) if operator == "==" else build.negation(build.equal(left, right))
    else:
        test = build.op(
            cast(Operator, operator.replace(">", "<")), *((right, left) if swapped else (left, right))
        )
    if not last:
        test = build.conjunction(
            test, _comparison(right, node, position + 1, scope.unless(known(test) is False))
        )
    return bindings.around(test)
