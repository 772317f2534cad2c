"""A game as one ES module with no imports."""

from __future__ import annotations

from rulespec.ir.program import Program
from rulespec.javascript.bundle import ENGINE, bundle
from rulespec.javascript.definition import definition
from rulespec.javascript.script import Script
from rulespec.javascript.statements import Emitter
from rulespec.output.sealed import BLANK_SEAL, sealed
from rulespec.pictures.picture import pictures


def module_text(rules: Program) -> str:
    script = Script()
    game = script.giving(definition(rules, Emitter(script), pictures(rules)))
    lines = [
        f"// {BLANK_SEAL}",
        f"const engine = {bundle(ENGINE / 'exported.js')};",
        f"export const {{ title, replay, steps, draw }} = engine.exported({game});",
    ]
    return sealed("\n".join(lines) + "\n")
