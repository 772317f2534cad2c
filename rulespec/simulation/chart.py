"""Draws a comparison: a panel for each result, with each game's mean and its interval."""

from __future__ import annotations

import html
import math
from collections.abc import Sequence
from decimal import Decimal
from importlib import resources

from rulespec.errors import Problem, error
from rulespec.pictures.ink import clean
from rulespec.simulation.comparison import Comparison
from rulespec.simulation.tally import Estimate
from rulespec.typesetting import typesetter

MOST_PANELS = 36
_ACROSS = 3
_LONGEST_NAME = 120
_TITLE = "A comparison of games"
_KEY = "Dots are means, and bars their 95% intervals. A diamond really differs from the first game."
# How many letters of labels fit along one axis, and the most ticks that it may have.
_AXIS_LETTERS = 30
_MOST_TICKS = 5


def chart(comparison: Comparison, format_: str) -> bytes:
    """`format_` is png, svg or pdf. If there are too many results, those that really differ come first."""
    results, names = _shown(comparison), list(map(_label, comparison.runs))
    left_out = len(comparison.in_order) - len(results)
    data = {
        "title": _TITLE,
        "names": names,
        "across": _ACROSS,
        "panels": [_panel(comparison, result) for result in results],
        "key": _KEY + (f"\n{left_out:,} more results are not shown." if left_out else ""),
    }
    template = resources.files("rulespec.simulation").joinpath("chart.typ").read_bytes()
    try:
        drawn = typesetter.typeset(template, data, format_)
    except RuntimeError as failure:
        raise error("cannot-write", f"Typst could not draw the chart: {failure}") from None
    if format_ != "svg":
        return drawn
    # The letters are outlines, which look the same everywhere but say nothing to a search or a screen reader.
    words = f"{_TITLE}: {', '.join(names)}. Panels: {', '.join(_label(each or 'steps') for each in results)}."
    return drawn.replace(b">", f"><title>{html.escape(words)}</title>".encode(), 1)


def font_warnings(comparison: Comparison) -> list[Problem]:
    names = (*comparison.runs, *filter(None, _shown(comparison)))
    return typesetter.font_warnings(list(map(_label, names)), "chart")


def _shown(comparison: Comparison) -> list[str | None]:
    differing = {each.result for each in comparison.differences if each.real}
    kept = sorted(comparison.in_order, key=lambda result: result not in {None, *differing})[:MOST_PANELS]
    return [result for result in comparison.in_order if result in kept]


def _label(name: str) -> str:
    return clean(name[:_LONGEST_NAME]) + "…" * (len(name) > _LONGEST_NAME)


def _panel(comparison: Comparison, result: str | None) -> dict[str, object]:
    """Places along the axis run from 0 to 1."""
    rows: dict[int, tuple[Estimate, bool]] = {}
    for row, (name, run) in enumerate(comparison.runs.items()):
        figure, difference = comparison.figure(name, result), comparison.difference(name, result)
        if figure and figure.mean is not None and not run.stop and abs(figure.mean) <= 1e100:
            rows[row] = figure, bool(difference and difference.real)
    figures = [figure for figure, _ in rows.values()]
    ends = (end for figure in figures for end in (figure.low, figure.mean, figure.high))
    low, high = _span([end for end in ends if end is not None and math.isfinite(end)])

    def at(value: float | None) -> float | None:
        return None if value is None else min(1.0, max(0.0, (value - low) / (high - low)))

    points = [
        {"row": row, "mean": at(figure.mean), "low": at(figure.low), "high": at(figure.high), "real": real}
        for row, (figure, real) in rows.items()
    ]
    marks = ticks(low, high, all(figure.is_chance for figure in figures)) if figures else []
    return {
        "title": _label(result or "steps"),
        "first": at(rows[0][0].mean) if 0 in rows else None,
        "points": points,
        "ticks": [(at(value), label) for value, label in marks],
    }


def _span(values: Sequence[float]) -> tuple[float, float]:
    low, high = min(values, default=0.0), max(values, default=0.0)
    largest = max(abs(low), abs(high))
    margin = (high - low) / 10 if high - low > largest * 1e-12 else largest / 16 or 0.06
    return low - margin, high + margin


def ticks(low: float, high: float, chances: bool) -> list[tuple[float, str]]:
    """Round values between these, 1, 2 or 5 times a power of ten apart: as many as have room for labels."""
    power = math.floor(math.log10(high - low)) - 1
    found: list[tuple[float, str]] = []
    for step in (Decimal(times).scaleb(power) for times in (1, 2, 5, 10, 20, 50, 100)):
        counts = range(math.ceil(Decimal(low) / step), math.floor(Decimal(high) / step) + 1)
        values = [count * step for count in counts if not chances or 0 <= count * step <= 1]
        found = [(float(value), _written(value, chances)) for value in values] or found[:1]
        longest = max((len(label) + 1 for _, label in found), default=0)
        if len(counts) <= _MOST_TICKS and longest * float(Decimal(high - low) / step) <= _AXIS_LETTERS:
            break
    return found


def _written(value: Decimal, chance: bool) -> str:
    shown = (value * 100 if chance else value).normalize()
    words = f"{shown:,f}" if -6 <= shown.adjusted() < 9 else f"{shown:e}"
    return words.replace("-", "−") + "%" * chance
