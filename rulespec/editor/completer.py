"""What may be typed at the cursor."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rulespec.editor import keywords
from rulespec.editor.analysis import Analysis, all_lines, plain_rows, rows_of
from rulespec.editor.hover import code_of, prose_of
from rulespec.editor.markup import PlainText
from rulespec.editor.symbols import Binding, Scope, Symbol, Symbols
from rulespec.link.files import library
from rulespec.lower.shapes import SHAPES
from rulespec.syntax import tree as t
from rulespec.syntax.scanner import LogicalLine, Token, tokenize

_VALUES = ("option", "type", "dice", "state", "def", "table", "result", "value")
_VALUE_ON_NEXT_LINE = (
    "def",
    "result",
    "invariant",
    "possible",
    "forbid",
    "must",
    "note",
    "finish",
    "require",
    "case",
    "otherwise",
)
_STAND_INS = {
    "strategy": "x when 0",
    "value": "0",
    "case": "otherwise: 0",
    "example": "expect 0",
    "scoresheet": "expect 0",
    "statement": "when 0",
}


@dataclass(frozen=True)
class Offer:
    """`kind` is a declaration's keyword, or `keyword`, `built-in`, `local`, `value`, `case` or `file`."""

    word: str
    kind: str
    detail: str = ""
    prose: str = ""


def completions(analysis: Analysis, line: int, column: int) -> list[Offer]:
    """The most likely come first. The editor narrows them by what is typed."""
    offers: dict[str, Offer] = {}
    for offer in _Cursor(analysis, line, column).offers():
        offers.setdefault(offer.word, offer)
    return list(offers.values())


