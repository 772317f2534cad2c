"""Write a game's rules once; play them, check them, get their odds and publish their rulebook.

The names here are the whole public API. They load on first use, so that the command starts quickly.
No module of the package may share a name with one of them, since importing it would hide the name.
"""

# This is also the command's first line, so Ctrl-C is seen to before anything else is imported.
try:
    from rulespec.interrupts import guard_command as _guard_command

    _guard_command()
except KeyboardInterrupt:
    from rulespec.interrupts import guard_command as _guard_command

    _guard_command(pressed=True)

import importlib
from typing import TYPE_CHECKING

from rulespec.version import VERSION as __version__

if TYPE_CHECKING:
    from rulespec.checking.report import Finding, Report
    from rulespec.checking.run import check
    from rulespec.diffing.differences import diff
    from rulespec.diffing.records import Differences
    from rulespec.errors import Place, Problem, RulesError
    from rulespec.exporting.formats import Export, export
    from rulespec.loading import load
    from rulespec.lower.rules import Rules
    from rulespec.markov.exact import odds
    from rulespec.markov.report import Odds
    from rulespec.markov.solving.expectations import Figure
    from rulespec.replaying import replay
    from rulespec.rulebook.publish import Book, book
    from rulespec.runtime.review import Flaw
    from rulespec.runtime.session import Session, start
    from rulespec.runtime.strategies import plays
    from rulespec.simulation.comparison import Comparison, Difference, compare
    from rulespec.simulation.monte_carlo import Simulation, simulate
    from rulespec.simulation.tally import Estimate

_HOMES = {
    "checking.report": "Finding Report",
    "checking.run": "check",
    "diffing.differences": "diff",
    "diffing.records": "Differences",
    "errors": "Place Problem RulesError",
    "exporting.formats": "Export export",
    "loading": "load",
    "lower.rules": "Rules",
    "markov.exact": "odds",
    "markov.report": "Odds",
    "markov.solving.expectations": "Figure",
    "replaying": "replay",
    "rulebook.publish": "Book book",
    "runtime.review": "Flaw",
    "runtime.session": "Session start",
    "runtime.strategies": "plays",
    "simulation.comparison": "Comparison Difference compare",
    "simulation.monte_carlo": "Simulation simulate",
    "simulation.tally": "Estimate",
}

__all__ = [
    "Book", "Comparison", "Difference", "Differences", "Estimate", "Export", "Figure", "Finding", "Flaw",
    "Odds", "Place", "Problem", "Report", "Rules", "RulesError", "Session", "Simulation", "__version__",
    "book", "check", "compare", "diff", "export", "load", "odds", "plays", "replay", "simulate", "start",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(f"rulespec.{home}"), name)
    raise AttributeError(f"module 'rulespec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
