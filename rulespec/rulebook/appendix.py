"""The exact rules: the code now in force, without prose, comments, examples or pictures."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rulespec.ir import types
from rulespec.language import say
from rulespec.link import voices
from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.rulebook.document import Block, Code, Heading, Page, paragraph
from rulespec.rulebook.outline import Section
from rulespec.syntax import tree as t
from rulespec.syntax.scanner import LogicalLine, scan

NAME = "exact-rules.md"
_INDENT = " " * 4
_ROOTS = (t.Option, t.Require, t.State, t.Setup, t.Rule, t.Move, t.Finish, t.Result, t.Claim, t.Restriction)


def page(rules: Rules, sections: Sequence[Section]) -> Page:
    stack = rules.stack
    roots = [e for e in stack.entries if isinstance(e.node, _ROOTS) and (not e.key or e.key in rules.symbols)]
    used = voices.used_by(stack, *(code for entry in roots for code in voices.code_of(entry)))
    used |= {
        name for name in rules.live if name in stack.named and not isinstance(stack.named[name].node, t.Note)
    }
    blocks: list[Block] = [
        paragraph(
            say(
                "These are the rules as the computer read and checked them, for settling an argument. "
                "You do not need them to play."
            )
        )
    ]
    for section in sections:
        entries = (part for part in section.parts if isinstance(part, Entry) and part in stack.entries)
        kept = [entry for entry in entries if entry in roots or entry.key in used]
        if kept:
            blocks += [Heading(section.heading)] if section.heading else []
            blocks.append(Code(_spaced("\n".join(_entry(rules, entry)) for entry in kept)))
    return Page(NAME, say("Exact rules"), say("Appendix: the exact rules"), tuple(blocks))


def _spaced(pieces: Iterable[str]) -> str:
    """Declarations of one line stand together."""
    found, was_long = "", False
    for piece in pieces:
        is_long = "\n" in piece
        found += ("\n\n" if is_long or was_long else "\n") + piece
        was_long = is_long
    return found.lstrip("\n")


def _entry(rules: Rules, entry: Entry) -> Iterator[str]:
    node, texts = entry.node, rules.stack.texts
    own = texts[node.place.file]
    if isinstance(node, t.Setup) and not node.body:
        yield "setup:"
    elif isinstance(node, t.Table):
        yield from _head(own, node)
        for case in sorted(entry.cases.values(), key=lambda case: case.node.condition is None):
            yield from (_INDENT + row for row in _head(texts[case.node.place.file], case.node))
    else:
        yield from _head(own, node)
        yield from _block(own, _line_at(own, node).block, _INDENT)
    if isinstance(node, t.Option):
        value = rules.game.options[entry.key]
        default = rules.expression(node.default)
        if getattr(default, "value", None) != value.value:
            yield f"set {node.name.text} = {types.show(value.value, value.type)}"
    for added in (each.node for each in entry.extensions if not isinstance(each.node, t.ExtendTable)):
        yield from _block(texts[added.place.file], [_line_at(texts[added.place.file], added)], "")


def _head(file: RulesFile, node: t.Line) -> list[str]:
    first, *rest = _rows(file, _line_at(file, node))
    return [first.removeprefix("replace").lstrip(), *rest]


def _block(file: RulesFile, lines: Sequence[LogicalLine], indent: str) -> Iterator[str]:
    for line in lines:
        if line.kind == "code" and not (
            line.tokens[0].text == "tell" and line.tokens[-1].kind == "text" and lines[1:]
        ):
            yield from (indent + row for row in _rows(file, line))
            yield from _block(file, line.block, indent + _INDENT)


def _rows(file: RulesFile, line: LogicalLine) -> list[str]:
    """The physical lines of one logical line, cut off after their last token."""
    ends = {token.place.line: token.place.end_column for token in line.tokens}
    source = _source(file)[0]
    first, *rest = (source[number - 1][: end - 1].expandtabs(4) for number, end in ends.items())
    margin = len(first) - len(first.lstrip())
    aligned = all(row[:margin].isspace() for row in rest) or not margin
    return [first.lstrip(), *(row[margin:] if aligned else _INDENT + textwrap.dedent(row) for row in rest)]


def _line_at(file: RulesFile, node: t.Line) -> LogicalLine:
    return _source(file)[1][node.place.line]


@functools.lru_cache(maxsize=64)
def _source(file: RulesFile) -> tuple[list[str], dict[int, LogicalLine]]:
    found: dict[int, LogicalLine] = {}
    pending = scan(file.text, str(file.path), [])
    while pending:
        line = pending.pop()
        if line.kind == "code":
            found[line.place.line] = line
            pending += line.block
    return file.text.split("\n"), found
