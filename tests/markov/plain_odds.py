"""The odds of a small game by the plainest means, to hold `odds` to.

`python -m tests.chances.plain_odds FIRST LAST` does so for the generated games of those seeds.
"""

import math
import sys
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np

from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.markov.exact import work_out
from rulespec.markov.space import graph as g
from rulespec.markov.space.search import explore
from rulespec.runtime.machine import Machine
from rulespec.runtime.outcomes import outcomes
from rulespec.runtime.traces import replay
from tests.generated.games import game_from_seed, load_text

START, FAULT = "before setup", "after a fault"
_ENDINGS = {g.GOES_ON: "goes on", g.STUCK: "stuck", g.CLASH: "clash", g.FAULT: "fault"}


def plain_graph(game, limit=math.inf):
    """For each state: its ending or its results, who moves, and for each choice the chance of each state."""
    machine = Machine(game)

    def choice(state, action, args):
        ends = defaultdict(Fraction)
        for after, _, ways, out_of in outcomes(machine, state, action, args):
            ends[FAULT if isinstance(after, c.Fault) else after] += Fraction(ways, out_of)
        return dict(ends)

    def node(state):
        try:
            now = machine.situation(state)
        except c.Fault:
            return "fault", set(), []
        if now.goes_on:
            return "goes on", set(now.players), [choice(state, *option) for option in now.enabled]
        return now.results if now.kind == "finished" else now.kind, set(), []

    nodes = {START: ("goes on", set(), [choice(game.start, game.setup, ())]), FAULT: ("fault", set(), [])}
    waiting = list(nodes[START][2][0])
    while waiting:
        if (state := waiting.pop()) not in nodes:
            if len(nodes) - 2 >= limit:
                return None
            nodes[state] = node(state)
            waiting += [after for ends in nodes[state][2] for after in ends]
    return {s: (end, who if len(who) < 2 else "several", choices) for s, (end, who, choices) in nodes.items()}


def as_plain(graph):
    names = [START, FAULT, *map(graph.store.state, range(g.FIRST_STATE, graph.nodes))]
    nodes = {}
    for node, (name, ending, mover) in enumerate(zip(names, graph.ending, graph.mover, strict=True)):
        choices = [
            {
                names[graph.target[edge]]: Fraction(*graph.chances[graph.chance[edge]])
                for edge in range(*graph.first_edge[choice : choice + 2])
            }
            for choice in range(*graph.first_choice[node : node + 2])
        ]
        who = {g.NOBODY: set(), g.SEVERAL: "several"}[mover] if mover < 0 else {graph.players[mover]}
        nodes[name] = _ENDINGS.get(ending) or graph.results[ending - g.FINISHED], who, choices
    assert len(nodes) == graph.nodes, "a state has two numbers"
    return nodes


def plain_figures(nodes):
    """Each ending's chance, and the steps of finished plays times their chance, by a dense float solve."""
    alive = {state for state, (_, _, choices) in nodes.items() if not choices}
    while more := {s for s, n in nodes.items() if s not in alive and any(alive & set(e) for e in n[2])}:
        alive |= more
    number = {state: place for place, state in enumerate(nodes)}
    matrix = np.eye(len(nodes))
    for state in alive:
        for ends in nodes[state][2]:
            for after, chance in ends.items():
                matrix[number[after], number[state]] -= chance / len(nodes[state][2])
    inverse = np.linalg.inv(matrix)
    visits = inverse[:, number[START]]
    # Summed over the nodes of a play, the chance of going on to an end counts setup and the end itself.
    lengths = inverse @ visits - 2 * visits
    chances, steps = Counter(), 0.0
    for state, (ending, _, choices) in nodes.items():
        if state not in alive or not choices:
            chances["endless" if choices else ending] += visits[number[state]]
            steps += lengths[number[state]] if isinstance(ending, tuple) else 0
    return chances, steps


def all_figures(found):
    stops = {f"stop {name}": stop.chance for name, stop in found.stops.items()}
    return {"steps": found.steps, "unfinished": found.unfinished, **stops} | {
        f"result {name}": figure for name, figure in found.results.items()
    }


def assert_within_bounds(rough, exact):
    """Sparse methods must be as near to the fractions as they say."""
    rough, exact = all_figures(rough), all_figures(exact)
    assert rough.keys() == exact.keys()
    for name, figure in exact.items():
        assert (figure is None) == (rough[name] is None), name
        if figure:
            assert rough[name].exact is None and rough[name].error < max(1e-9, math.ulp(figure.mean)), name
            assert abs(Fraction(rough[name].mean) - figure.exact) <= rough[name].error, name


def hold_to_the_interpreter(rules, limit=600):
    """Each way of building and solving must agree with the plain one. Gives None past `limit` states."""
    nodes = plain_graph(rules.game, limit)
    if nodes is None:
        return None
    for engine in ("batches", "interpreter", "either"):
        assert as_plain(explore(rules.game, engine=engine)) == nodes, engine
    found = work_out(rules)
    assert_within_bounds(work_out(rules, fractions=False), found)

    try:
        assert_within_bounds(work_out(rules, "best", fractions=False), work_out(rules, "best"))
    except RulesError as refusal:
        assert refusal.problems[0].code == "no-best-play"

    chances, steps = plain_figures(nodes)
    finishes = {ending: chance for ending, chance in chances.items() if isinstance(ending, tuple)}
    assert found.states == len(nodes) - 2
    assert {name for name, chance in chances.items() if chance and name not in finishes} <= set(found.stops)
    for name, stop in found.stops.items():
        assert stop.chance.exact > 0 and math.isclose(stop.chance.mean, chances[name], abs_tol=1e-7)
        end = replay(Machine(rules.game), [step.to_json() for step in stop.play])[-1].after
        assert nodes[FAULT if isinstance(end, c.Fault) else end][0] == name.replace("endless", "goes on")
    assert found.unfinished.exact == sum(stop.chance.exact for stop in found.stops.values())
    assert (found.steps is None) == (not finishes)
    if (finish := sum(finishes.values())) > 1e-6:
        assert math.isclose(found.steps.mean, steps / finish, rel_tol=1e-6, abs_tol=1e-7)
        for place, figure in enumerate(found.results.values()):
            mean = sum(results[place] * chance for results, chance in finishes.items()) / finish
            assert math.isclose(figure.mean, mean, rel_tol=1e-6, abs_tol=1e-7)
    return found


if __name__ == "__main__":
    tally = Counter()
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        try:
            odds = hold_to_the_interpreter(load_text(game_from_seed(seed)), limit=1000)
            tally.update(["agree", *odds.stops] if odds else ["too large"])
        except Exception as failure:
            tally["DISAGREE"] += 1
            print(f"seed {seed}: {failure!r:.200}", flush=True)
    print(dict(tally))
    sys.exit("DISAGREE" in tally)
