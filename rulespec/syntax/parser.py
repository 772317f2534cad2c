"""Nested logical lines to a syntax tree. Each line is parsed apart, so one run finds many errors."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulespec import limits
from rulespec.decoding import tidy
from rulespec.errors import Problem, RulesError, error, start_of
from rulespec.syntax import insertions
from rulespec.syntax import tree as t
from rulespec.syntax.grammar import parse_line
from rulespec.syntax.scanner import LogicalLine, Token, is_name, scan, tokenize

_BLOCK_WORDS = {
    "if", "elif", "else", "for", "rule", "move", "step", "setup", "extend", "table", "example", "picture",
    "progress", "strategy", "scoresheet", "while", "with",
}  # fmt: skip
_VALUE_WORDS = {
    "def", "result", "invariant", "possible", "forbid", "must", "note", "case", "otherwise", "finish",
    "require",
}  # fmt: skip
_INNER_STARTS = {
    "table": "table_line",
    "example": "example_line",
    "progress": "measure",
    "strategy": "preference",
    "scoresheet": "sheet_line",
    "with": "top",
}
_RESERVED = {"true", "false", "not"}
_VALUED = (
    t.Option | t.TypeDeclaration | t.Dice | t.State | t.Def | t.Table | t.Result | t.Parameter | t.Binder
    | t.Let | t.Var | t.Roll | t.Pick
)  # fmt: skip


def parse(text: str, file: str) -> t.File:
    """The syntax tree of a rules file. Raises `RulesError` with every line that is wrong."""
    if len(text) > limits.FILE_BYTES:
        raise limits.past("the number of bytes in this file", limits.FILE_BYTES, start_of(file))
    parser = _Parser()
    items = [item for item, _ in parser.block(scan(tidy(text), file, parser.problems), "top")]
    headers = [item for item in items if isinstance(item, t.Header)]
    code = [item for item in items if not isinstance(item, t.Remark)]
    if not parser.problems and (not code or not isinstance(code[0], t.Header)):
        hint = 'start with `game "Title"` or `variant "Title" of game`'
        place = code[0].place if code else start_of(file)
        parser.problems.append(Problem("missing-header", "this file does not say what it is", place, hint))
    for extra in headers[1:]:
        also = ((headers[0].place, "the first is here"),)
        parser.problems.append(
            Problem("second-header", "a file holds one game or variant", extra.place, "", also)
        )
    if parser.problems:
        raise limits.first_errors(sorted(parser.problems, key=lambda found: found.place or start_of(file)))
    return t.File(headers[0], tuple(item for item in items if item is not headers[0]))


def parse_expression(text: str, file: str) -> t.Expr:
    tokens = list(tokenize(text, file, 1))
    if not tokens:
        raise error("syntax", "an expression is missing", start_of(file))
    expression: t.Expr = parse_line(tokens, "expression")
    return expression


class _Parser:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._depth = 0

    def block(self, lines: list[LogicalLine], start: str) -> Iterator[tuple[Any, str]]:
        """Each line's node, with its prose and its own block, and the line's first word."""
        above: list[Token] = []
        for line in [*lines, LogicalLine("blank", "", [])]:
            if len(self.problems) > limits.ERRORS:
                return
            if line.kind == "prose":
                above += line.tokens
                continue
            words = self._prose(above)
            above = []
            if line.kind == "blank" and words:
                yield t.Remark(words[0].place, prose=words), ""
            elif line.kind == "code":
                self._depth += 1
                try:
                    yield self._line(line, start, words), line.tokens[0].text
                except RulesError as failure:
                    self.problems += failure.problems
                self._depth -= 1

    def _prose(self, lines: list[Token]) -> tuple[t.Text, ...]:
        try:
            return insertions.paragraphs(lines)
        except RulesError as failure:
            self.problems += failure.problems
            return ()

    def _line(self, line: LogicalLine, start: str, words: tuple[t.Text, ...]) -> Any:
        # The scanner counts indents, but blocks may also nest within one line.
        if self._depth > limits.BLOCKS + 1:
            raise limits.past("the nesting of blocks", limits.BLOCKS, line.tokens[0].place)
        line, lets = _reshaped(line)
        try:
            node = parse_line(line.tokens, start)
        except RulesError:
            if start in ("top", "statement"):
                self._look_inside(line)
            raise
        if lets:
            node = _with_lets(node, tuple(self._line(let, "statement", ()) for let in lets))
        if any(token.text in _RESERVED or token.text == "otherwise" for token in line.tokens):
            _check_names(node)
        if isinstance(node, t.Replace):
            if isinstance(node.declaration, t.Require):
                hint = "add another `require`, or replace an option that the old one reads"
                raise error("bad-replace", "a `require` has no name to replace it by", node.place, hint)
            return replace(node, declaration=self._filled(replace(node.declaration, prose=words), line))
        if isinstance(node, t.ReplaceCase):
            return replace(node, case=self._filled(replace(node.case, prose=words), line))
        return self._filled(replace(node, prose=words), line)

    def _look_inside(self, line: LogicalLine) -> None:
        """Find the errors in the block under a line that is itself wrong."""
        words = [token.text for token in line.tokens[:2]]
        word = words[-1] if words[0] in ("replace", "extend", "private") else words[0]
        if word in _BLOCK_WORDS:
            list(self.block(line.block, _INNER_STARTS.get(word, "statement")))

    def _filled(self, node: Any, line: LogicalLine) -> Any:
        code = [inner for inner in line.block if inner.kind in ("code", "broken")]
        if isinstance(node, t.Picture | t.Scoresheet) and node.title:
            node = replace(node, title=insertions.label(node.title))
        if isinstance(node, t.Column) and node.label:
            node = replace(node, label=insertions.label(node.label))
        if isinstance(node, t.Tell):
            node = replace(node, text=insertions.label(node.text))
        if isinstance(node, t.DrawShape):
            node = replace(node, attributes=tuple(map(_with_insertions, node.attributes)))
        if not hasattr(node, "body"):
            if code:
                hint = "line it up with the line above, or put a long expression in brackets"
                if (word := code[0].tokens[0].text) in ("and", "or", "implies", "+", "*", "==", "!="):
                    hint = f"to go on, put `{word}` at the end of the line above"
                raise error(
                    "bad-indent",
                    "this line is indented, but the one above opens no block",
                    code[0].place,
                    hint,
                )
            return node
        if not code:
            hint = "indent its lines below it, or take it out"
            raise error("empty-block", "nothing stands under this line", line.place, hint)
        if isinstance(node, t.With):
            return replace(node, body=tuple(_within(inner) for inner, _ in self.block(line.block, "top")))
        kind = node.kind if isinstance(node, t.Extend) else t.keyword(node).removeprefix("extend")
        if start := _INNER_STARTS.get(kind):
            return replace(node, body=tuple(inner for inner, _ in self.block(line.block, start)))
        return replace(node, body=self._statements(line.block))

    def _statements(self, lines: list[LogicalLine]) -> tuple[t.Statement, ...]:
        known = -1 if any(line.kind == "broken" for line in lines) else len(self.problems)
        body: list[t.Statement] = []
        last = None
        for node, word in self.block(lines, "statement"):
            before = None if last is None else body[last]
            if not isinstance(node, t.Branch):
                body.append(node)
            elif word == "if":
                body.append(t.If(node.place, (node,)))
            elif last is not None and isinstance(before, t.If) and before.branches[-1].condition is not None:
                body[last] = replace(before, branches=(*before.branches, node))
            elif len(self.problems) == known:
                hint = "line it up with its `if`"
                self.problems.append(
                    Problem("stray-else", f"this `{word}` follows no `if`", node.place, hint)
                )
            if body and not isinstance(body[-1], t.Remark):
                last = len(body) - 1
        return tuple(body)


def _within(item: t.Item | t.Header) -> t.Item:
    if isinstance(item, t.Header | t.With | t.Include | t.Decides):
        hint = "for lines that need several variants, write `with a, b:`" if isinstance(item, t.With) else ""
        raise error(
            "misplaced-line", "this line cannot stand under `with`", item.place, hint or "unindent it"
        )
    return item


def _with_lets(node: Any, lets: tuple[t.Let, ...]) -> Any:
    for field in ("declaration", "case"):
        if hasattr(node, field):
            return replace(node, **{field: _with_lets(getattr(node, field), lets)})
    field = "value" if hasattr(node, "value") else "condition" if getattr(node, "condition", None) else "when"
    value = getattr(node, field)
    return replace(node, **{field: t.LetIn(lets[0].place.to(value.place), lets, value)})


def _with_insertions(attribute: t.Attribute) -> t.Attribute:
    return (
        replace(attribute, value=insertions.label(attribute.value))
        if isinstance(attribute.value, t.Text)
        else attribute
    )


def _check_names(node: t.Node) -> None:
    """Refuse the few names that could be declared, but never used."""
    for part in t.walk(node):
        if isinstance(part, t.Case) and part.condition and part.name.text == "otherwise":
            hint = "write `otherwise: value`, with no `case` and no `when`"
            raise error("reserved-word", "a case cannot be called `otherwise`", part.name.place, hint)
        names = part.values if isinstance(part, t.Enum) else (part.name,) if isinstance(part, _VALUED) else ()
        for name in names:
            if name.text in _RESERVED:
                message = f"`{name.text}` has a meaning of its own, so nothing else can go by it"
                raise error("reserved-word", message, name.place, "choose another name")


def _is_let(line: LogicalLine) -> bool:
    first, name, sign = [*(token.text for token in line.tokens), "", ""][:3]
    return (first, sign) == ("let", "=") and is_name(name)


def _reshaped(line: LogicalLine) -> tuple[LogicalLine, list[LogicalLine]]:
    """Pull up a value that stands below any `let` lines. Push down a block that stands on this line."""
    tokens = line.tokens
    word = tokens[1 if tokens[0].text in ("replace", "private") and len(tokens) > 1 else 0].text
    if word == "extend" and tokens[1:] and tokens[1].text in ("def", "result"):
        word = tokens[1].text
    code = [inner for inner in line.block if inner.kind == "code"]
    if word in _VALUE_WORDS and tokens[-1].text in ("=", ":", "when", "require") and code:
        lets = list(itertools.takewhile(_is_let, code))
        if lets == code:
            hint = "write the value on a line of its own, under the `let` lines"
            raise error("syntax", "no value follows this `let`", lets[-1].place, hint)
        value = code[len(lets)]
        rest = [inner for inner in line.block if all(inner is not used for used in (*lets, value))]
        return LogicalLine("code", line.indent, tokens + value.tokens, value.block + rest), lets
    if word in _BLOCK_WORDS and not code:
        depth = 0
        for position, token in enumerate(tokens[:-1], 1):
            depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
            if token.text == ":" and depth == 0:
                inline = LogicalLine("code", line.indent, tokens[position:])
                return LogicalLine("code", line.indent, tokens[:position], [inline]), []
    return line, []
