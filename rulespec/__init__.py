"""Write a game's rules once; play them, check them, get their odds and publish their rulebook.

The names here are the whole public API. They load on first use, so that the command starts quickly.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from rulespec.version import VERSION as __version__

if TYPE_CHECKING:
    from rulespec.checking.report import Finding, Report
    from rulespec.checking.run import check
    from rulespec.errors import Problem, RulesError
    from rulespec.loading import load
    from rulespec.lower.rules import Rules
    from rulespec.markov.exact import Odds, odds
    from rulespec.rulebook.publish import Book, book
    from rulespec.simulation.monte_carlo import Simulation, simulate

_HOMES = {
    "Book": "rulespec.rulebook.publish",
    "Finding": "rulespec.checking.report",
    "Odds": "rulespec.markov.exact",
    "Problem": "rulespec.errors",
    "Report": "rulespec.checking.report",
    "Rules": "rulespec.lower.rules",
    "RulesError": "rulespec.errors",
    "Simulation": "rulespec.simulation.monte_carlo",
    "book": "rulespec.rulebook.publish",
    "check": "rulespec.checking.run",
    "load": "rulespec.loading",
    "odds": "rulespec.markov.exact",
    "simulate": "rulespec.simulation.monte_carlo",
}

__all__ = [
    "Book", "Finding", "Odds", "Problem", "Report", "Rules", "RulesError", "Simulation", "__version__",
    "book", "check", "load", "odds", "simulate",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulespec' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
