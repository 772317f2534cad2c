"""What the editor shows: colours, errors, completions, and the manual's recipes."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from pathlib import PurePath

from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype

from rulespec.diffing import glossary
from rulespec.editor import diagnostics
from rulespec.editor.analysis import Analysis
from rulespec.editor.completer import completions
from rulespec.editor.highlighting import RulesLexer
from rulespec.errors import Problem
from rulespec.lower.rules import Rules
from rulespec.shipped import shipped
from rulespec.workbench.folder import Draft
from rulespec.workbench.jobs import Data

# The first that fits names a token's class in the stylesheet.
_CLASSES = (
    (Comment, "comment"), (String.Doc, "prose"), (String, "text"), (Keyword, "keyword"),
    (Operator.Word, "keyword"), (Number, "number"), (Name.Function, "declared"), (Name.Builtin, "built-in"),
)  # fmt: skip
_RECIPE = re.compile(r'^### (.+)\n\n((?s:.*?))```rules\nvariant ".*" of (\w+)\n+((?s:.*?))```', re.MULTILINE)


def colours(text: str) -> list[list[tuple[str, str]]]:
    """For each row, its pieces and the class of each."""
    rows: list[list[tuple[str, str]]] = [[]]
    for _, token, piece in RulesLexer().get_tokens_unprocessed(text + "\n"):
        kind = next((name for parent, name in _CLASSES if is_token_subtype(token, parent)), "")
        for number, part in enumerate(piece.split("\n")):
            rows += [[]] if number else []
            if part and rows[-1] and rows[-1][-1][1] == kind:
                part = rows[-1].pop()[0] + part
            rows[-1] += [(part, kind)] if part else []
    return rows[:-1]


def problems(draft: Draft) -> Data:
    analysis = draft.analysis()
    marks = [mark(severity, problem, analysis) for severity, problem in diagnostics.as_typed(analysis)]
    rules = analysis.loaded if isinstance(analysis.loaded, Rules) else None
    return {"loads": bool(rules), "title": rules and rules.title, "problems": marks}


def mark(severity: str, problem: Problem, analysis: Analysis) -> Data:
    """Of a problem that `diagnostics` has put at a place in the open file."""
    files = {str(analysis.path): "line "}
    also = [
        f"{note} ({files.get(at.file, f'{PurePath(at.file).name}:')}{at.line})" for at, note in problem.also
    ]
    place = problem.place
    span = place and [place.line, place.column, place.end_line, place.end_column]
    return {
        "severity": severity,
        "message": problem.message,
        "hint": problem.hint,
        "also": also,
        "span": span,
    }


def offers(draft: Draft, line: int, column: int) -> list[Data]:
    found = completions(draft.analysis(), line, column)
    return [{"word": each.word, "detail": each.detail or each.kind, "prose": each.prose} for each in found]


def helps(draft: Draft) -> Data:
    """The recipes, those for this game first, and the words that the game explains."""
    analysis = draft.analysis()
    game = analysis.sources[0].name if analysis.sources else ""
    recipes = [recipe | {"fits": recipe["game"] == game} for recipe in _recipes()]
    words = glossary.words(analysis.rules) if analysis.rules else []
    return {
        "recipes": sorted(recipes, key=lambda each: not each["fits"]),
        "words": [w.to_json() for w in words],
    }


@functools.cache
def _recipes() -> tuple[Data, ...]:
    page = shipped("docs", "house-rules.md").read_text(encoding="utf-8")
    return tuple(_read(page.partition("\n## Recipes\n")[2].partition("\n## ")[0]))


def _read(section: str) -> Iterator[Data]:
    for title, words, game, code in _RECIPE.findall(section):
        plain = re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", " ".join(words.split()))
        yield {"title": title, "words": plain, "game": game, "code": code}
