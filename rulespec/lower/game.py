"""Lowers a whole stack of files to a game."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from rulespec import limits
from rulespec.errors import Place, Problem, RulesError, error, start_of
from rulespec.ir import build, types
from rulespec.ir import core as c
from rulespec.ir.builtins import CHECKS
from rulespec.ir.core import Stored
from rulespec.ir.cost import ways
from rulespec.ir.program import Free, Meaning
from rulespec.ir.settings import check_option_names
from rulespec.ir.traversal import effects, known
from rulespec.ir.types import BOOL, NUMBER, ListType
from rulespec.limits import first_errors
from rulespec.link.scopes import is_gained
from rulespec.link.stack import Entry, Part, Stack
from rulespec.link.voices import original
from rulespec.lower import actions, constants, expressions
from rulespec.lower.budget import GaveUp
from rulespec.lower.causes import Causes
from rulespec.lower.declarations import declare
from rulespec.lower.names import Names
from rulespec.lower.prose import plain
from rulespec.lower.scope import Scope
from rulespec.syntax import tree as t

T = TypeVar("T")
_ROOTS = (t.Option, t.State, t.Setup, t.Rule, t.Move, t.Finish, t.Result, t.Claim, t.Restriction)
_ON_DEMAND = (t.Progress, t.Strategy, t.Scoresheet, t.Example, t.Picture)


class Lowered(NamedTuple):
    """What can run under the options: `live` has the declarations, `live_lines` statements and cases."""

    game: c.Game
    names: Names
    live: frozenset[str]
    live_lines: frozenset[Place]
    dropped: set[str]


def lower_game(stack: Stack, settings: Mapping[str, object], free: Free | None = None) -> Lowered:
    """Raises `RulesError`. Unless options are `free`, each error names the edits and settings behind it."""
    if stack.errors:
        raise RulesError(*stack.errors)
    options = [name for name, entry in stack.named.items() if isinstance(entry.node, t.Option)]
    try:
        check_option_names(settings, options, stack.title, stack.asked[0].tree.header.place)
    except RulesError as failure:
        name = next(name for name in settings if name not in options)
        also = ((stack.removed[name][1].place, "removed here"),) if name in stack.removed else ()
        raise RulesError(replace(failure.problems[0], also=also)) from None
    names = Names(stack, settings, free.names if free else (), declare)
    try:
        if not names.free:
            require(names)
    except RulesError as failure:
        raise _explained(failure, names, require) from None
    except GaveUp as end:
        raise _explained(_in_order(names, end.reason.problems), names, require) from None
    try:
        return _lowered(names, free or Free())
    except RulesError as failure:
        if free:
            raise
        raise _explained(failure, names, _despite_requires) from None


def _despite_requires(names: Names) -> None:
    """Lower in the usual order, but go on where leaving out an edit has left a `require` unmet."""
    with contextlib.suppress(RulesError):
        require(names)
    _lowered(names, Free())


def _explained(failure: RulesError, names: Names, stage: Callable[[Names], object]) -> RulesError:
    def attempt(stack: Stack, settings: Mapping[str, object]) -> None:
        other = Names(stack, settings, (), declare)
        try:
            stage(other)
        except GaveUp as end:
            raise _in_order(other, end.reason.problems) from None

    causes = Causes(names.stack, names.settings, attempt, names.budget.spent)
    return RulesError(*map(causes.added_to, failure.problems))


def _lowered(names: Names, free: Free) -> Lowered:
    try:
        meanings = _meanings(names)
        if not names.problems:
            meanings = _still_fed(names, meanings)
        _check_whole(names, meanings)
        if not names.problems:
            return _assembled(names, meanings, free)
    except GaveUp as end:
        raise _in_order(names, end.reason.problems) from None
    raise _in_order(names)


def _in_order(names: Names, more: Sequence[Problem] = ()) -> RulesError:
    stack = names.stack
    order = {path: number for number, path in enumerate(stack.texts)}
    start = start_of(str(stack.files[0].path))
    return first_errors(
        sorted([*names.problems, *more], key=lambda p: (order[(p.place or start).file], p.place or start))
    )


def _assembled(names: Names, meanings: Mapping[str, Meaning], free: Free) -> Lowered:
    stack = names.stack

    def all_of(kind: type[t.Named], _: type[T]) -> tuple[T, ...]:
        return tuple(
            cast(T, found) for name, found in meanings.items() if isinstance(stack.named[name].node, kind)
        )

    live = _live(names, meanings)
    lines = frozenset(place for key in live for place in names.notes[key].lines)
    # What only `forbid` and `must` ask leaves no trace in play.
    judges = (cast(c.Function, meanings[entry.key]) for entry in names.restrictions)
    unseen = names.constant_marks | effects(*judges).marks
    cases = {
        label: part.node.place
        for name in meanings
        for case, part in stack.named[name].cases.items()
        if part.node.place in lines and (label := f"{name}.{case}") not in unseen
    }
    game = c.Game(
        stack.title,
        {name: found for name, found in meanings.items() if isinstance(found, c.Const)},
        tuple(names.variables),
        _setup(names, meanings, free),
        all_of(t.Rule, c.Action),
        all_of(t.Move, c.Action),
        all_of(t.Finish, c.Function)[0].body,
        all_of(t.Result, c.Function),
        tuple(found for found in meanings.values() if isinstance(found, c.Claim)),
        cases,
    )
    ending = next(entry.node for entry in stack.entries if isinstance(entry.node, t.Finish))
    names.budget.weigh_step(game, ending.place)
    later = {key for key, entry in stack.named.items() if isinstance(entry.node, _ON_DEMAND)}
    return Lowered(game, names, live, lines, stack.named.keys() - meanings.keys() - later)


def require(names: Names) -> None:
    """Refuse option values that do not go together, before they cause other errors."""
    unmet = []
    for entry in names.requires:
        scope = Scope(names, "require")
        with names.reporting():
            if not constants.constant(cast(t.Require, entry.node).condition, scope, BOOL).value:
                unmet.append(_unmet(entry, scope))
    if unmet:
        raise RulesError(*unmet)


def _unmet(entry: Entry, scope: Scope) -> Problem:
    names = scope.names
    options = [
        name
        for name in _closure(names, scope.notes.uses)
        if isinstance(names.stack.named[name].node, t.Option)
    ]
    found = {
        name: cast(c.Const, names.meaning_of(names.stack.named[name], scope)) for name in sorted(options)
    }
    hint = "here " + ", ".join(
        f"{name} = {types.show(const.value, const.type)}" for name, const in found.items()
    )
    message = " ".join(plain(text, scope) for text in entry.prose) or "these options do not go together"
    also = tuple(
        (names.stack.settings[name].place, "set here")
        for name in found
        if name in names.stack.settings and name not in names.settings
    )
    return Problem("unmet-require", message, entry.node.place, hint if found else "", also)


def _meanings(names: Names) -> dict[str, Meaning]:
    declared = names.stack.named.values()
    found: dict[str, Meaning] = {}
    # State comes first, so that its cells lie in the order of the file.
    for entry in sorted(declared, key=lambda entry: not isinstance(entry.node, t.State)):
        if not isinstance(entry.node, _ON_DEMAND):
            known_before = len(names.problems)
            with names.reporting():
                found[entry.key] = names.meaning_of(entry, Scope(names, ""))
            if names.problems[known_before:] and (
                isinstance(entry.node, t.Note) or may_drop_out(entry, names)
            ):
                del names.problems[known_before:]
    return {entry.key: found[entry.key] for entry in declared if entry.key in found}


def _still_fed(names: Names, meanings: dict[str, Meaning]) -> dict[str, Meaning]:
    """Less each result that the library has gained, if an author has its name, or has replaced the only rule
    that kept count for it.
    """
    entries = [names.stack.named[key] for key in meanings]
    gained = [e for e in entries if isinstance(e.node, t.Result) and may_drop_out(e, names)]
    if not gained or all(file.in_library for file in names.stack.files):
        return meanings
    written = effects(*(found.procedure for found in meanings.values() if isinstance(found, c.Action))).writes
    counts = {cast(Stored, meanings[e.key]).variable for e in entries if _is_gained_state(e, names)}
    used = {key for user in meanings for key in names.notes[user].uses}
    lost = {
        e.key
        for e in gained
        if e.key != cast(t.Result, e.node).name.text
        or effects(cast(c.Function, meanings[e.key])).reads & counts - written
    }
    return {key: found for key, found in meanings.items() if key in used or key not in lost}


def _is_gained_state(entry: Entry, names: Names) -> bool:
    return isinstance(entry.node, t.State) and may_drop_out(entry, names)


def may_drop_out(entry: Entry, names: Names) -> bool:
    """Whether a variant may take away what this needs. Whatever uses it then has the error instead.

    So it is with the library's helpers, and with what the library has gained that is no part of play. So it
    is too with a part of the library that an author's copy of a game includes.
    """
    parts: list[Part] = [entry, *entry.extensions]
    if names.stack.texts[entry.node.place.file].in_library and not entry.origin.in_library:
        return not entry.extensions and not isinstance(entry.node, _ROOTS)
    is_set = entry.key in names.settings or entry.key in names.stack.settings
    if is_set or entry.origin is names.stack.files[-1] or not all(part.origin.in_library for part in parts):
        return False
    if isinstance(entry.node, t.Option | t.State | t.Result | t.Picture | t.Note):
        return is_gained(original(entry).origin, entry.node.name.text)
    return not isinstance(entry.node, _ROOTS)


def _check_whole(names: Names, meanings: Mapping[str, Meaning]) -> None:
    stack = names.stack
    with names.reporting():
        if not any(isinstance(entry.node, t.Finish) for entry in stack.entries):
            place = (
                stack.removed["finish"][1].place
                if "finish" in stack.removed
                else stack.files[0].tree.header.place
            )
            raise error(
                "missing-finish", "this game never says when it ends", place, "add a line `finish when ...`"
            )
    results = 0
    for name, entry in stack.named.items():
        place = cast(t.Named, entry.node).name.place
        if name in CHECKS and isinstance(entry.node, t.Claim | t.Note | t.Example):
            message = f"every game has a check called `{name}` already"
            names.problems.append(Problem("duplicate-name", message, place, "choose another name"))
        if isinstance(entry.node, t.Result) and name in meanings:
            results += ways(cast(c.Function, meanings[name]).parameters)
            if results > limits.RESULTS:
                raise GaveUp(limits.past("the number of results", limits.RESULTS, place))
    moves = [
        (found.by, stack.named[name].node) for name, found in meanings.items() if isinstance(found, c.Action)
    ]
    players = [(by.body, node.by) for by, node in moves if by and isinstance(node, t.Move)]
    for player, node in players[1:]:
        with names.reporting():
            expressions.fitted(player, players[0][0].type, node)


def _setup(names: Names, meanings: Mapping[str, Meaning], free: Free) -> c.Action:
    place = names.stack.files[0].tree.header.place
    empty = c.Action(
        "setup", c.Function("setup", (), build.TRUE), c.Procedure("setup", (), ()), None, (), place
    )
    written = (found for name, found in meanings.items() if isinstance(names.stack.named[name].node, t.Setup))
    setup = cast(c.Action, next(written, empty))
    if not free.names:
        return setup
    chosen = c.Local("options", ListType(types.of_values(NUMBER, sum(free.choices, ())), len(free.names)))
    body: list[c.Statement] = [
        c.Pick(chosen, free.choices, build.TRUE, c.Site("in_range", place, "setup", ""))
    ]
    for name, value in zip(free.names, build.spread(chosen), strict=True):
        body.append(c.Store(cast(Stored, meanings[name]).variable, (), value, place, "setup"))
    return replace(setup, procedure=c.Procedure("setup", (), (*body, *setup.procedure.body)))


def _live(names: Names, meanings: Mapping[str, Meaning]) -> frozenset[str]:
    def is_on(name: str) -> bool:
        found, node = meanings[name], names.stack.named[name].node
        switch = (
            found.guard
            if isinstance(found, c.Action)
            else found
            if isinstance(node, t.Restriction | t.Note)
            else None
        )
        return not isinstance(switch, c.Function) or known(switch.body) is not False

    def on(*kinds: type) -> list[str]:
        return [name for name in meanings if isinstance(names.stack.named[name].node, kinds) and is_on(name)]

    roots = on(*_ROOTS[2:])
    off = set(map(actions.guard_key, meanings)) - set(map(actions.guard_key, roots))
    return frozenset([*_closure(names, roots, off), *on(t.Note)])


def _closure(names: Names, keys: Sequence[str] | set[str], skip: set[str] | None = None) -> set[str]:
    found: set[str] = set()
    pending = list(keys)
    while pending:
        key = pending.pop()
        if key not in found and key not in (skip or ()):
            found.add(key)
            pending += names.notes[key].uses
    return found
