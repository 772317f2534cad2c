"""Writes a play as an `example` that passes when it is pasted into the rules."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

from rulespec.errors import error
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.play import Step
from rulespec.ir.program import Program
from rulespec.runtime.loop import opening
from rulespec.runtime.review import Flaw
from rulespec.text import narration

_MOST_EXPECTED = 12


def as_example(rules: Program, steps: Sequence[Step], name: str, flaws: Sequence[Flaw]) -> str:
    """A step that faults cannot pass, so it is left as a comment, to put in once the rules are mended."""
    start = _setup_state(opening(rules.game), "with the first value of each draw")
    states = [_setup_state(steps[0], "in this trace")]
    options = rules.game.options
    lines = [
        f"set {o} = {types.show(options[o].value, options[o].type)}" for o in options if o in rules.settings
    ]
    # An example's setup takes its first values, so what the trace drew instead is written in by hand.
    lines += [f"given {cell} = {value}" for cell, value in _differences(rules, start, states[0])]
    faulting = []
    for step in steps[1:]:
        if isinstance(step.after, c.Fault):
            faulting.append(f"# Once the rules are mended, add: {_do(step)}")
        else:
            lines.append(_do(step))
            states.append(step.after)
    lines += _expectations(rules, states)
    head = [f"# Shows a flaw, `{flaw.check}`: {flaw.message}" for flaw in flaws]
    body = [f"    {line}" for line in lines + faulting]
    return "\n".join([*head, f"example {_free_name(rules, name)}:", *body]) + "\n"


def _setup_state(step: Step, when: str) -> c.State:
    if isinstance(step.after, c.Fault):
        message = f"an example starts after setup, which goes wrong {when}: {step.after}"
        raise error("no-example", message, step.after.site.place, "mend setup first")
    return step.after


def _do(step: Step) -> str:
    draws = ", ".join(f"{d.local.name} = {types.show(value, d.local.type)}" for d, value in step.draws)
    return f"do {narration.call((step.action, step.args))}" + (f" with {draws}" if draws else "")


def _expectations(rules: Program, states: Sequence[c.State]) -> list[str]:
    """The final value of what was changed last."""
    for earlier in reversed(states):
        if found := list(itertools.islice(_differences(rules, earlier, states[-1]), _MOST_EXPECTED)):
            return [f"expect {cell} == {value}" for cell, value in found]
    found = list(itertools.islice(_differences(rules, None, states[-1]), _MOST_EXPECTED))
    return [f"expect {cell} == {value}" for cell, value in found] or ["expect true"]


def _differences(rules: Program, before: c.State | None, after: c.State) -> Iterator[tuple[str, str]]:
    """Each piece of state that differs, and its value, both as an author writes them."""
    for variable in rules.game.variables:
        stored = rules.stored(variable.name)
        earlier = {} if before is None else dict(stored.contents(before))
        for indexes, value in stored.contents(after):
            if earlier.get(indexes) != value:
                yield c.indexed_name(variable.name, indexes, stored.indexes), types.show(value, stored.type)


def _free_name(rules: Program, wanted: str) -> str:
    """A name that nothing in the rules has. A trace is often named after a check, hence the first word."""
    stem = "replay_" + "".join(letter if f"a{letter}".isidentifier() else "_" for letter in wanted)
    taken = {word for source in rules.sources for word in re.findall(r"[^\s:,()]+", source.text)}
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
