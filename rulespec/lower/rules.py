"""`Rules`: the `Program` that a stack of files lowers to under some options."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar, cast, final

from rulespec.decoding import one_line
from rulespec.errors import Problem, RulesError
from rulespec.ir import build
from rulespec.ir import core as c
from rulespec.ir.phrase import Phrase
from rulespec.ir.program import (
    Condition,
    Example,
    Free,
    Hint,
    Meaning,
    Origin,
    Program,
    Restriction,
    Source,
    Symbol,
    Withdrawn,
)
from rulespec.ir.types import Type
from rulespec.link.files import RulesFile, in_order
from rulespec.link.linker import link
from rulespec.link.name_lints import hiding_warnings
from rulespec.link.prose_lints import prose_warnings
from rulespec.link.stack import Entry, Extension, Stack
from rulespec.lower import (
    actions,
    domains,
    examples,
    expressions,
    phrases,
    progress,
    restrictions,
    scoresheets,
    strategies,
)
from rulespec.lower.causes import set_in
from rulespec.lower.declarations import declare
from rulespec.lower.game import lower_game, require
from rulespec.lower.names import Names
from rulespec.lower.prose import plain
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t
from rulespec.syntax.parser import parse_expression

T = TypeVar("T")
# `--vary` goes through thousands, each once.
_VARIATIONS_KEPT = 64


@final
class Rules(Program):
    """What it adds to `Program` is for those who show the files themselves: the book, `diff` and editors."""

    def __init__(self, stack: Stack, settings: Mapping[str, object], free: Free | None = None) -> None:
        self.stack = stack
        self.settings = dict(settings)
        self._free = free
        self.game, self.elaborator, self.live, self.live_lines, dropped = lower_game(
            stack, self.settings, free
        )
        self.warnings = list(stack.warnings)
        self.sources, self.asked = tuple(map(_source, stack.texts.values())), tuple(map(_source, stack.asked))
        self.symbols = {
            name: _symbol(entry, name in self.live)
            for name, entry in stack.named.items()
            if name not in dropped
        }
        self._own: dict[RulesFile, Rules] = {}
        self._variations: dict[str, Rules] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Rules, (self.stack, self.settings, self._free)

    def with_options(self, options: Mapping[str, object], free: Free | None = None) -> Rules:
        settings = {**self.settings, **options}
        if settings == self.settings and not free:
            return self
        key = repr((sorted(settings.items()), free))
        found = self._variations.get(key) or Rules(self.stack, settings, free)
        if len(self._variations) < _VARIATIONS_KEPT:
            self._variations[key] = found
        return found

    def require(self, options: Mapping[str, object]) -> None:
        varied = Names(self.stack, {**self.settings, **options}, (), declare, like=self.elaborator)
        varied.apart(lambda: require(varied))

    def of_file(self, file: RulesFile) -> Rules:
        """One of the stacked files, or one of their `with` blocks, under its own rules and options."""
        if self._is_home(file):
            return self
        if file not in self._own:
            self._own[file] = Rules(link(_asked_by(file), self.stack), {})
        return self._own[file]

    def _is_home(self, file: RulesFile) -> bool:
        return set(self.stack.files) == set(in_order(_asked_by(file))) and not self.settings

    def is_inherited(self, name: str) -> bool:
        return not self._is_home(self.stack.named[name].layer)

    def home_of(self, name: str) -> Rules:
        try:
            return self.of_file(self.stack.named[name].layer)
        except RulesError:
            return self

    def base(self) -> Rules | None:
        return self._base

    @functools.cached_property
    def _base(self) -> Rules | None:
        *earlier, last = self.stack.files
        with contextlib.suppress(RulesError):
            if earlier[1:] and not last.in_library:
                return Rules(link(last.parents, self.stack), {})
        return None

    def entries(self, kind: type[t.Line]) -> list[Entry]:
        return [
            entry
            for entry in self.stack.entries
            if isinstance(entry.node, kind) and (not entry.key or entry.key in self.symbols)
        ]

    def meaning(self, name: str) -> Meaning:
        return self.lowered("", lambda scope: self.elaborator.meaning_of(self.stack.named[name], scope))

    def option_type(self, name: str) -> Type:
        return self.lowered("", functools.partial(domains.type_of, self._node(name, t.Option).type))

    def expression(self, written: str | t.Expr) -> c.Expr:
        node = parse_expression(written, "<expression>") if isinstance(written, str) else written
        return self.lowered("an expression", functools.partial(expressions.lower, node))

    def phrase(self, name: str) -> Phrase:
        return self.lowered(name, functools.partial(phrases.of_declaration, self.stack.named[name]))

    def premise(self, invariant: str) -> c.Expr | None:
        try:
            written = _premise(self._node(invariant, t.Claim).condition)
            return self.expression(written) if written else None
        except RulesError:
            return None

    def conditions(self, action: str) -> Iterator[Condition]:
        entry = self.stack.named[action]
        for off in (each for each in entry.extensions if isinstance(each.node, t.Disable)):
            never = c.Function(action, self.game.actions[action].parameters, build.FALSE)
            yield Condition(off.node.place, "", self.words(off.prose), [], never, is_disable=True)
        for line in (line for lines, _ in actions.parts(entry) for line in lines):
            whole = line.condition
            for part in (
                whole.operands if isinstance(whole, t.Logic) and whole.operator == "and" else (whole,)
            ):
                test = self.lowered(action, functools.partial(actions.condition, entry, part))
                used = filter(None, map(self.stack.lookup, t.names(part)))
                defs = [found.key for found in used if isinstance(found.node, t.Def | t.Table)]
                text = one_line(self.stack.rows(part.place), part.place)
                yield Condition(part.place, text, self.words(line.prose), defs, test)

    def restrictions(self, move: str) -> Iterator[Restriction]:
        entry = self.stack.named[move]
        if not isinstance(node := entry.node, t.Move):
            return

        def lower(own: Entry, condition: c.Function, scope: Scope) -> c.Function:
            locals_, scope = actions.parameters(node.parameters, scope)
            return c.Function(move, locals_, restrictions.would_hold(entry, locals_, own, condition, scope))

        for own, condition in self.lowered(
            move, lambda s: restrictions.in_force(s, "forbid", "must")
        ).items():
            test = self.lowered(move, functools.partial(lower, own, condition))
            yield Restriction(own.key, cast(t.Restriction, own.node).kind, test)

    def origin(self, function: c.Function) -> Origin:
        entry = self.stack.named[function.name]
        part: Entry | Extension = entry.wrappers[function.layer - 1] if function.layer else entry
        return Origin(self.words(part.prose), part.node.place)

    def tests(self) -> list[str]:
        found = []
        for file in self.stack.files:
            lines = (line for line in self.stack.items(file) if not isinstance(line, t.Picture))
            for node in (node for line in lines for node in t.walk(line)):
                if isinstance(node, t.Branch | t.When | t.While) and node.condition:
                    found.append(one_line(self.stack.rows(node.place), node.condition.place))
        return list(dict.fromkeys(found))

    def hints(self) -> list[Hint]:
        return list(self._hints)

    @functools.cached_property
    def _hints(self) -> list[Hint]:
        found = []
        for entry in self.hint_entries():
            with contextlib.suppress(RulesError):
                found.append(Hint(entry.key, self.words(entry.prose), self.hint_parts(entry)))
        return found

    def strategy(self, name: str) -> Mapping[str, c.Function]:
        lower = functools.partial(strategies.ranks, self.stack.named[name], self.game)
        return self.lowered(f"strategy {name}", lower)

    def scoresheet(self, name: str) -> scoresheets.Scoresheet:
        lower = functools.partial(scoresheets.scoresheet, self.stack.named[name])
        return self.lowered(f"scoresheet {name}", lower)

    def options_behind(self, name: str) -> list[str]:
        found, pending = set[str](), [name]
        while pending:
            new = self.elaborator.notes[pending.pop()].uses - found
            found |= new
            pending += new.intersection(self.names("def", "table", "result"))
        return [option for option in self.game.options if option in found]

    def withdrawn(self) -> list[Withdrawn]:
        gone = [(entry, line.place) for entry, line in self.stack.removed.values()]
        gone += [(entry.replaces, entry.node.place) for entry in self.stack.entries if entry.replaces]
        found = []
        for entry, place in gone:
            if isinstance(node := entry.node, t.Claim) and t.keyword(node) == "invariant":
                text = one_line(self.stack.rows(node.place), node.condition.place)
                found.append(Withdrawn(node.name.text, text, place))
        return found

    def hint_entries(self) -> list[Entry]:
        return sorted(self.entries(t.Progress), key=lambda entry: -self.stack.files.index(entry.origin))

    def hint_parts(self, entry: Entry) -> tuple[tuple[str, c.Expr], ...]:
        return self.lowered(f"progress {entry.key}", functools.partial(progress.parts, entry))

    def prose(self, name: str) -> list[str]:
        owner, _, case = name.partition(".")
        entry = self.stack.named[owner]
        return self.words((entry.cases[case] if case else entry).prose)

    def caption(self, picture: str) -> str:
        title = self._node(picture, t.Picture).title
        return " ".join(self.words([title] if title else []))

    def words(self, prose: Sequence[t.Text]) -> list[str]:
        """Paragraphs with their insertions filled in, less any that a later variant has broken."""
        found = []
        for text in prose:
            try:
                found.append(self.lowered("prose", functools.partial(plain, text)))
            except RulesError:
                continue
        return found

    def example(self, name: str) -> Example[Rules]:
        node, owner = self._node(name, t.Example), f"example {name}"
        rules = self.for_example(node, self.lowered(owner, functools.partial(examples.settings, node)))
        return Example(rules, rules.lowered(owner, functools.partial(examples.lines, node)))

    def for_example(self, node: t.Example, options: Mapping[str, object]) -> Rules:
        """`with_options`, for those that an example sets."""
        try:
            return self.with_options(options)
        except RulesError as failure:
            raise set_in(node, self.stack, failure) from None

    def lints(self) -> list[Problem]:
        return [*prose_warnings(self.stack), *hiding_warnings(self.stack)]

    def lowered(self, owner: str, lower: Callable[[Scope], T]) -> T:
        """Run a piece of lowering outside the game proper. Raises `RulesError`."""
        self.elaborator.budget.renew()
        return self.elaborator.apart(lambda: lower(Scope(self.elaborator, owner)))

    def _node(self, name: str, _: type[T]) -> T:
        return cast(T, self.stack.named[name].node)


def _asked_by(layer: RulesFile) -> Sequence[RulesFile]:
    return [layer] if layer.owner is layer else layer.parents


def _source(file: RulesFile) -> Source:
    return Source(file.path, file.reference, file.text, file.tree.header.place)


def _symbol(entry: Entry, live: bool) -> Symbol:
    node = cast(t.Declaration, entry.node)
    cases = {label: case.node.place for label, case in entry.cases.items()}
    return Symbol(t.keyword(node), node.place, node.name.place, live, cases, entry.origin.in_library)


def _premise(node: t.Expr) -> t.Expr | None:
    if isinstance(node, t.LetIn) and (inner := _premise(node.value)):
        return t.LetIn(node.place, node.lets, inner)
    if isinstance(node, t.Logic) and node.operator == "implies":
        return node.operands[0]
    if isinstance(node, t.Fold) and node.name.text == "all" and (body := _premise(node.body) or node.where):
        where = None if body is node.where else node.where
        return t.Fold(node.place, t.Name(node.place, "any"), body, node.binders, where)
    return None