class _Cursor:
    """The line at the cursor is half typed, so a stand-in takes its place while the rest is parsed."""

    def __init__(self, analysis: Analysis, line: int, column: int) -> None:
        file = str(analysis.path)
        rows = plain_rows(analysis.buffers.read(analysis.path))
        rows += [""] * (line - len(rows))
        self.typed = rows[line - 1][: column - 1]
        # With a letter at the cursor, even an empty row is a line of its block.
        marked = [*rows[: line - 1], f"{self.typed}x{rows[line - 1][column - 1 :]}", *rows[line:]]
        lines = [held for held in all_lines("\n".join(marked), file) if line in rows_of(held)]
        own = next((held for held in lines if held.place.line <= line <= held.place.end_line), None)
        self.own = own
        self.parents = [_words(held) for held in lines if held is not own and held.kind != "prose"]
        # Under `with`, a line is read as one at the top is.
        self.parents = self.parents[1:] if self.parents and self.parents[0][0] == "with" else self.parents
        self.tokens = own.tokens if own and own.kind != "prose" else []
        self.before = [
            token.text
            for token in self.tokens
            if (token.place.line, token.place.end_column) <= (line, column)
        ]
        self.block = _block_kind(self.parents)
        self.row = own.place.line if own else line
        if own and own.kind != "prose" and self.before[:1] != ["variant"]:
            for number in rows_of(own) if own.kind == "code" else range(self.row, line + 1):
                rows[number - 1] = ""
            rows[self.row - 1] = own.indent + _STAND_INS[self.block] if self.block else ""
        self.analysis = Analysis(analysis.path, analysis.buffers.but(analysis.path, "\n".join(rows)))
        self.symbols = Symbols(self.analysis)

    def offers(self) -> Iterator[Offer]:
        if self.own and self.own.kind == "prose":
            if re.search(r"\{[^{}]*$", self.typed.replace("{{", "")):
                yield from self._named("option", "def", "table", "value")
        elif self.own and not _in_comment_or_title(self.typed):
            if self.block == "strategy":
                yield from self._in_strategy()
            else:
                yield from self._in_block() if self.block else self._at_top()

    def _in_strategy(self) -> Iterable[Offer]:
        if "when" not in self.before:
            return [Offer("when", "keyword")] if self.before else self._named("move")
        named = (word for word in self.before[1 : self.before.index("when")] if word.isidentifier())
        return [*(Offer(word, "local") for word in named), *self._expression()]

    def _at_top(self) -> Iterable[Offer]:
        header = self.analysis.own.tree.header if self.analysis.own else None
        match self.before:
            case []:
                changes = keywords.CHANGES if header and header.base else {}
                return _keywords(
                    changes | keywords.DECLARATIONS | keywords.OTHER_TOP if header else keywords.HEADERS
                )
            case ["variant", _, *rest]:
                return self._files() if rest[-1:] in (["of"], ["with"], [","]) else _joints("variant")
            case ["replace"]:
                return _keywords(keywords.DECLARATIONS)
            case ["private"]:
                return _keywords({word: keywords.DECLARATIONS[word] for word in keywords.MAY_BE_PRIVATE})
            case ["extend"]:
                return _keywords({word: keywords.DECLARATIONS[word] for word in t.EXTENDABLE})
            case ["with", *rest] if not rest or rest[-1] == ",":
                return self._files()
            case ["disable"]:
                return self._named("rule", "move")
            case ["replace", "def" | "table"] | ["extend", "def"]:
                return self._named("def", "table")
            case ["replace" | "extend", kind] if kind != "finish":
                return self._named(kind)
            case ["set"]:
                return self._named("option")
            case ["remove" | "reword"]:
                return self._named(*keywords.DECLARATIONS)
            case ["reword", table, "."]:
                return self._cases(table)
            case ["rule", _, "overrides", *_] | ["replace", "rule", _, "overrides", *_]:
                return self._named("rule")
            case ["finish"] | ["replace", "finish"]:
                return _joints("finish")
            case [word] if word != "require":
                return ()
        return self._expression()

    def _in_block(self) -> Iterable[Offer]:
        owner = self.parents[0]
        extending = owner[0] == "extend"
        table = owner[1 + extending] if len(owner) > 1 + extending else ""
        match self.block, self.before:
            case "case", []:
                changes = {word: keywords.CHANGES[word] for word in ("replace", "remove") if extending}
                return _keywords(keywords.CASES | changes)
            case "case", ["replace" | "remove"]:
                return _keywords(keywords.CASES)
            case "case", ["replace" | "remove", "case"]:
                return self._cases(table)
            case "case", [*start] if "overrides" in start and "when" not in start:
                return [*self._cases(table), *_joints("case")]
            case "example", []:
                return _keywords(keywords.EXAMPLE_LINES)
            case "example", ["set"]:
                return self._named("option")
            case "scoresheet", []:
                return _keywords(keywords.SHEET_LINES)
            case "scoresheet", ["show" | "rank"]:
                return self._named("state", "def", "table", "result")
            case "scoresheet", ["do"]:
                return self._named("step")
            case "example" | "scoresheet", ["given" | "enter" | "ignore"]:
                return self._named("state")
            case "example", ["do" | "forbid"]:
                return self._named("rule", "move")
            case "example", ["do", action, *rest] if "with" in rest and _at_new_item(rest, "with"):
                return map(self._offer, self.symbols.draws(action).values())
            case "statement", []:
                return [*self._named("state", "step"), *_keywords(keywords.STATEMENTS)]
            case "statement", ["roll", _, ":"]:
                return self._named("dice")
            case "statement", ["draw"]:
                return [Offer(shape, "built-in") for shape in SHAPES]
            case "statement", ["draw", shape, "(", *rest] if shape in SHAPES and _at_new_item(rest, ""):
                names = (*SHAPES[shape].needs, *SHAPES[shape].takes)
                return [Offer(name, "local") for name in names if name not in _attributes(rest)]
            case _, ["let" | "var" | "tell" | "roll" | "pick" | "for" | "case"]:
                return ()
        return self._expression()

    def _expression(self) -> Iterator[Offer]:
        if self.before[-2:] == ["can", "("]:
            yield from self._named("move")
            return
        if any(
            words[:2] in (["extend", "def"], ["extend", "result"]) for words in (self.before, *self.parents)
        ):
            yield Offer("previous", "local", "what it gave before")
        yield from (Offer(name, "local") for name in _bound_in(self.tokens))
        yield from (self._offer(Symbol(binding.name, binding)) for binding in reversed(self._scope()))
        yield from self._named(*_VALUES)
        yield from _keywords(keywords.BUILT_INS, "built-in")
        yield from (Offer(word, "keyword") for word in (*keywords.CONSTANTS, *keywords.OPERATORS))
        yield from _joints(next((word for word in self.before if word != "replace"), ""))

    def _scope(self) -> Scope:
        spots = (spot for spot in self.symbols.spots() if isinstance(spot.node, t.Constant))
        return next((spot.scope for spot in spots if spot.node.place.line == self.row), ())

    def _named(self, *kinds: str) -> list[Offer]:
        return [self._offer(symbol) for symbol in self.symbols.visible() if _kind(symbol) in kinds]

    def _cases(self, table: str) -> list[Offer]:
        return [self._offer(symbol) for symbol in self.symbols.cases(table).values()]

    def _offer(self, symbol: Symbol) -> Offer:
        code = code_of(self.analysis, symbol.node.place).split("\n")[0]
        return Offer(
            symbol.name.text, _kind(symbol), code, "\n\n".join(prose_of(self.analysis, symbol.prose))
        )

    def _files(self) -> Iterator[Offer]:
        path = self.analysis.path
        beside = sorted(other.stem for other in path.parent.glob("*.rules") if other.name != path.name)
        yield from (Offer(name, "file", "beside this file") for name in beside if name.isidentifier())
        yield from (Offer(name, "file", "in the library") for name in library())


