"""Checks examples, pictures, prose and aids. Each needs only to fit the file that it is in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rulespec.errors import Problem, RulesError
from rulespec.limits import ERRORS, first_errors
from rulespec.link.files import RulesFile
from rulespec.lower import examples
from rulespec.lower.causes import Causes
from rulespec.lower.game import may_drop_out
from rulespec.lower.prose import plain
from rulespec.lower.rules import Rules
from rulespec.syntax import tree as t


def validate(rules: Rules) -> list[Problem]:
    """The warnings. Raises `RulesError`."""
    problems: list[Problem] = []
    warnings: list[Problem] = []
    rules.elaborator.budget.loading = True
    for file, what, attempt in _extras(rules):
        try:
            attempt(rules)
        except RulesError as failure:
            cause = failure.problems[0]
            if any(problem.code == "past-limit" for problem in failure.problems):
                raise first_errors([*problems, *_explained(failure.problems, rules, attempt)]) from None
            home = None
            try:
                attempt(home := rules.of_file(file))
            except RulesError as own:
                problems += _explained(own.problems, home, attempt) if home else own.problems
            else:
                message = f"{what} no longer fits the rules, and is left out of the book: {cause.message}"
                is_note = what.startswith("note")
                warning = Problem("prose-outdated" if is_note else "no-longer-fits", message)
                for found in _explained([cause], rules, attempt) if what else ():
                    warnings.append(
                        replace(warning, place=found.place, also=found.also, settings=found.settings)
                    )
        if len(problems) > ERRORS:
            break
    warnings += list(dict.fromkeys(rules.elaborator.warnings))[:ERRORS]
    problems += _in_hints(rules)
    rules.elaborator.budget.loading = False
    if problems:
        raise first_errors(problems)
    return warnings


def _in_hints(rules: Rules) -> Iterator[Problem]:
    """The mistakes that hints have under their own files' rules. Any other misfit is passed over."""
    for entry in rules.hint_entries():
        if entry.origin.in_library and entry.origin is not rules.stack.files[-1]:
            continue
        try:
            rules.hint_parts(entry)
        except RulesError:
            home = rules.home_of(entry.key)
            if home is rules and (rules.settings or rules.stack.files != entry.origin.lineage):
                continue
            try:
                home.hint_parts(entry)
            except RulesError as own:
                yield from _explained(own.problems, home, partial(Rules.hint_parts, entry=entry))
                if any(problem.code == "past-limit" for problem in own.problems):
                    return


def _explained(
    problems: Sequence[Problem], rules: Rules, attempt: Callable[[Rules], object]
) -> list[Problem]:
    work = rules.elaborator.budget.spent
    causes = Causes(rules.stack, rules.settings, lambda *fewer: attempt(Rules(*fewer)), work)
    return list(map(causes.added_to, problems))


def _extras(rules: Rules) -> Iterator[tuple[RulesFile, str, Callable[[Rules], object]]]:
    """Each thing to validate: its file, what to call it in a warning, and how to lower it."""
    stack = rules.stack
    for name, entry in stack.named.items():
        if isinstance(entry.node, t.Example):
            if not entry.origin.in_library or entry.origin is stack.files[-1]:
                yield entry.layer, "", partial(_example, entry.node)
        elif isinstance(entry.node, t.Strategy):
            if not entry.origin.in_library or entry.origin is stack.files[-1]:
                yield entry.layer, "", partial(Rules.strategy, name=name)
        elif isinstance(entry.node, t.Scoresheet):
            parts = [(entry.node, entry.layer), *((each.node, each.layer) for each in entry.extensions)]
            own = [layer for node, layer in parts if not stack.texts[node.place.file].in_library]
            if own or all(file.in_library for file in stack.files):
                what = f"scoresheet `{name}`" * bool(own)
                yield (own or [parts[-1][1]])[-1], what, partial(Rules.scoresheet, name=name)
        elif isinstance(entry.node, t.Picture | t.Note):
            last = entry.extensions[-1].layer if entry.extensions else entry.layer
            drops_out = may_drop_out(entry, rules.elaborator)
            if drops_out and (isinstance(entry.node, t.Note) or not last.in_library):
                continue
            yield (
                last,
                "" if drops_out else f"{t.keyword(entry.node)} `{name}`",
                partial(Rules.meaning, name=name),
            )
    shown = set(_shown_prose(rules))
    for file in stack.layers:
        items = (item for item in file.tree.items if not isinstance(item, t.With))
        for line in (file.tree.header, *(node for item in items for node in t.walk(item))):
            for text in line.prose if isinstance(line, t.Line) else ():
                inserts = not all(isinstance(part, str) for part in text.parts)
                if inserts and (id(text) in shown or file is stack.files[-1]):
                    attempt = partial(Rules.lowered, owner="prose", lower=partial(plain, text))
                    yield file, "this prose" if id(text) in shown else "", attempt


def _example(node: t.Example, rules: Rules) -> None:
    """Like `Rules.example`, but spares lowering the whole game again for an example that fits as it is."""
    owner = f"example {node.name.text}"
    settings = rules.lowered(owner, partial(examples.settings, node))
    try:
        if settings:
            rules.require(settings)
        rules.lowered(owner, partial(examples.lines, node))
    except RulesError:
        rules.for_example(node, settings).lowered(owner, partial(examples.lines, node))


def _shown_prose(rules: Rules) -> Iterator[int]:
    for entry in rules.stack.entries:
        if not entry.key or entry.key in rules.live:
            roots = (entry.node, *(extension.node for extension in entry.extensions))
            lines = [node for root in roots for node in t.walk(root)]
            inner = [line for line in lines if isinstance(line, t.Line) and line.place in rules.live_lines]
            for prose in (entry.prose, *(line.prose for line in inner)):
                yield from map(id, prose)
