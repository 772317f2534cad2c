"""Prose lines and quoted labels to text with `{e}` insertions."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.errors import Place, RulesError, error
from rulespec.language import BRACES
from rulespec.syntax import tree as t
from rulespec.syntax.grammar import parse_line
from rulespec.syntax.scanner import Token, tokenize

_HOW = "write `{name}` to insert a value, or `{{` and `}}` for plain braces"


def paragraphs(lines: Sequence[Token]) -> tuple[t.Text, ...]:
    """Join prose lines into paragraphs, which a bare `>` parts."""
    groups: list[list[Token]] = [[]]
    for line in lines:
        if line.text.strip():
            groups[-1].append(line)
        else:
            groups.append([])
    return tuple(_paragraph(group) for group in groups if group)


def label(quoted: t.Text) -> t.Text:
    """Find the insertions of a quoted text."""
    place = quoted.place
    source = str(quoted.parts[0])
    return t.Text(place, _joined(_parts(source, place, place.column + 1)), source)


def _paragraph(lines: list[Token]) -> t.Text:
    parts: list[str | t.Expr] = []
    for line in lines:
        margin = len(line.text) - len(line.text.lstrip())
        parts += [" " if parts else "", *_parts(line.text.strip(), line.place, line.place.column + margin)]
    return t.Text(
        lines[0].place.to(lines[-1].place), _joined(parts), " ".join(line.text.strip() for line in lines)
    )


def _parts(text: str, line: Place, column: int) -> list[str | t.Expr]:
    parts: list[str | t.Expr] = []
    done = 0
    for found in BRACES.finditer(text):
        parts.append(text[done : found.start()])
        done = found.end()
        if found[0] in ("{{", "}}"):
            parts.append(found[0][0])
        elif tokens := list(tokenize(found[1] or "", line.file, line.line, column + found.start() + 1)):
            parts.append(_insertion(tokens))
        else:
            place = Place(line.file, line.line, column + found.start(), line.line, column + done)
            raise error("prose-brace", f"`{found[0]}` inserts nothing", place, _HOW)
    return [*parts, text[done:]]


def _insertion(tokens: list[Token]) -> t.Expr:
    try:
        expression: t.Expr = parse_line(tokens, "expression")
    except RulesError as failure:
        if failure.problems[0].code not in ("syntax", "loose-prose"):
            raise
        place = tokens[0].place.to(tokens[-1].place)
        raise error("prose-brace", "what stands between these braces is no value", place, _HOW) from None
    return expression


def _joined(parts: list[str | t.Expr]) -> tuple[str | t.Expr, ...]:
    joined: list[str | t.Expr] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        elif part != "":
            joined.append(part)
    return tuple(joined)
