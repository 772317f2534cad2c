"""Tokenises a text, and nests its logical lines by indentation (the off-side rule)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rulespec import limits
from rulespec.decoding import plain_row
from rulespec.errors import Place, Problem

# A word takes in all that is not ASCII, for the vowel signs of many scripts are not letters to `\w`.
_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<comment>\#.*)
    | (?P<number>[0-9]++(?!\w))
    | (?P<word>(?:\w|[^\x00-\x7f\s“”„«»−])++)
    | (?P<text>"(?:[^"\\]|\\.)*+" | “(?:[^“”]|“[^“”]*+”)*+” | ["“”„«](?:[^"“”«»\\]|\\.)*+["“”»])
    | (?P<symbol>\.\.|//|[=!<>+\-]=|−=?|["“”„«].*|\S)
    )""",
    re.VERBOSE,
)
# Word processors put these in place of a minus. Between two numbers, `1–6`, the dash is more likely a range.
_MINUSES = {"−": "-", "−=": "-=", "–": "-"}


_CLOSERS = {"(": ")", "[": "]"}
STATEMENT_WORDS = (
    "when", "let", "var", "if", "elif", "else", "for", "while", "roll", "pick", "shuffle", "draw", "tell",
)  # fmt: skip
_CONTINUING = {"and", "or", "implies", "+", "-", "*", "//", "%", "==", "!=", "<", "<=", ">", ">=", "|"}
# These are operators only after a value. Elsewhere they may be names.
_AFTER_A_VALUE = {"in", "if", "else"}
_BEFORE_A_NAME = {
    "and", "or", "implies", "not", "in", "else", "when", "of", "into", "where", "weight", "with", "case",
    "expect", "require", "do", "forbid", "remove", "reword", "disable", "decides", "note", "include",
}  # fmt: skip
_DECLARING = re.compile(
    r"(def|state|option|type|dice|table|step|rule|move|result|invariant|possible|example|picture"
    r"|extend|replace|private|remove|reword|section|finish|require|forbid|must|note|disable|decides|scoresheet)"
    r"\s+(?!(?:if|else|for|in|and|or|implies|not)\b)[\w\"“]|(setup|(progress|strategy)\s+\w+)\s*:"
)


class Token(NamedTuple):
    kind: str
    text: str
    place: Place


@dataclass
class LogicalLine:
    """One line of code with its continuations, or one line of prose, and the block under it."""

    kind: Literal["code", "prose", "blank", "broken"]
    indent: str
    tokens: list[Token]
    block: list[LogicalLine] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return self.tokens[0].place.to(self.tokens[-1].place)


def tokenize(text: str, file: str, line: int, column: int = 1) -> Iterator[Token]:
    """The tokens of one physical line, its comment among them."""
    for found in _TOKEN.finditer(text.rstrip()):
        kind = found.lastgroup or ""
        start, end = found.span(kind)
        place = Place(file, line, start + column, line, end + column)
        if found[kind] in _MINUSES:
            yield Token("symbol", _MINUSES[found[kind]], place)
        else:
            yield Token(kind, found[kind], place)


def is_name(text: str) -> bool:
    """Persian and some Indic scripts write a joiner inside a word."""
    return text.isidentifier() or (text[:1] + re.sub("[\u200c\u200d]", "", text[1:])).isidentifier()


def scan(text: str, file: str, problems: list[Problem]) -> list[LogicalLine]:
    """The top-level lines of a file. A line that cannot be read is `broken`, and is in `problems`."""
    lines = list(_logical_lines([plain_row(row) for row in text.split("\n")], file, problems))
    # Text that was pasted is often indented as a whole.
    code = [line for line in lines if line.kind in ("code", "broken")]
    if code and (margin := code[0].indent):
        for line in lines if all(line.indent.startswith(margin) for line in code) else code[:1]:
            line.indent = line.indent.removeprefix(margin)
    return _nest(lines, problems)


def _logical_lines(rows: list[str], file: str, problems: list[Problem]) -> Iterator[LogicalLine]:
    number = 0
    after_blank = False
    while number < len(rows):
        row = rows[number]
        body = row.lstrip()
        indent = row[: len(row) - len(body)]
        number += 1
        if not body:
            if not after_blank:
                yield LogicalLine("blank", "", [])
        elif body.startswith(">"):
            place = Place(file, number, len(indent) + 2, number, len(row) + 1)
            yield LogicalLine("prose", indent, [Token("prose", body[1:], place)])
        elif not body.startswith("#"):
            line = LogicalLine("code", indent, [])
            number = _read_code(line, rows, number, file, problems)
            yield line
        after_blank = not body