def _words(line: LogicalLine) -> list[str]:
    texts = [token.text for token in line.tokens]
    return texts[1:] if texts[0] in ("replace", "private") and texts[1:] else texts


def _block_kind(parents: Sequence[list[str]]) -> str:
    """What a line under these lines is: a key of `_STAND_INS`, or nothing at the top level."""
    if not parents:
        return ""
    if (
        parents[-1][0] in _VALUE_ON_NEXT_LINE
        or parents[0][0] == "progress"
        or parents[0][1:2] in (["def"], ["result"])
    ):
        return "value"
    if parents[0][0] == "table" or parents[0][:2] == ["extend", "table"]:
        return "case"
    if parents[0][:2] == ["extend", "scoresheet"]:
        return "scoresheet"
    return parents[0][0] if parents[0][0] in ("example", "strategy", "scoresheet") else "statement"


def _in_comment_or_title(typed: str) -> bool:
    tokens = tokenize(typed, "", 1)
    return any(
        token.kind == "comment" or (token.kind == "symbol" and token.text[0] in '"“„«') for token in tokens
    )


def _at_new_item(typed: Sequence[str], opener: str) -> bool:
    """Whether a `name = value` of a list starts here."""
    depth = sum((word in "([") - (word in ")]") for word in typed)
    return depth == 0 and (not typed or typed[-1] in (",", opener))


def _attributes(typed: Sequence[str]) -> set[str]:
    return {name for name, after in itertools.pairwise(typed) if after == "="}


def _bound_in(tokens: Sequence[Token]) -> Iterator[str]:
    """The parameters and loop variables of one line, which need not parse."""
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        loops = before.text in ("for", ",") and after.text == "in"
        if token.kind == "word" and (loops or (before.text in ("(", ",", "pick") and after.text == ":")):
            yield token.text


def _kind(symbol: Symbol) -> str:
    if isinstance(symbol.node, t.Declaration):
        return t.keyword(symbol.node)
    return "local" if isinstance(symbol.node, Binding) else "case" if type(symbol.node) is t.Case else "value"


def _keywords(known: Mapping[str, tuple[str, str]], kind: str = "keyword") -> list[Offer]:
    return [Offer(word, kind, form, PlainText().own(meaning)) for word, (form, meaning) in known.items()]


def _joints(first: str) -> list[Offer]:
    return [Offer(word, "keyword") for word in keywords.JOINTS.get(first, ())]
