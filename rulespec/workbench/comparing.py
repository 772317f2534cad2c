"""Runs `compare` against the standard game, and lays its figures out for the page's charts."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.ir import core as c
from rulespec.ir.types import Value
from rulespec.language import capital
from rulespec.loading import load
from rulespec.lower.rules import Rules
from rulespec.rulebook import passages, terms
from rulespec.simulation.comparison import Comparison, compare
from rulespec.simulation.fairness import Fairness
from rulespec.simulation.monte_carlo import Simulation, simulate
from rulespec.simulation.pace import MINUTES
from rulespec.workbench.folder import Draft
from rulespec.workbench.jobs import Data, Tell


def run_comparison(tell: Tell, draft: Draft, play: str) -> None:
    """A game that is no variant has nothing to stand beside, so its figures come alone."""
    ours = draft.rules()
    root = ours.stack.files[0]
    games = {"Yours": ours}
    if ours.stack.files[1:]:
        games = {"Standard": load(root.path, read=draft.buffers.read), **games}
    strategies = [name for name in ours.names("strategy") if all(name in g.symbols for g in games.values())]
    players = [*strategies, "random"] if ours.game.moves else ["random"]
    play = play if play in players else players[0]
    tell({"players": [(name, capital(terms.name_of(name))) for name in players], "play": play})
    found = (
        compare(games, play=play) if len(games) > 1 else Comparison({"Yours": simulate(ours, play=play)}, ())
    )
    runs = list(found.runs.values())
    is_timed = all(run.pace for run in runs)
    figures, singles = _Figures(found, list(games.values())), []
    families: dict[str, list[Data]] = {}
    for name, (result, label) in figures.labels.items():
        if label:
            families.setdefault(result, []).append(figures.of(name, label))
        elif not (name == MINUTES and is_timed):
            singles.append(figures.of(name, figures.title(result)))
    tell(
        {
            "runs": [_run(name, run) for name, run in found.runs.items()],
            "length": figures.of(MINUTES if is_timed else None, "minutes" if is_timed else "steps"),
            "pace": runs[-1].pace.words if is_timed and runs[-1].pace else "",
            "families": [
                {"label": figures.title(result), "figures": own, "fairness": figures.fairness(result)}
                for result, own in families.items()
            ],
            "results": singles,
        }
    )


def _run(name: str, run: Simulation) -> Data:
    return {
        "name": name,
        "games": run.games,
        "unfinished": run.unfinished,
        "stop": run.stop and run.stop.message,
    }


class _Figures:
    """`labels` has each figure's result and, if that has parameters, the words for its arguments."""

    def __init__(self, found: Comparison, games: Sequence[Rules]) -> None:
        self._found, self._games = found, games
        self.labels = {
            name: (result.name, capital(", ".join(map(_argument, args, result.parameters))))
            for rules in reversed(games)
            for name, result, args in rules.game.outcomes
        }

    def title(self, result: str) -> str:
        rules = next(rules for rules in self._games if result in rules.symbols)
        return capital(passages.as_spelt(rules, terms.declared(rules, result)))

    def of(self, name: str | None, label: str) -> Data:
        estimates = [self._found.figure(game, name) for game in self._found.runs]
        difference = self._found.difference("Yours", name)
        return {
            "label": label,
            "isChance": any(each and each.is_chance for each in estimates),
            "estimates": [each.to_json() if each and each.mean is not None else None for each in estimates],
            "difference": difference and difference.to_json(),
        }

    def fairness(self, result: str) -> list[Data | None]:
        """Each game's verdict on whether this result differs between players or seats."""
        runs = self._found.runs.values()
        return [
            next((self._told(each) for each in run.fairness if each.result == result), None) for run in runs
        ]

    def _told(self, verdict: Fairness) -> Data:
        above, below = ([self.labels[name][1] for name in side] for side in (verdict.above, verdict.below))
        return {"real": verdict.real, "above": above, "below": below}


def _argument(value: Value, parameter: c.Local) -> str:
    return terms.numbered(value, parameter.type, terms.name_of(parameter.name))
