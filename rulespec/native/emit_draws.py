"""Writes the code that draws random numbers, the twin of `runtime/seeded.py`."""

from __future__ import annotations

from rulespec.ir import core as c
from rulespec.native.llvm_writer import Code
from rulespec.runtime import seeded


class Draws:
    """Each draw is a number from 0 up: a position among the outcomes of some dice, or the values that fit."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.word = code.slot()

    def mix(self, word: str) -> str:
        op = self.code.op
        for shift, multiplier in zip((30, 27, 31), (*seeded.MULTIPLIERS, 1), strict=True):
            word = op(f"xor i64 {word}, {op(f'lshr i64 {word}, {shift}')}")
            word = op(f"mul i64 {word}, {_signed(multiplier)}")
        return word

    def start(self, mixed_seed: str, game: str) -> None:
        self.code.store(self.word, self.mix(self.code.op(f"add i64 {mixed_seed}, {game}")))

    def peek(self) -> str:
        """The next lot, which stays the next until it is spent."""
        return self.mix(self.code.op(f"add i64 {self.code.load(self.word)}, {_signed(seeded.STEP)}"))

    def spend(self) -> None:
        self.code.increase(self.word, _signed(seeded.STEP))

    def below(self, count: str | int) -> str:
        op, lot = self.code.op, self.peek()
        self.spend()
        product = op(f"mul i128 {op(f'zext i64 {lot} to i128')}, {op(f'zext i64 {count} to i128')}")
        return op(f"trunc i128 {op(f'lshr i128 {product}, 64')} to i64")

    def ticket(self, lot: str, option: str) -> str:
        op = self.code.op
        return self.mix(op(f"add i64 {lot}, {op(f'mul i64 {option}, {_signed(seeded.STEP)}')}"))

    def roll(self, draw: c.Roll) -> list[str]:
        """The outcome of each handful."""
        return [self.below(len(draw.dice.faces) ** dice) for dice in seeded.handfuls(draw.dice)]

    def pick(self, draw: c.Pick, fitting: str) -> str:
        return self.below(fitting)

    def swap(self, cards: str) -> str:
        """The place, among so many cards, to which a shuffle moves the last of them."""
        return self.below(cards)


def _signed(word: int) -> int:
    return word - 2**64 if word >= 2**63 else word
