"""A game with its variants applied and its options fixed: what every command starts from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar, cast

from rulespec.decoding import read_text
from rulespec.errors import Problem, RulesError
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.types import Type
from rulespec.limits import ERRORS, first_errors
from rulespec.link.files import Reader, RulesFile, open_files
from rulespec.link.stack import Entry, Stack, stack_files
from rulespec.lower import domains, examples, expressions
from rulespec.lower.declarations import declare
from rulespec.lower.game import Free, lower_game, require
from rulespec.lower.names import Meaning, Names
from rulespec.lower.prose import plain
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t
from rulespec.syntax.parser import parse_expression

T = TypeVar("T")


def load(
    game: str | Path,
    variants: Sequence[str | Path] = (),
    options: Mapping[str, object] | None = None,
    *,
    read: Reader = read_text,
) -> Rules:
    """Read a game, stack `variants` on it, and set `options`. Each file is a path or a library name.

    Raises `RulesError` with everything that is wrong.
    """
    rules = Rules(stack_files(open_files(game, variants, read)), options or {})
    rules.validate()
    if sum(bool(file.parents) for file in rules.stack.files) > 1:
        from rulespec.lower.order import order_warnings

        rules.warnings += order_warnings(rules)
    return rules


@dataclass(frozen=True)
class Example:
    """An example ready to run, in `rules`, which have its `set` lines applied."""

    rules: Rules
    steps: tuple[examples.ExampleStep, ...]


class Rules:
    """`settings` are the option values given from outside the files."""

    def __init__(self, stack: Stack, settings: Mapping[str, object], free: Free | None = None) -> None:
        self.stack = stack
        self.settings = dict(settings)
        lowered = lower_game(stack, self.settings, free)
        self.game = lowered.game
        self.live = lowered.live
        self.live_lines = lowered.live_lines
        self.warnings: list[Problem] = list(stack.warnings)
        self._names = lowered.names
        self._validating = False
        self._own: dict[RulesFile, Rules] = {}
        self._variations: dict[str, Rules] = {}

    @property
    def title(self) -> str:
        return self.game.title

    @property
    def options(self) -> dict[str, object]:
        """Each option's value, as JSON has it."""
        return {name: types.to_json(found.value, found.type) for name, found in self.game.options.items()}

    def with_options(self, options: Mapping[str, object]) -> Rules:
        settings = {**self.settings, **options}
        if settings == self.settings:
            return self
        key = repr(sorted(settings.items()))
        if key not in self._variations:
            self._variations[key] = Rules(self.stack, settings)
        return self._variations[key]

    def require(self, options: Mapping[str, object]) -> None:
        """Raises `RulesError` if these options would break a `require`. It lowers no more than that takes."""
        varied = Names(self.stack, {**self.settings, **options}, (), declare, like=self._names)
        varied.apart(lambda: require(varied))

    def of_file(self, file: RulesFile) -> Rules:
        """One of the stacked files under its own rules and options."""
        if self.stack.files == file.lineage and not self.settings:
            return self
        if file not in self._own:
            self._own[file] = Rules(stack_files([file]), {})
        return self._own[file]

    def entries(self, kind: type[t.Line]) -> list[Entry]:
        return [entry for entry in self.stack.entries if isinstance(entry.node, kind)]

    def meaning(self, name: str) -> Meaning:
        """The lowered declaration of this name: a function for a def or table, a procedure for a picture."""
        node = t.Name(self.stack.files[0].tree.header.place, name)
        return self.lowered("", lambda scope: self._names.meaning(node, scope))

    def option_type(self, name: str) -> Type:
        node = cast(t.Option, self.stack.named[name].node)
        return self.lowered("", lambda scope: domains.type_of(node.type, scope))

    def expression(self, written: str | t.Expr, locals_: Sequence[c.Local] = ()) -> c.Expr:
        """Lower an expression that is not part of the files."""
        node = parse_expression(written, "<expression>") if isinstance(written, str) else written
        bound = {local.name: local for local in locals_}
        return self.lowered(
            "an expression", lambda scope: expressions.lower(node, replace(scope, locals=bound))
        )

    def words(self, prose: Sequence[t.Text]) -> list[str]:
        """Paragraphs with their insertions filled in, less any that a later variant has broken."""
        found = []
        for text in prose:
            try:
                found.append(self._text(text))
            except RulesError:
                continue
        return found

    def example(self, name: str) -> Example:
        """Raises `RulesError` if the example does not fit these rules."""
        node = cast(t.Example, self.stack.named[name].node)
        owner = f"example {name}"
        rules = self.with_options(self.lowered(owner, lambda scope: examples.settings(node, scope)))
        return Example(rules, rules.lowered(owner, lambda scope: examples.steps(node, scope)))

    def validate(self) -> None:
        """Check the examples, pictures and prose. Each needs only to fit the file that it stands in."""
        problems: list[Problem] = []
        self._validating = True
        for file, what, attempt in self._extras():
            try:
                attempt(self)
            except RulesError as failure:
                cause = failure.problems[0]
                if any(problem.code == "past-limit" for problem in failure.problems):
                    raise first_errors([*problems, *failure.problems]) from None
                try:
                    attempt(self.of_file(file))
                except RulesError as own:
                    problems += own.problems
                else:
                    message = f"{what} no longer fits the rules, and is left out of the book: {cause.message}"
                    self.warnings += [Problem("no-longer-fits", message, cause.place)] if what else []
            if len(problems) > ERRORS:
                break
        self._validating = False
        if problems:
            raise first_errors(problems)
        self.warnings += list(dict.fromkeys(self._names.warnings))[:ERRORS]

    def _check_example(self, name: str) -> None:
        """Like `example`, but spares lowering the whole game again for an example that fits as it is."""
        node = cast(t.Example, self.stack.named[name].node)
        settings = self.lowered(f"example {name}", lambda scope: examples.settings(node, scope))
        if settings:
            self.require(settings)
        try:
            self.lowered(f"example {name}", lambda scope: examples.steps(node, scope))
        except RulesError:
            self.example(name)

    def _extras(self) -> Iterator[tuple[RulesFile, str, Callable[[Rules], object]]]:
        """Each thing to validate: its file, what to call it in a warning, and how to lower it."""
        for name, entry in self.stack.named.items():
            last = entry.extensions[-1].origin if entry.extensions else entry.origin
            if isinstance(entry.node, t.Example):
                if not entry.origin.in_library or entry.origin is self.stack.files[-1]:
                    yield entry.origin, "", _bound(Rules._check_example, name)
            elif isinstance(entry.node, t.Picture):
                yield last, f"picture `{name}`", _bound(Rules.meaning, name)
        shown = set(self._shown_prose())
        for file in self.stack.files:
            for line in (file.tree.header, *(node for item in file.tree.items for node in t.walk(item))):
                for text in line.prose if isinstance(line, t.Line) else ():
                    if not all(isinstance(part, str) for part in text.parts):
                        if id(text) in shown:
                            yield file, "this prose", _bound(Rules._text, text)
                        elif file is self.stack.files[-1]:
                            yield file, "", _bound(Rules._text, text)

    def _shown_prose(self) -> Iterator[int]:
        for entry in self.stack.entries:
            if not isinstance(entry.node, t.Named) or entry.node.name.text in self.live:
                roots = (entry.node, *(extension.node for extension in entry.extensions))
                lines = [node for root in roots for node in t.walk(root)]
                inner = [line for line in lines if isinstance(line, t.Line) and line.place in self.live_lines]
                for prose in (entry.prose, *(line.prose for line in inner)):
                    yield from map(id, prose)

    def _text(self, text: t.Text) -> str:
        return self.lowered("prose", lambda scope: plain(text, scope))

    def lowered(self, owner: str, lower: Callable[[Scope], T]) -> T:
        """Run a piece of lowering outside the game proper. Raises `RulesError`."""
        # All that loading does has one budget. What a command asks for later has a new one each time.
        if not self._validating:
            self._names.budget.spent = 0
        return self._names.apart(lambda: lower(Scope(self._names, owner)))


def _bound(method: Callable[[Rules, T], object], argument: T) -> Callable[[Rules], object]:
    return lambda rules: method(rules, argument)
