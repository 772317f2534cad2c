"""Explains a parse error: by a table of patterns, or by a one-token repair that makes the line parse."""

from __future__ import annotations

import functools
import re
import tomllib
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulespec.errors import Place, RulesError, closest, error
from rulespec.syntax.scanner import STATEMENT_WORDS, Token, is_name

_BLOCKS = {
    "top": "top", "table_line": "table", "example_line": "example", "measure": "hint", "expression": "value",
    "preference": "strategy", "sheet_line": "scoresheet",
}  # fmt: skip
_WORDS = {"NAME": "a name", "TEXT": "a title in quotes", "$END": "the end of the line"}
_OPERATORS = {"+", "-", "*", "//", "%", "==", "!=", "<", "<=", ">", ">=", "in", "not", "and", "or", "implies"}
_LOOK_ALIKES = {
    "≤": "<=", "≥": ">=", "≠": "!=", "×": "*", "·": "*", "÷": "//", "…": "..", "–": "-", "—": "-", "‐": "-",
    "∧": "and", "∨": "or", "¬": "not", "→": "implies", "⇒": "implies", "∈": "in", "‘": '"', "’": '"',
}  # fmt: skip
# How many tokens on each side of the trouble the patterns see, beside those that start the line.
_NEAR = 30


@dataclass(frozen=True)
class Mistake:
    code: str
    line: str
    message: str
    hint: str


@dataclass(frozen=True)
class Failure:
    """A line, read as a `start`, whose token at `position` is none of `expected`."""

    tokens: Sequence[Token]
    position: int
    expected: Collection[str]
    start: str

    @property
    def text(self) -> str:
        return self.tokens[self.position].text if self.position < len(self.tokens) else ""

    @property
    def place(self) -> Place:
        if self.position < len(self.tokens):
            return self.tokens[self.position].place
        last = self.tokens[-1].place
        return Place(last.file, last.end_line, last.end_column, last.end_line, last.end_column + 1)


@functools.cache
def known_mistakes() -> list[Mistake]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return [Mistake(**entry) for entry in tomllib.loads(text)["mistake"]]


def explain(failure: Failure, parses: Callable[[Sequence[Token]], bool]) -> RulesError:
    """`parses` tries a mended line, so that a guess at a misspelt word is made only where it would help."""
    return _misspelt(failure, parses) or _odd_token(failure) or _by_sight(failure) or _in_general(failure)


def _misspelt(failure: Failure, parses: Callable[[Sequence[Token]], bool]) -> RulesError | None:
    tokens = failure.tokens
    suspects = [(failure.position, [word for word in failure.expected if word.islower()])]
    if failure.start == "plain_statement":
        suspects.append((0, list(STATEMENT_WORDS)))
    if failure.position:
        suspects.append((failure.position - 1, ["not"]))
    for position, words in suspects:
        if position == len(tokens) or tokens[position].kind != "word":
            continue
        token = tokens[position]
        if token.text in (*words, *STATEMENT_WORDS, *_OPERATORS):
            continue
        word = closest(token.text, words)
        if word and parses([*tokens[:position], token._replace(text=word), *tokens[position + 1 :]]):
            hint = f"did you mean `{word}`?" + (" Capitals matter" if word == token.text.lower() else "")
            return error("misspelt-word", f"there is no word `{token.text}` in the rules", token.place, hint)
    return None


def _odd_token(failure: Failure) -> RulesError | None:
    text = failure.text
    if text[:1] in ('"', "“", "”", "„", "«") and failure.tokens[failure.position].kind != "text":
        return error("bad-title", "these quotes are never closed", failure.place, 'add a `"` on this line')
    if text.isascii() or is_name(text) or failure.tokens[failure.position].kind == "text":
        return None
    at, odd = next(((i, x) for i, x in enumerate(text) if not is_name(f"a{x}")), (0, text[0]))
    plain = _LOOK_ALIKES.get(odd) or str(unicodedata.decimal(odd, unicodedata.normalize("NFKC", odd)))
    hint = f"write `{plain}`" if plain.isascii() else "a name is made of letters, digits and `_`"
    if odd == "–" and text[at + 1 :].isdigit():
        hint = "write `..` for a range, or `-` to subtract"
    name = unicodedata.name(odd, f"U+{ord(odd):04X}").lower()
    line, column = failure.place.line, failure.place.column + at
    place = Place(failure.place.file, line, column, line, column + 1)
    return error("odd-character", f"`{odd}` ({name}) has no meaning here", place, hint)


def _by_sight(failure: Failure) -> RulesError | None:
    seen = f"{_BLOCKS.get(failure.start, 'block')}:"
    spans: list[tuple[int, Token]] = []
    for position, token in enumerate(failure.tokens):
        if position < 4 or abs(position - failure.position) <= _NEAR or position + 1 == len(failure.tokens):
            spans.append((len(seen) + 1, token))
            seen += (" ▸" if position == failure.position else " ") + _outline(token)
    if not failure.text:
        seen += " ▸"
    for mistake in known_mistakes():
        if found := re.search(mistake.line, seen):
            place, groups = failure.place, found.groupdict("")
            if groups.get("at"):
                marked = [token for start, token in spans if found.start("at") <= start < found.end("at")]
                place, groups["at"] = marked[0].place.to(marked[-1].place), _spelt(marked)
            return error(
                mistake.code,
                mistake.message.format(it=failure.text, **groups),
                place,
                mistake.hint.format(it=failure.text, **groups),
            )
    return None


def _outline(token: Token) -> str:
    """A token as the patterns see it. Their `\\w` leaves out the vowel signs of many scripts."""
    if token.kind == "text":
        return '""'
    return re.sub(r"\W", "", token.text) if token.kind == "word" else token.text


def _spelt(tokens: Sequence[Token]) -> str:
    return (" " if all(token.kind == "word" for token in tokens) else "").join(token.text for token in tokens)


def _in_general(failure: Failure) -> RulesError:
    expected, text, place = set(failure.expected), failure.text, failure.place
    if ":" in expected and (not text or "+" not in expected):
        return error("missing-colon", "a `:` is missing here", place, "add a `:`")
    if "else" in expected and "+" in expected:
        return error("syntax", "this `if` has no `else`", place, "write `a if condition else b`")
    if text in (")", "]") and not expected & {")", "]", "NUMBER"}:
        return error("unclosed-bracket", f"this `{text}` closes nothing", place, "take it out, or open it")
    if failure.position == 0 and failure.start in ("top", "table_line", "example_line"):
        words = ", ".join(f"`{word}`" for word in sorted(expected))
        return error("syntax", f"a line here cannot start with `{text}`", place, f"start it with {words}")
    hint = "expected " + _alternatives(expected)
    if text:
        return error("syntax", f"`{text[:40]}` does not fit here", place, hint)
    return error("syntax", "this line ends too soon", place, hint)


def _alternatives(expected: set[str]) -> str:
    kinds = []
    if "NUMBER" in expected:
        kinds, expected = ["a value"], expected - {"NUMBER", "NAME", "true", "false", "not", "-", "(", "["}
    elif "*" in expected:
        kinds, expected = ["an operator"], expected - _OPERATORS - {"if", "(", "[", ".."}
    *most, last = kinds + sorted(_WORDS.get(word, f"`{word}`") for word in expected)
    return f"{', '.join(most)} or {last}" if most else last
