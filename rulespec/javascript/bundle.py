"""Joins our ES modules into one script, since neither a page in a folder nor an export may import any.

It knows just the forms that they use: `import { a, b } from "path";` and `export` before a declaration.
"""

from __future__ import annotations

import re
from pathlib import Path

ENGINE = Path(__file__).with_name("engine")
_IMPORT = re.compile(r'^import (\{[^}]*\}|\* as \w+) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function\*?|const|class) (\w+))", re.MULTILINE)
_COMMENT = re.compile(r"/\*\*.*?\*/|^ *//[^\n]*", re.DOTALL | re.MULTILINE)


def modules(entry: Path) -> list[Path]:
    """It and all that it imports, each after those that it needs."""
    found: list[Path] = []

    def visit(path: Path) -> None:
        if path not in found:
            for _, target in _IMPORT.findall(path.read_text(encoding="utf-8")):
                visit((path.parent / target).resolve())
            found.append(path)

    visit(entry.resolve())
    return found


def bundle(entry: Path) -> str:
    """An expression whose value has the exports of `entry`. Comments and indents are left out."""
    names = {path: f"module{number}" for number, path in enumerate(modules(entry))}
    parts = [f"const {name} = {_closure(path, names)};" for path, name in names.items()]
    return "\n".join(["(() => {", '"use strict";', *parts, f"return {names[entry.resolve()]};", "})()"])


def _closure(path: Path, names: dict[Path, str]) -> str:
    def imported(found: re.Match[str]) -> str:
        return f"const {found[1].removeprefix('* as ')} = {names[(path.parent / found[2]).resolve()]};"

    text = _IMPORT.sub(imported, _COMMENT.sub("", path.read_text(encoding="utf-8")))
    lines = filter(None, map(str.strip, _EXPORT.sub("", text).split("\n")))
    return "\n".join(["(() => {", *lines, f"return {{ {', '.join(_EXPORT.findall(text))} }};", "})()"])
