"""The instructions for arithmetic, on words and on vectors."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence

from rulespec.native.llvm_writer import Array, Code, bits_for
from rulespec.native.term import LARGEST, Cells, Term

TRUTHS = frozenset({"<=", "==", "not", "and", "or"})
_INSTRUCTIONS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "&": "and",
    "<=": "icmp sle",
    "==": "icmp eq",
    "//": "udiv",
    "%": "urem",
}


def binary(code: Code, op: str, type_: str, a: str, b: str) -> str:
    """For `//` and `%`, neither number is negative."""
    if op in ("min", "max"):
        first = code.op(f"icmp {'slt' if op == 'min' else 'sgt'} {type_} {a}, {b}")
        truths = re.sub(r"i\d+", "i1", type_)
        return code.op(f"select {truths} {first}, {type_} {a}, {type_} {b}")
    return code.op(f"{_INSTRUCTIONS[op]} {type_} {a}, {b}")


def on_words(code: Code, term: Term, a: str, b: str) -> str:
    if term.op == "capped*":
        product = code.intrinsic("smul.with.overflow.i64", "{i64, i1}", f"i64 {a}", f"i64 {b}")
        value, overflows = (code.op(f"extractvalue {{i64, i1}} {product}, {part}") for part in (0, 1))
        negative = code.op(f"icmp slt i64 {code.op(f'xor i64 {a}, {b}')}, 0")
        cap = code.op(f"select i1 {negative}, i64 {-LARGEST - 1}, i64 {LARGEST + 1}")
        value = code.op(f"select i1 {overflows}, i64 {cap}, i64 {value}")
        return binary(code, "max", "i64", binary(code, "min", "i64", value, str(term.high)), str(term.low))
    if term.op in ("//", "%") and min(arg.low for arg in term.args) < 0:
        return _rounding_down(code, term.op, a, b)
    if term.op in ("//", "%") and max(arg.high for arg in term.args) < 2**32:
        a, b = (code.op(f"trunc i64 {word} to i32") for word in (a, b))
        return code.op(f"zext i32 {binary(code, term.op, 'i32', a, b)} to i64")
    return binary(code, term.op, "i64", a, b)


def _rounding_down(code: Code, op: str, a: str, b: str) -> str:
    """The machine rounds toward zero, one too high where the remainder's sign is not the divisor's."""
    rest = code.op(f"srem i64 {a}, {b}")
    unlike = code.op(f"icmp slt i64 {code.op(f'xor i64 {rest}, {b}')}, 0")
    high = code.op(f"and i1 {unlike}, {code.op(f'icmp ne i64 {rest}, 0')}")
    if op == "%":
        return code.op(f"add i64 {rest}, {code.op(f'select i1 {high}, i64 {b}, i64 0')}")
    return code.op(f"sub i64 {code.op(f'sdiv i64 {a}, {b}')}, {code.op(f'zext i1 {high} to i64')}")


class Lanes:
    """Works out a `lanes` term. Lanes past the last turn repeat it, and their bits are dropped."""

    def __init__(
        self, code: Code, term: Term, word: Callable[[Term], str], cells: Callable[[Cells], Array]
    ) -> None:
        self._code, self._word, self._cells = code, word, cells
        self._turn, self._body = term.args
        self._count = 1 << (self._turn.size - 1).bit_length()
        parts = self._parts()
        self._bits = bits_for(min(part.low for part in parts), max(part.high for part in parts), least=16)
        self._type, self._truths = f"<{self._count} x i{self._bits}>", f"<{self._count} x i1>"
        self._value = functools.cache(self._value_of)

    def mask(self) -> str:
        packed = self._code.op(f"bitcast {self._truths} {self._truth(self._body)} to i{self._count}")
        word = packed if self._count == 64 else self._code.op(f"zext i{self._count} {packed} to i64")
        return self._code.op(f"and i64 {word}, {2**self._turn.size - 1}")

    def _parts(self) -> set[Term]:
        found, pending = set(), [self._body]
        while pending:
            if (part := pending.pop()) not in found:
                found.add(part)
                pending += part.args if part.uses(self._turn) and part.op != "spread" else ()
        return found

    def _is_truth(self, term: Term) -> bool:
        return term.op in TRUTHS and term.uses(self._turn)

    def _truth(self, term: Term) -> str:
        value = self._value(term)
        return (
            value if self._is_truth(term) else self._code.op(f"icmp ne {self._type} {value}, zeroinitializer")
        )

    def _number(self, term: Term) -> str:
        value = self._value(term)
        return (
            self._code.op(f"zext {self._truths} {value} to {self._type}") if self._is_truth(term) else value
        )

    def _constant(self, values: Sequence[int], bits: int) -> str:
        padded = [*values, *[values[-1]] * (self._count - len(values))]
        return f"<{', '.join(f'i{bits} {value}' for value in padded)}>"

    def _value_of(self, term: Term) -> str:
        code, type_ = self._code, self._type
        if term.is_const:
            return self._constant([term.low], self._bits)
        if not term.uses(self._turn):
            narrow = (
                self._word(term)
                if self._bits == 64
                else code.op(f"trunc i64 {self._word(term)} to i{self._bits}")
            )
            first = code.op(f"insertelement {type_} poison, i{self._bits} {narrow}, i32 0")
            return code.op(
                f"shufflevector {type_} {first}, {type_} poison, <{self._count} x i32> zeroinitializer"
            )
        match term.op:
            case "var":
                return self._constant(range(term.size), self._bits)
            case "lookup":
                return self._constant(term.data, self._bits)
            case "spread":
                return self._spread(term)
            case "not":
                return code.op(f"xor {self._truths} {self._truth(term.args[0])}, {self._constant([1], 1)}")
            case "and" | "or":
                return functools.reduce(
                    lambda a, b: code.op(f"{term.op} {self._truths} {a}, {b}"), map(self._truth, term.args)
                )
            case "if":
                test, a, b = self._truth(term.args[0]), *map(self._number, term.args[1:])
                return code.op(f"select {self._truths} {test}, {type_} {a}, {type_} {b}")
        return binary(code, term.op, type_, *map(self._number, term.args))

    def _spread(self, term: Term) -> str:
        code, (cells, offsets) = self._code, term.data
        array = self._cells(cells)
        row = f"<{1 << max(offsets).bit_length()} x i{array.bits}>"
        loaded = code.op(f"load {row}, ptr {code.address(array, self._word(term.args[0]))}, align 1")
        order = f"<{self._count} x i32> {self._constant(offsets, 32)}"
        picked = code.op(f"shufflevector {row} {loaded}, {row} poison, {order}")
        if array.bits == self._bits:
            return picked
        resize = "sext" if array.bits < self._bits else "trunc"
        return code.op(f"{resize} <{self._count} x i{array.bits}> {picked} to {self._type}")
