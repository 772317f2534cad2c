"""What really holds in a small game, by a plain search of all its states in the interpreter."""

import contextlib
from dataclasses import dataclass, field

from rulespec.ir import core as c
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes

SAFETY = ("never_stuck", "one_rule_at_a_time", "one_player_at_a_time", *c.FAULT_KINDS)


@dataclass
class Reach:
    """`starts` are the states after setup, and `broken` the safety checks that some play breaks."""

    machine: Machine
    starts: set = field(default_factory=set)
    successors: dict = field(default_factory=dict)
    finished: set = field(default_factory=set)
    broken: set = field(default_factory=set)

    def transitions(self):
        """Each (state, state before it) at which an invariant must be true."""
        yield from ((state, state) for state in self.starts)
        yield from ((after, before) for before, afters in self.successors.items() for after in afters)

    def holds(self, claim):
        if claim.kind == "possible":
            return any(self.machine.claim_is_true(claim, state, state) for state in self.successors)
        return all(self.machine.claim_is_true(claim, state, old) for state, old in self.transitions())

    def alive(self):
        """The states from which some play reaches the finish."""
        alive = set(self.finished)
        while more := {s for s, afters in self.successors.items() if s not in alive and afters & alive}:
            alive |= more
        return alive


def explore(game, limit):
    """Every reachable state of a `core.Game`, or None if there are more than `limit`."""
    reach = Reach(Machine(game))

    def after(state, action, args):
        ends = {outcome.after for outcome in outcomes(reach.machine, state, action, args)}
        reach.broken |= {end.site.kind for end in ends if isinstance(end, c.Fault)}
        return {end for end in ends if not isinstance(end, c.Fault)}

    reach.starts = after(game.start, game.setup, ())
    waiting = list(reach.starts)
    while waiting:
        state = waiting.pop()
        if state in reach.successors:
            continue
        if len(reach.successors) == limit:
            return None
        reach.successors[state] = set()
        try:
            situation = reach.machine.situation(state)
        except c.Fault as fault:
            reach.broken.add(fault.site.kind)
            # Where it is a result that faults, play has reached the finish all the same.
            with contextlib.suppress(c.Fault):
                reach.finished |= {state} if reach.machine.finished(state, state) else set()
            continue
        if situation.kind == "finished":
            reach.finished.add(state)
        elif situation.kind == "stuck":
            reach.broken.add("never_stuck")
        elif situation.kind == "clash":
            reach.broken.add("one_rule_at_a_time")
        else:
            if len(set(situation.players)) > 1:
                reach.broken.add("one_player_at_a_time")
            for action, args in situation.enabled:
                reach.successors[state] |= after(state, action, args)
            waiting += reach.successors[state]
    return reach


def truth(game, limit=5000, reach=None):
    """Whether each built-in check and claim of a `core.Game` holds, by name; None past `limit` states."""
    reach = reach or explore(game, limit)
    if reach is None:
        return None
    return {
        **{name: name not in reach.broken for name in SAFETY},
        "can_finish": bool(reach.finished),
        "no_dead_end": reach.alive() == set(reach.successors),
        **{claim.name: reach.holds(claim) for claim in game.claims},
    }
