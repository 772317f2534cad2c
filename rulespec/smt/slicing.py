"""Relevance filtering: picks the few facts that bear on one breach, for a small question of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence

from rulespec.smt.terms import Term
from rulespec.smt.vcgen import Fact


def is_lookup(term: Term) -> bool:
    return term.kind == "select"


def _is_test(term: Term) -> bool:
    return term.kind == "==" and term.args[0].kind == "unknown" and term.args[1].kind == "number"


def _is_subject(term: Term) -> bool:
    return term.kind in ("unknown", "exists", "select") or _is_test(term)


class Subjects:
    """What each term is about, as a set of bits: its unknowns, lookups and tests `unknown == constant`.

    A test is a subject apart from its unknown. So "player 3 has one seat" and "player 4 has one seat"
    have nothing in common, though they read the same cells.
    """

    def __init__(self) -> None:
        self._masks: dict[Term, int] = {}
        self._tests: dict[int, int] = {}
        self._count = 0
        self._outlines: dict[Term, tuple[int, list[Term]]] = {}
        self._shapes: dict[Hashable, int] = {}

    def of(self, term: Term) -> int:
        if (mask := self._masks.get(term)) is None:
            mask = 0
            if _is_subject(term):
                mask = 1 << self._count
                self._count += 1
                if _is_test(term):
                    unknown = self.of(term.args[0])
                    self._tests[unknown] = self._tests.get(unknown, 0) | mask
            else:
                for arg in term.args:
                    mask |= self.of(arg)
            self._masks[term] = mask
        return mask

    def covered(self, mask: int) -> int:
        """These subjects, and the tests of the unknowns among them."""
        for bit in _bits(mask):
            mask |= self._tests.get(bit, 0)
        return mask

    def outline(self, terms: Sequence[Term]) -> Hashable:
        """The same for two lists only if, under `hider`, they differ just in which unknown is which."""
        numbers: dict[Term, int] = {}
        outlines = [self._outline(term) for term in terms]
        shapes = [
            (shape, *[numbers.setdefault(leaf, len(numbers)) for leaf in leaves])
            for shape, leaves in outlines
        ]
        tests = (
            (at, numbers[leaf.args[0]], leaf.args[1].data)
            for leaf, at in numbers.items()
            if leaf.kind == "==" and leaf.args[0] in numbers
        )
        return tuple(shapes), tuple(tests)

    def _outline(self, root: Term) -> tuple[int, list[Term]]:
        """A number for the term's shape, and the subjects that fill it."""
        if root not in self._outlines:
            numbers: dict[Term, int] = {}
            lines: list[Hashable] = []
            leaves: list[Term] = []

            def number(term: Term) -> int:
                if _is_subject(term):
                    leaves.append(term)
                    lines.append((term.is_truth, term.wide, term.low, term.high))
                else:
                    lines.append(
                        (term.kind, term.data, *[numbers.get(arg) or number(arg) for arg in term.args])
                    )
                numbers[term] = len(lines)
                return len(lines)

            number(root)
            self._outlines[root] = self._shapes.setdefault(tuple(lines), len(self._shapes)), leaves
        return self._outlines[root]

    def hider(self, terms: Sequence[Term]) -> Callable[[Term], bool]:
        """Hides lookups, and the tests of an unknown that these terms use in no other way."""
        mask = 0
        for term in terms:
            mask |= self.of(term)
        return lambda term: is_lookup(term) or (_is_test(term) and not self.of(term.args[0]) & mask)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask & -mask)
        mask ^= bit


class Slicer:
    """`useful` are the positions of the action's own conditions that its other cases have needed."""

    def __init__(self, subjects: Subjects, facts: Sequence[Fact], useful: set[int]) -> None:
        self.subjects = subjects
        self.useful = useful
        self.facts = [(fact, subjects.of(fact.term)) for fact in facts if not fact.is_calm]
        self._triggers: list[int] = []

    def inside(self, breach: Term) -> list[Fact]:
        """The facts that speak of nothing but what the breach does, and the useful ones."""
        outside = ~self.subjects.covered(self.subjects.of(breach))
        return [fact for at, (fact, mask) in enumerate(self.facts) if not mask & outside or at in self.useful]

    def note_useful(self, terms: Collection[object]) -> None:
        self.useful.update(at for at, (fact, _) in enumerate(self.facts) if fact.term in terms)

    def guarded(self, breach: Term) -> list[Fact]:
        """Those inside, and the action's own conditions that are small or touch on it."""
        about = self.subjects.covered(self.subjects.of(breach))
        return [
            fact
            for fact, mask in self.facts
            if not mask & ~about or (fact.source is None and (mask & about or mask.bit_count() < 3))
        ]

    def related(self, breach: Term) -> list[Fact]:
        """The facts whose rarest subject the breach, or another such fact, speaks of."""
        if not self._triggers:
            uses = Counter(bit for _, mask in self.facts for bit in _bits(mask))
            for _, mask in self.facts:
                rarest = min((uses[bit] for bit in _bits(mask)), default=0)
                self._triggers.append(sum(bit for bit in _bits(mask) if uses[bit] <= rarest + 1))
        about, found = self.subjects.of(breach), set[int]()
        for _ in range(2):
            found = {position for position, trigger in enumerate(self._triggers) if trigger & about}
            for position in found:
                about |= self.facts[position][1]
        return [self.facts[position][0] for position in sorted(found)]
