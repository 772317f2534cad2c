"""LALR(1) parsing of one logical line by Lark, with keywords that depend on their context."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from rulespec import limits
from rulespec.cache import Cache
from rulespec.deadline import tick
from rulespec.shipped import shipped
from rulespec.syntax.builder import build
from rulespec.syntax.scanner import STATEMENT_WORDS, Token, is_name
from rulespec.version import VERSION

_STARTS = [
    "top",
    "table_line",
    "statement",
    "plain_statement",
    "example_line",
    "sheet_line",
    "measure",
    "preference",
    "expression",
]
_TERMINALS = {"word": "NAME", "number": "NUMBER", "text": "TEXT"}
# The parse tables let these end an open range wherever one stands, so they may yet be the name of its end.
_RANGE_ENDERS = {"where", "into", "weight"}


def grammar_file(name: str) -> Path:
    return shipped("grammars", name)


@cache
def _parser() -> tuple[lark.Lark, dict[str, str]]:
    """Threads can share the parser: each line has a session of its own, and Lark's lexer is never run."""
    parser = load_parser()
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


def load_parser() -> lark.Lark:
    """Working out the parse tables takes longer than loading a game, so the cache keeps them."""
    text = grammar_file("rules.lark").read_text(encoding="utf-8")
    cache, key = Cache("grammar"), repr((text, _STARTS, lark.__version__, sys.version_info[:2], VERSION))
    if stored := cache.get(key):
        return lark.Lark.load(json.loads(stored, object_pairs_hook=_numbered))
    parser = lark.Lark(text, parser="lalr", lexer="basic", start=_STARTS, keep_all_tokens=True)
    # `Lark.save` would pickle these two.
    data, memo = parser.memo_serialize([TerminalDef, Rule])
    cache.put(key, json.dumps({"data": data, "memo": memo}).encode())
    return parser


def _numbered(pairs: list[tuple[str, object]]) -> dict[str | int, object]:
    return {int(key) if key.isdigit() else key: value for key, value in pairs}


def parse_line(tokens: Sequence[Token], start: str) -> Any:
    """The syntax tree of one line, read by the grammar rule `start`."""
    tick()
    for token in tokens:
        if len(token.text) > limits.NAME_LENGTH and token.kind == "word":
            raise limits.past("the length of this name", limits.NAME_LENGTH, token.place)
        if len(token.text) > limits.DIGITS and token.kind == "number":
            raise limits.past("the number of digits in this number", limits.DIGITS, token.place)
    if parsed := _parsed(tokens, start):
        return build(parsed)
    from rulespec.syntax import mistakes

    rule = _readings(tokens, start)[0]
    position = _feed(tokens, rule)[1]
    # A failed parse has reduced too far to say what may follow, so this one stops short.
    spelling = {name: text for text, name in _parser()[1].items()}
    expected = {spelling.get(name, name) for name in _feed(tokens[:position], rule)[0].accepts()}
    failure = mistakes.Failure(tokens, position, expected, rule)
    raise mistakes.explain(failure, lambda mended: _parsed(mended, start) is not None)


def _readings(tokens: Sequence[Token], start: str) -> list[str]:
    """The grammar rules that may fit, likeliest first. A variable or step may be named like a keyword."""
    if start != "statement":
        return [start]
    first, second = tokens[0].text, tokens[1].text if tokens[1:] else ""
    if first not in STATEMENT_WORDS or second in ("=", "+=", "-="):
        return ["plain_statement"]
    # `if(x)` is far more likely to lack its colon than to call a step.
    either = second == "[" or (second == "(" and first not in ("if", "elif"))
    return ["statement", "plain_statement"] if either else ["statement"]


def _parsed(tokens: Sequence[Token], start: str) -> lark.Tree[lark.Token] | None:
    for rule in _readings(tokens, start):
        for names in ((), _RANGE_ENDERS):
            session, taken = _feed(tokens, rule, names)
            if taken == len(tokens):
                with contextlib.suppress(lark.UnexpectedToken):
                    parsed: lark.Tree[lark.Token] = session.feed_token(lark.Token("$END", ""))
                    return parsed
            if not any(token.text in _RANGE_ENDERS for token in tokens):
                break
    return None


def _feed(tokens: Sequence[Token], rule: str, names: Collection[str] = ()) -> tuple[Any, int]:
    """A parse under way, and how many tokens it took. Words in `names` are names wherever they can be."""
    parser, literals = _parser()
    session: Any = parser.parse_interactive(start=rule)
    for position, token in enumerate(tokens):
        choices = session.choices()
        terminal = literals.get(token.text, "")
        if terminal not in choices or (token.text in names and "NAME" in choices):
            terminal = _TERMINALS.get(token.kind, "")
        if terminal == "NAME" and not is_name(token.text):
            return session, position
        fed = lark.Token(terminal, token.text)
        fed.value = token
        try:
            session.feed_token(fed)
        except lark.UnexpectedToken:
            return session, position
    return session, len(tokens)