def _read_code(line: LogicalLine, rows: list[str], number: int, file: str, problems: list[Problem]) -> int:
    """Fill `line` from row `number` on, and return the number of its last row."""
    brackets: list[Token] = []
    while True:
        for token in tokenize(rows[number - 1], file, number):
            if token.kind == "comment":
                break
            line.tokens.append(token)
            if len(line.tokens) > limits.LINE_TOKENS:
                raise limits.past("the number of words and signs in a line", limits.LINE_TOKENS, token.place)
            if token.text in _CLOSERS:
                brackets.append(token)
            elif token.text in (")", "]") and brackets:
                brackets.pop()
        if number == len(rows) or _DECLARING.match(rows[number].lstrip()):
            break
        if not brackets and not _goes_on(line, rows[number]):
            break
        number += 1
    if brackets:
        opener = brackets[-1]
        hint = f"add a `{_CLOSERS[opener.text]}`"
        problems.append(
            Problem("unclosed-bracket", f"this `{opener.text}` is never closed", opener.place, hint)
        )
        line.kind = "broken"
    return number


def _goes_on(line: LogicalLine, next_row: str) -> bool:
    """The value of a def is not joined here, since `let` lines may come before it."""
    last, words = line.tokens[-1].text, [token.text for token in line.tokens]
    if last in ("=", "+=", "-="):
        return {"def", "result"}.isdisjoint(words[:2]) and next_row.startswith(
            (f"{line.indent} ", f"{line.indent}\t")
        )
    if last in _AFTER_A_VALUE and (before := line.tokens[: -2 if words[-2:] == ["not", "in"] else -1]):
        kind, text, _ = before[-1]
        return kind == "number" or text in (")", "]") or (kind == "word" and text not in _BEFORE_A_NAME)
    return last in _CONTINUING


def _nest(lines: list[LogicalLine], problems: list[Problem]) -> list[LogicalLine]:
    top: list[LogicalLine] = []
    levels = [("", top)]
    waiting: list[LogicalLine] = []
    stray = None
    for line in lines:
        if line.kind in ("prose", "blank"):
            waiting.append(line)
            continue
        # Prose right above a line goes with that line, however it is indented.
        cut = max((i + 1 for i, held in enumerate(waiting) if held.kind == "blank"), default=0)
        _place_alone(waiting[:cut], levels, line.indent)
        indent, block = levels[-1]
        parent = next((held for held in reversed(block) if held.kind in ("code", "broken")), None)
        if line.indent != indent and line.indent.startswith(indent) and parent:
            levels.append((line.indent, parent.block))
            if len(levels) > limits.BLOCKS + 1:
                raise limits.past("the nesting of blocks", limits.BLOCKS, line.place)
        elif any(line.indent == known for known, _ in levels):
            stray = None
            while levels[-1][0] != line.indent:
                levels.pop()
        else:
            # One slip is one error, however many lines follow it.
            if stray is None or not line.indent.startswith(stray):
                problems.append(_stray_indent(line, indent, parent))
                stray = line.indent
            line.kind = "broken"
        levels[-1][1].extend([*waiting[cut:], line])
        waiting = []
    _place_alone([*waiting, LogicalLine("blank", "", [])], levels, "")
    return top


def _stray_indent(line: LogicalLine, above: str, neighbour: LogicalLine | None) -> Problem:
    if "\t" in line.indent + above and " " in line.indent + above:
        message = f"this line is indented with {_made_of(line.indent)}, but its block with {_made_of(above)}"
        hint = "editors differ on how wide a tab is: use only spaces, or only tabs"
        also = ((neighbour.tokens[0].place, f"indented with {_made_of(above)}"),) if neighbour else ()
        return Problem("mixed-indent", message, line.place, hint, also)
    message = "this line's indent matches no line above it"
    return Problem("bad-indent", message, line.place, "line it up with its block")


def _made_of(indent: str) -> str:
    return " and ".join(word for sign, word in (("\t", "tabs"), (" ", "spaces")) if sign in indent)


def _place_alone(lines: list[LogicalLine], levels: list[tuple[str, list[LogicalLine]]], coming: str) -> None:
    """Put prose that stands alone in the deepest open block that its indent reaches."""
    block = None
    for line in lines:
        if line.kind == "prose":
            block = next(b for indent, b in reversed(levels) if line.indent.startswith(indent))
            opens = len(coming) >= len(line.indent) > len(levels[-1][0])
            if opens and block and block[-1].kind == "code":
                block = block[-1].block
        if block is not None:
            block.append(line)
