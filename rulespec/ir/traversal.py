"""The one traversal of the core, and effect analysis: what a node may read, write, draw and fault on."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import assert_never

from rulespec.ir import core as c
from rulespec.ir.types import Scalar

Node = c.Expr | c.Statement | c.Function | c.Procedure


def parts(node: Node) -> tuple[Node, ...]:
    """The nodes right inside this one, and what it calls."""
    match node:
        case c.Const() | c.Local() | c.Roll() | c.Shuffle() | c.Get() | c.Tell():
            return ()
        case c.Read():
            return node.indexes
        case c.Op():
            return node.left, node.right
        case c.Not():
            return (node.operand,)
        case c.Junction():
            return node.operands
        case c.Choice():
            return node.condition, node.then, node.otherwise
        case c.Let():
            return (*(value for _, value in node.bindings), node.body)
        case c.ListOf():
            return node.items
        case c.Item():
            return node.items, node.index
        case c.Fold():
            return (*(items for _, items in node.binders), node.where, node.body)
        case c.Call():
            return (*node.args, node.function)
        case c.Can():
            return node.guards
        case c.Check():
            return (node.value, *node.details)
        case c.Fail():
            return node.details
        case c.After():
            return (*node.args, node.procedure, node.value)
        case c.Mark() | c.Bind() | c.Put():
            return (node.value,)
        case c.Store():
            return (*node.indexes, node.value)
        case c.If():
            return (node.condition, *node.then, *node.otherwise)
        case c.For():
            return (node.items, *node.body)
        case c.Pick():
            return (node.where, node.weight) if node.weight else (node.where,)
        case c.Run():
            return (*node.args, node.procedure)
        case c.Shape():
            pieces = (value if isinstance(value, tuple) else (value,) for _, value in node.attributes)
            return tuple(piece for group in pieces for piece in group if not isinstance(piece, str))
        case c.Function():
            return (node.body,)
        case c.Procedure():
            return node.body
    assert_never(node)


def walk(*roots: Node, calls: bool = True) -> Iterator[Node]:
    """Each node under the roots, once; without `calls`, none from what they call.

    What an `After` only supposes is passed over: its stores and faults do not happen.
    """
    seen: set[Node] = set()
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            inner = reversed(node.args if isinstance(node, c.After) else parts(node))
            pending += inner if calls else (n for n in inner if not isinstance(n, c.Function | c.Procedure))


def free_locals(expr: c.Expr) -> tuple[c.Local, ...]:
    """The locals that `expr` uses but does not bind."""
    nodes = list(walk(expr, calls=False))
    bound = {local for node in nodes if isinstance(node, c.Let) for local, _ in node.bindings}
    bound |= {local for node in nodes if isinstance(node, c.Fold) for local, _ in node.binders}
    return tuple(node for node in nodes if isinstance(node, c.Local) and node not in bound)


@dataclass(frozen=True)
class Effects:
    reads: frozenset[c.Variable]
    old_reads: frozenset[c.Variable]
    writes: frozenset[c.Variable]
    faults: frozenset[c.FaultKind]
    marks: frozenset[str]
    draws: tuple[c.Draw, ...]

    @property
    def state_free(self) -> bool:
        return not self.reads and not self.old_reads


def effects(*roots: Node) -> Effects:
    """What these nodes might do, through everything that they call."""
    nodes = list(walk(*roots))
    sites = [node.site for node in nodes if isinstance(node, c.Check | c.Fail)]
    sites += [node.empty for node in nodes if isinstance(node, c.Fold) and node.empty]
    sites += [n.empty for n in nodes if isinstance(n, c.Pick) and not (n.values and known(n.where))]
    reads = list(variables_read(nodes))
    return Effects(
        frozenset(variable for variable, old in reads if not old),
        frozenset(variable for variable, old in reads if old),
        frozenset(node.variable for node in nodes if isinstance(node, c.Store)),
        frozenset(site.kind for site in sites),
        frozenset(node.label for node in nodes if isinstance(node, c.Mark)),
        tuple(node for node in nodes if isinstance(node, c.Draw)),
    )


def variables_read(nodes: Iterable[Node]) -> Iterator[tuple[c.Variable, bool]]:
    """What these nodes read themselves, and whether as it was before the action."""
    for node in nodes:
        if isinstance(node, c.Read):
            yield node.variable, node.old
        elif isinstance(node, c.After):
            inner = supposed(node)
            yield from ((variable, node.old) for variable in inner.reads | inner.old_reads)


@functools.lru_cache(maxsize=256)
def supposed(after: c.After) -> Effects:
    return effects(after.procedure, after.value)


def slots(*roots: Node, calls: bool = True) -> list[c.Slot]:
    return list(dict.fromkeys(node.slot for node in walk(*roots, calls=calls) if isinstance(node, c.Put)))


def known(condition: c.Expr) -> bool | None:
    """The value that a condition has whenever it does not fault, if its bounds tell."""
    type_ = condition.type
    assert isinstance(type_, Scalar)
    return bool(type_.low) if type_.low == type_.high else None


def play_roots(game: c.Game) -> list[Node]:
    """All that play evaluates. Claims are not part of it."""
    roots: list[Node] = [game.finish, *game.results]
    for action in (game.setup, *game.rules, *game.moves):
        roots += [*action.deciding, action.procedure]
    return roots
