"""A game and its pictures as the engine takes them: the `Game` of `engine/types.d.ts`."""

from __future__ import annotations

import itertools

from rulespec.ir import core as c
from rulespec.ir.program import Program
from rulespec.javascript.expressions import numeric
from rulespec.javascript.script import Code
from rulespec.javascript.statements import Emitter
from rulespec.pictures import ink, picture, svg
from rulespec.pictures.picture import Picture


def definition(rules: Program, emitter: Emitter, pictures: list[Picture]) -> Code:
    game = rules.game

    def action(action: c.Action) -> Code:
        return emitter.script.constant(
            {
                "name": action.name,
                "parameters": [{"name": p.name, "type": emitter.type(p.type)} for p in action.parameters],
                "legal": emitter.legal(action.guard) if action.by else None,
                "guard": None if action.by else emitter.function(action.guard),
                "by": action.by and emitter.function(action.by),
                "run": emitter.procedure(action.procedure),
                "overriddenBy": action.overridden_by,
            }
        )

    def variable(variable: c.Variable) -> Code:
        runs = [(numeric(value), len(list(run))) for value, run in itertools.groupby(variable.start)]
        fields = {"name": variable.name, "type": emitter.type(variable.type), "offset": variable.offset}
        return emitter.script.constant(
            fields | {"indexes": list(map(emitter.type, variable.indexes)), "start": runs}
        )

    results = [
        {
            "name": result.name,
            "parameters": [emitter.type(parameter.type) for parameter in result.parameters],
            "type": emitter.type(result.body.type),
            "value": emitter.function(result),
        }
        for result in game.results
    ]
    drawn = [
        {"name": p.name, "title": p.title, "isPosition": p.is_position, "run": emitter.procedure(p.procedure)}
        for p in pictures
    ]
    return emitter.script.constant(
        {
            "title": game.title,
            "options": list(rules.options.items()),
            "variables": list(map(variable, game.variables)),
            "setup": action(game.setup),
            "rules": list(map(action, game.rules)),
            "moves": list(map(action, game.moves)),
            "finish": emitter.expression(game.finish),
            "results": results,
            "pictures": drawn,
            "style": emitter.script.constant(_style()),
        }
    )


def _style() -> dict[str, object]:
    """So that pictures look the same, and have the same limits, as in the book."""
    return {
        "palette": ink.PALETTE,
        "fonts": ink.FONTS,
        "outlines": svg.OUTLINES,
        "light": list(svg.LIGHT.items()),
        "ranges": [(name, *ends) for name, ends in picture.RANGES.items()],
        "mostShapes": picture.MOST_SHAPES,
    }
