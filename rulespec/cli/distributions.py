"""What `odds --of` says about one table."""

from __future__ import annotations

import sys
from fractions import Fraction

from rulespec.cli import console
from rulespec.cli.estimates import columns
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.types import Value
from rulespec.lower.rules import Rules
from rulespec.markov.distribution import Distribution, Row
from rulespec.reporting import counted
from rulespec.text import narration

_LARGEST = Fraction(sys.float_info.max)


def report(rules: Rules, found: Distribution) -> list[str]:
    function = found.function
    ways = counted(found.out_of, "equally likely way")
    lines = [f"{console.paint(rules.title, 'bold')}: `{function.name}`, over {ways}"]
    if found.reads:
        state = "; ".join(narration.position(rules.game, found.state, found.reads))
        lines.append(f"It reads the state, which is taken as in an example's start: {state}")
    cases = _cases(found)
    rows = [[function.name, "ways", "chance", "exactly", "cases" if any(cases.values()) else ""]]
    for value, count in found.ways_by_value().items():
        chance = Fraction(count, found.out_of)
        shown = types.show(value, function.body.type)
        rows.append([shown, f"{count:,}", f"{float(chance):.4%}", str(chance), ", ".join(cases[value])])
    lines += ["", *columns(rows, words=(3, 4))]
    if (mean := found.mean()) is not None and not types.alike(function.body.type, types.BOOL):
        lines += ["", f"The mean is {mean}" + (f", or about {_float(mean):,.4f}." if mean % 1 else ".")]
    if faults := found.faults():
        count = sum(row.ways for row in faults)
        lines += [
            "",
            f"{console.paint('FLAW', 'red')}  It goes wrong in {count:,} of the {found.out_of:,} ways.",
            f"  In {_call(found, faults[0])}, {_message(faults[0])}.",
        ]
    return lines


def to_json(rules: Rules, found: Distribution) -> dict[str, object]:
    function, cases, faults = found.function, _cases(found), found.faults()

    def share(ways: int) -> dict[str, object]:
        return {"ways": ways, "chance": ways / found.out_of, "exact": str(Fraction(ways, found.out_of))}

    mean = found.mean()
    return {
        "game": rules.title,
        "options": rules.options,
        "table": function.name,
        "out_of": found.out_of,
        "values": [
            {"value": types.to_json(value, function.body.type), **share(ways), "cases": list(cases[value])}
            for value, ways in found.ways_by_value().items()
        ],
        "mean": None if mean is None else {"mean": _float(mean), "exact": str(mean)},
        "state": {
            rules.game.cell_names[cell]: types.to_json(found.state[cell], variable.type)
            for variable in found.reads
            for cell in variable.cells
        },
        "fault": None
        if not faults
        else {
            **share(sum(row.ways for row in faults)),
            "call": _call(found, faults[0]),
            "message": _message(faults[0]),
        },
    }


def _float(value: Fraction) -> float:
    """A number beyond floating point shows as the largest float; the fraction beside it is right."""
    return float(max(-_LARGEST, min(value, _LARGEST)))


def _cases(found: Distribution) -> dict[Value, dict[str, None]]:
    """The cases that give each value, in the order first met."""
    cases: dict[Value, dict[str, None]] = {}
    for row in found.rows:
        if not isinstance(row.value, c.Fault):
            cases.setdefault(row.value, {}).update(dict.fromkeys(row.cases))
    return cases


def _call(found: Distribution, row: Row) -> str:
    shown = map(types.show, row.args, (parameter.type for parameter in found.function.parameters))
    return found.function.name + (f"({', '.join(shown)})" if row.args else "")


def _message(row: Row) -> str:
    assert isinstance(row.value, c.Fault)
    return narration.fault(row.value)
