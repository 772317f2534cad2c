"""Draws a comparison: a panel for each result, with each game's mean and its interval."""

from __future__ import annotations

import io
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import MaxNLocator

from rulespec.simulation.comparison import Comparison

MOST_PANELS = 36
_ACROSS = 3
_INK, _REAL = "#444444", "#b3420e"
_KEY = "Dots are means, and bars their 95% intervals. A diamond really differs from the first game."

# An author's words are never mathematics, and the same figures give the same bytes.
_STYLE: Any = {"text.parse_math": False, "svg.hashsalt": "rulespec", "font.size": 9}
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def chart(comparison: Comparison, format_: str) -> bytes:
    """`format_` is png, svg or pdf. If there are too many results, those that really differ come first."""
    differing = {each.result for each in comparison.differences if each.real}
    kept = sorted(comparison.results, key=lambda result: result not in {None, *differing})[:MOST_PANELS]
    results = [result for result in comparison.results if result in kept]
    across, down = min(_ACROSS, len(results)), -(-len(results) // _ACROSS)
    data = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        sheet = Sheet(
            (max(7.5, 1.5 + 2.6 * across), 0.4 + down * (0.7 + 0.32 * len(comparison.runs))),
            layout="constrained",
        )
        for place, result in enumerate(results):
            _panel(sheet.add_subplot(down, across, place + 1), comparison, result, named=place % across == 0)
        left_out = len(comparison.results) - len(results)
        sheet.supxlabel(_KEY + (f"\n{left_out:,} more results are not shown." if left_out else ""), size=8)
        sheet.savefig(data, format=format_, dpi=150, metadata=_NO_DATE[format_])
    return data.getvalue()


def _panel(axes: Any, comparison: Comparison, result: str | None, named: bool) -> None:
    names, chances = list(comparison.runs), True
    for row, name in enumerate(names):
        figure = comparison.figure(name, result)
        if not figure or figure.mean is None or comparison.runs[name].stop or abs(figure.mean) > 1e100:
            continue
        chances &= figure.is_chance
        real = bool((difference := comparison.difference(name, result)) and difference.real)
        if not row:
            axes.axvline(figure.mean, color=_INK, linestyle=":", linewidth=0.8)
        if figure.low is not None:
            axes.plot([figure.low, figure.high], [row, row], color=_REAL if real else _INK)
        axes.plot(figure.mean, row, "D" if real else "o", color=_REAL if real else _INK, markersize=5)
    axes.set_title(result or "steps", loc="left", weight="bold", size=9)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_yticks(
        range(len(names)), [textwrap.fill(name, 28, max_lines=2) if named else "" for name in names]
    )
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if chances:
        axes.xaxis.set_major_formatter(lambda chance, _: f"{100 * chance:.6g}%")
    axes.margins(x=0.1)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
