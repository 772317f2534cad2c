"""Tells a worked example from its real run: its dice, its `tell` lines and its pictures.

Nothing is said of the state in the book's own words, since those could only be the names in the code.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, cast

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import traversal, types
from rulespec.ir.core import State
from rulespec.ir.evaluator import Evaluator, Locals
from rulespec.ir.play import Step
from rulespec.ir.types import Value
from rulespec.language import capital, listed, say, say_counted
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.rulebook import figures, passages, settings, terms
from rulespec.rulebook.document import Block, Box, Inline, Item, Items, Line, Strong, note, paragraph
from rulespec.runtime.example_runs import ExampleRun, run_example
from rulespec.syntax import tree as t


def story(rules: Rules, gallery: figures.Gallery, entry: Entry) -> Box | None:
    """None for an example that does not pass, has nothing to show, or switches on a rule not in this book."""
    try:
        example = rules.example(entry.key)
    except RulesError:
        return None
    own = example.rules
    if not (own.live <= rules.live and own.live_lines <= rules.live_lines):
        return None
    gallery = gallery if own is rules else figures.Gallery(own)
    run = run_example(example, gallery.watcher)
    if run.place:
        return None
    lines = list(_lines(own, gallery, run, cast(t.Example, entry.node)))
    told: list[Block] = (
        [Items(tuple(map(Item, lines)), True)] if lines[1:] else [paragraph(*x) for x in lines]
    )
    prose, shown = passages.blocks(own, entry.prose), _illustration(gallery, run)
    if not (prose or told or shown):
        return None
    return Box(
        "example", title(rules, entry), (*prose, *_other_settings(rules, own), *told, *shown), entry.key
    )


def title(rules: Rules, example: Entry) -> str:
    name = passages.as_spelt(rules, terms.declared(rules, example.key))
    if example.origin.parents:
        return say("Example: {name} ({rule})", name=name, rule=terms.title_of(example.origin))
    return say("Example: {name}", name=name)


def _other_settings(rules: Rules, own: Rules) -> Iterator[Block]:
    for key in (key for key in own.game.options if own.options[key] != rules.options[key]):
        label, value = settings.label(own, own.stack.named[key])[0], settings.value(own, key)
        yield note(say("A setting differs in this example. {setting}: {value}.", setting=label, value=value))


def _illustration(gallery: figures.Gallery, run: ExampleRun) -> Sequence[Block]:
    steps = [moment.step for moment in run.moments if moment.step]
    end = run.moments[-1].state if run.moments else run.start
    return gallery.positions(steps[0].before if steps else end, end)


def _lines(rules: Rules, gallery: figures.Gallery, run: ExampleRun, node: t.Example) -> Iterator[Line]:
    prose = {line.place: line.prose for line in node.body}
    for moment in run.moments:
        said = " ".join(rules.words(prose[moment.line.place]))
        if line := _step(rules, moment.step, said) if moment.step else (said,) * bool(said):
            yield line
    if run.moments and (ending := _ending(rules.game, gallery, run.moments[-1].state)):
        yield (ending,)


def _step(rules: Rules, step: Step, said: str) -> Line:
    """A step that tells nothing is named, unless its name alone would not say what was done."""
    dice: list[Inline] = [part for roll in _rolled(step) for part in (figures.roll(*roll), " ")]
    words = [*filter(None, [said]), *map(str, step.tells)]
    if step.tells or said:
        return (*dice, " ".join(words if step.tells else [said, *_scores(rules, step)]))
    if step.action.parameters and not dice:
        return ()
    name = capital(passages.as_spelt(rules, terms.declared(rules, step.action.name)))
    return (Strong(name + (":" if dice else ".")), " ", *dice, " ".join(_scores(rules, step)))


class _Roll(tuple[int, ...]):
    """It notes which of its dice are looked at."""

    used: set[int]

    def __getitem__(self, index: Any) -> Any:
        self.used.add(index)
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[int]:
        self.used.update(range(len(self)))
        return super().__iter__()


class _Replay(Evaluator):
    def __init__(self, step: Step) -> None:
        super().__init__(list(step.before), step.before)
        self._left = [value for _, value in reversed(step.draws)]
        self.rolls: list[tuple[c.Dice, _Roll]] = []

    def draw(self, draw: c.Draw, env: Locals) -> Value:
        if not isinstance(draw, c.Roll):
            return self._left.pop()
        roll = _Roll(cast(tuple[int, ...], self._left.pop()))
        roll.used = set()
        self.rolls.append((draw.dice, roll))
        return roll


def _rolled(step: Step) -> Iterator[tuple[c.Dice, list[int]]]:
    """To throw some of its dice again, a rule rolls them all and uses those. Only those are shown."""
    replay = _Replay(step)
    replay.run(step.action.procedure.body, dict(zip(step.action.parameters, step.args, strict=True)))
    for dice, roll in replay.rolls:
        yield dice, [roll[place] for place in sorted(roll.used) or range(len(roll))]


def _scores(rules: Rules, step: Step) -> Iterator[str]:
    """What a lone roll is worth, if one table scores it, after the prose of any special case."""
    rolls = [(draw.dice, value) for draw, value in step.draws if isinstance(draw, c.Roll)]
    tables = []
    for name in rules.names("table", live=True) if len(rolls) == 1 else ():
        function = cast(c.Function, rules.meaning(name))
        dice = [rules.dice_of(parameter.type) for parameter in function.parameters]
        used = dice == [rolls[0][0]] and function in traversal.walk(step.action.procedure)
        if used and types.alike(function.body.type, types.NUMBER):
            tables.append((rules.stack.named[name], function))
    for entry, function in tables if len(tables) == 1 else ():
        evaluator = Evaluator(step.before)
        with contextlib.suppress(c.Fault):
            worth = evaluator.call(function, [rolls[0][1]])
            cases = [x for key, x in entry.cases.items() if f"{function.name}.{key}" in evaluator.marks]
            yield from filter(None, (passages.split(rules, x.prose)[0] for x in cases if x.node.condition))
            yield worth_in_words(worth)


def worth_in_words(worth: int) -> str:
    return say("That is worth {worth}.", worth=worth) if worth else say("That is worth nothing.")


def _ending(game: c.Game, gallery: figures.Gallery, state: State) -> str:
    situation = gallery.machine.following(state)
    if situation.kind != "finished":
        return ""
    winners = [
        terms.numbered(args[0], result.parameters[0].type, say("player"))
        for (_, result, args), value in zip(game.outcomes, situation.results, strict=True)
        if result.name == "winner" and len(args) == 1 and value and types.alike(result.body.type, types.BOOL)
    ]
    if not winners:
        return say("The game is over.")
    one, who = len(winners), listed(winners)
    return say_counted("The game is over, and {who} wins.", "The game is over, and {who} win.", one, who=who)
