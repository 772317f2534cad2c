"""Ticks a house rule or sets an option in a variant's text, and leaves all else of it as it was.

It works on the scanner's lines, so it does not matter if some other line is half typed.
"""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.decoding import plain_row
from rulespec.errors import error
from rulespec.syntax.scanner import LogicalLine, Token, is_name, scan, tokenize


def _code(text: str) -> list[LogicalLine]:
    return [line for line in scan(text, "", []) if line.kind == "code"]


def _words(line: LogicalLine) -> list[str]:
    return [token.text for token in line.tokens]


def _header(text: str) -> LogicalLine | None:
    for line in _code(text)[:1]:
        match _words(line):
            case ["variant", _, "of", base, *rest] if is_name(base) and rest[:1] in ([], ["with"]):
                return line
    return None


def stacked(text: str) -> list[str] | None:
    """The names after `with` in the first line, if that is a variant's."""
    return [word for word in _words(line)[5:] if word != ","] if (line := _header(text)) else None


def with_rules(text: str, names: Sequence[str]) -> str:
    if not (line := _header(text)):
        hint = 'start the file with a line such as `variant "Ours" of bunko`'
        raise error("missing-header", "only a variant can have house rules", hint=hint)
    return _spliced(text, line.tokens[3], line.tokens[-1], f" with {', '.join(names)}" if names else "")


def settings(text: str) -> dict[str, LogicalLine]:
    return {line.tokens[1].text: line for line in _code(text) if _words(line)[:3:2] == ["set", "="]}


def with_option(text: str, name: str, value: str | None) -> str:
    """With no `value`, the file no longer sets it."""
    own, rows = settings(text), text.split("\n")
    if (line := own.get(name)) and value is not None:
        return _spliced(text, line.tokens[2], line.tokens[-1], f" {value}")
    if line:
        first, last = line.place.line - 1, line.place.end_line
        kept = _comments(rows[first:last])
        # Her prose must not pass to the next line, so an empty one parts them.
        has_prose = any(row.lstrip().startswith(">") for row in _rows_above(rows, first))
        is_alone = (
            not kept
            and not has_prose
            and not rows[first - 1].strip()
            and not "".join(rows[last:][:1]).strip()
        )
        return "\n".join([*rows[: first - is_alone], *kept, *[""] * has_prose, *rows[last:]])
    if value is None:
        return text
    if not own:
        return appended(text, f"set {name} = {value}\n")
    last = max(line.place.end_line for line in own.values())
    return "\n".join([*rows[:last], f"{_margin(text)}set {name} = {value}", *rows[last:]])


def appended(text: str, lines: str) -> str:
    """After an empty line, so that no prose above passes to them."""
    margin = _margin(text)
    return text.rstrip("\n") + "\n\n" + "".join(margin + row for row in lines.splitlines(keepends=True))


def _margin(text: str) -> str:
    """Text that was pasted is often indented as a whole."""
    for line in _code(text)[:1]:
        return plain_row(text.split("\n")[line.place.line - 1])[: line.place.column - 1]
    return ""


def _rows_above(rows: Sequence[str], number: int) -> Sequence[str]:
    start = number
    while start and rows[start - 1].lstrip().startswith((">", "#")):
        start -= 1
    return rows[start:number]


def _comments(rows: Sequence[str]) -> list[str]:
    return [
        token.text for row in rows for token in tokenize(plain_row(row), "", 1) if token.kind == "comment"
    ]


def _spliced(text: str, after: Token, last: Token, words: str) -> str:
    """With `words` for all that follows one token up to the end of another. Comments there are kept."""
    rows = text.split("\n")
    first, end = after.place.line - 1, last.place.end_line - 1
    head, tail = plain_row(rows[first]), plain_row(rows[end])
    comments = "".join(f"  {comment}" for comment in _comments(rows[first:end]))
    row = head[: after.place.end_column - 1] + words + tail[last.place.end_column - 1 :] + comments
    return "\n".join([*rows[:first], row, *rows[end + 1 :]])
