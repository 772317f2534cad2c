"""The language's meaning, read straight from the syntax tree, to hold the lowered core against.

It shares nothing with the lowering, and is slow. An enum value is its name, and a state is a dict
from (variable, indexes) to a value.
"""

import itertools
import operator
from dataclasses import dataclass

from rulespec.syntax import tree as t

OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip


class Breach(Exception):
    """A fault. Its argument is the name of the check."""


@dataclass(frozen=True)
class From:
    """A range with no upper end."""

    low: int

    def __contains__(self, value):
        return value >= self.low


def held(value, type_):
    if value not in type_:
        raise Breach("in_range")
    return value


def overriders(name, nodes):
    direct = [node.name.text for node in nodes if name in [below.text for below in node.overrides]]
    return {top for above in direct for top in (above, *overriders(above, nodes))}


def applying(nodes, holds):
    true = {node.name.text for node in nodes if holds(node)}
    return [n for n in nodes if n.name.text in true and not overriders(n.name.text, nodes) & true]


class Reference:
    """`chance(values)` gives the next draw; for a pick, `values` are those that fit."""

    def __init__(self, tree, state=None, old=None, chance=None):
        self.tree, self.state, self.old, self.chance = tree, state, old or state, chance
        self.named = {item.name.text: item for item in tree.items if isinstance(item, t.Named)}

    def all_of(self, kind):
        return [node for node in self.named.values() if isinstance(node, kind)]

    def domain(self, node, env):
        declared = self.named.get(node.text) if isinstance(node, t.Name) and node.text not in env else None
        match declared or node:
            case t.Range(high=None):
                return From(self.value(node.low, env))
            case t.Range():
                return range(self.value(node.low, env), self.value(node.high, env) + 1)
            case t.Enum():
                return [value.text for value in node.values]
            case t.Name(text="bool"):
                return [False, True]
            case t.TypeDeclaration():
                return self.domain(declared.type, {})
            case t.Dice():
                faces = sorted(set(self.domain(declared.faces, {})))
                return list(itertools.product(faces, repeat=self.value(declared.count, {})))
        return self.value(node, env)

    def turns(self, binders, env):
        if not binders:
            yield env
            return
        for value in self.domain(binders[0].domain, env):
            yield from self.turns(binders[1:], {**env, binders[0].name.text: value})

    def arguments(self, node):
        names = [parameter.name.text for parameter in node.parameters]
        lists = itertools.product(*(self.domain(parameter.type, {}) for parameter in node.parameters))
        return [dict(zip(names, values, strict=True)) for values in lists]

    def passed(self, node, args, env):
        pairs = zip(node.parameters, args, strict=True)
        return {p.name.text: held(self.value(arg, env), self.domain(p.type, {})) for p, arg in pairs}

    def guard(self, action, env):
        return all(self.value(line.condition, env) for line in action.body if isinstance(line, t.When))

    def legal(self, moves):
        return [(move, env) for move in moves for env in self.arguments(move) if self.guard(move, env)]

    def value(self, node, env):
        match node:
            case t.Constant():
                return node.value
            case t.Name() if node.text in env:
                return env[node.text]
            case t.Name(text="can_move"):
                return bool(self.legal(self.all_of(t.Move)))
            case t.Name():
                return self.use(self.named[node.text], (), env) if node.text in self.named else node.text
            case t.ListOf():
                return tuple(self.value(item, env) for item in node.items)
            case t.Index(base=t.Name(text=name)) if name not in env and getattr(
                self.named[name], "indexes", ()
            ):
                return self.state[self.cell(name, node.indexes, env)]
            case t.Index():
                found = self.value(node.base, env)
                for index in node.indexes:
                    found = found[held(self.value(index, env), range(1, len(found) + 1)) - 1]
                return found
            case t.Call() if getattr(self.named.get(node.name.text), "parameters", ()):
                return self.use(self.named[node.name.text], node.args, env)
            case t.Call():
                return self.built_in(node.name.text, node.args, env)
            case t.Unary():
                return (operator.not_ if node.operator == "not" else operator.neg)(
                    self.value(node.operand, env)
                )
            case t.Arithmetic():
                left, right = self.value(node.left, env), self.value(node.right, env)
                if node.operator in ("//", "%") and right == 0:
                    raise Breach("in_range")
                return OPERATORS[node.operator](left, right)
            case t.Logic(operator="implies"):
                return not self.value(node.operands[0], env) or self.value(node.operands[1], env)
            case t.Logic():
                return (all if node.operator == "and" else any)(self.value(e, env) for e in node.operands)
            case t.Comparison():
                pairs = itertools.pairwise(self.value(operand, env) for operand in node.operands)
                return all(OPERATORS[sign](*pair) for sign, pair in zip(node.operators, pairs, strict=False))
            case t.Member():
                return self.value(node.item, env) in self.domain(node.domain, env)
            case t.Conditional():
                return self.value(node.then if self.value(node.condition, env) else node.otherwise, env)
        kept = (
            turn for turn in self.turns(node.binders, env) if not node.where or self.value(node.where, turn)
        )
        return self.fold(node.name.text, (self.value(node.body, turn) for turn in kept))

    def fold(self, word, values):
        if word not in ("min", "max"):
            return {"all": all, "any": any, "count": sum, "sum": sum}[word](values)
        if not (values := list(values)):
            raise Breach("in_range")
        return min(values) if word == "min" else max(values)

    def built_in(self, word, args, env):
        match word:
            case "abs":
                return abs(self.value(args[0], env))
            case "next":
                values = list(self.domain(args[0], {}))
                return values[(values.index(held(self.value(args[1], env), values)) + 1) % len(values)]
            case "old":
                return Reference(self.tree, self.old).value(args[0], env)
            case "can":
                return bool(self.legal([self.named[args[0].text]]))
        return self.fold(word, [self.value(e, env) for e in args] if args[1:] else self.domain(args[0], env))

    def use(self, node, args, env):
        if isinstance(node, t.Option):
            return self.value(node.default, {})
        if isinstance(node, t.State):
            return self.state[node.name.text, ()]
        env = self.passed(node, args, env)
        if not isinstance(node, t.Table):
            return self.value(node.value, env)
        cases = applying(
            [case for case in node.body if case.condition], lambda c: self.value(c.condition, env)
        )
        found = set()
        for case in cases or [case for case in node.body if not case.condition]:
            found.add(self.value(case.value, env))
            if len(found) > 1:
                raise Breach("tables_agree")
        if not found:
            raise Breach("tables_complete")
        return found.pop()

    def cell(self, name, indexes, env):
        pairs = zip(indexes, self.named[name].indexes, strict=True)
        return name, tuple(held(self.value(index, env), self.domain(type_, {})) for index, type_ in pairs)

    def store(self, cell, value):
        self.state[cell] = held(value, self.domain(self.named[cell[0]].type, {}))

    def run(self, body, outer):
        env = dict(outer)
        for node in body:
            match node:
                case t.Assign():
                    self.assign(node, env)
                case t.Let():
                    env[node.name.text] = self.value(node.value, env)
                case t.If():
                    taken = (b.body for b in node.branches if not b.condition or self.value(b.condition, env))
                    self.run(next(taken, ()), env)
                case t.For():
                    for turn in self.turns(node.binders, env):
                        self.run(node.body, turn)
                case t.Roll():
                    env[node.name.text] = self.chance(None)
                case t.Pick():
                    fitting = [
                        value
                        for value in self.domain(node.type, env)
                        if not node.where or self.value(node.where, {**env, node.name.text: value})
                    ]
                    if not fitting:
                        raise Breach("in_range")
                    env[node.name.text] = self.chance(fitting)
                case t.Shuffle():
                    cells = [cell for cell in self.state if cell[0] == node.into.text]
                    for cell, value in zip(cells, self.chance(None), strict=True):
                        self.store(cell, value)
                case t.Run():
                    step = self.named[node.name.text]
                    self.run(step.body, self.passed(step, node.args, env))

    def assign(self, node, env):
        value, target, groups = self.value(node.value, env), node.target, []
        while isinstance(target, t.Index):
            target, groups = target.base, [target.indexes, *groups]
        cell = self.cell(target.text, groups.pop(0) if self.named[target.text].indexes else (), env)
        combined = {"=": lambda _, new: new, "+=": operator.add, "-=": operator.sub}[node.operator]
        if not groups:
            return self.store(cell, combined(self.state[cell], value))
        dice = list(self.state[cell])
        die = held(self.value(groups[0][0], env), range(1, len(dice) + 1)) - 1
        dice[die] = combined(dice[die], value)
        return self.store(cell, tuple(dice))

    def situation(self):
        """Its kind, and the results, the rules that apply, or each legal move with its player."""
        if self.value(self.named["finish"].condition, {}):
            results = self.all_of(t.Result)
            return "finished", [self.value(r.value, env) for r in results for env in self.arguments(r)]
        if rules := applying(self.all_of(t.Rule), lambda rule: self.guard(rule, {})):
            return "clash" if rules[1:] else "rule", [rule.name.text for rule in rules]
        legal = self.legal(self.all_of(t.Move))
        moves = [(move.name.text, tuple(env.values()), self.value(move.by, env)) for move, env in legal]
        return "moves" if moves else "stuck", moves
