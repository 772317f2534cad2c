"""Writes the code of the flat Monte Carlo player, the twin of the one in `runtime/autoplay.py`."""

from __future__ import annotations

from rulespec.native import simplify
from rulespec.native.emit_draws import Draws
from rulespec.native.emit_loop import Ending, PlayLoop
from rulespec.native.term import LARGEST, Cells, Term, const
from rulespec.runtime.autoplay import Lookahead


class RolloutLoop(PlayLoop):
    """Tries are played on the game's own cells, which are put back after each.

    If play stops in a try, the whole game is left to the interpreter, which can tell a flaw from an overflow.
    """

    def __init__(self, real: PlayLoop, lookahead: Lookahead) -> None:
        super().__init__(real.values, Draws(real.code), real.moves)
        self._real, self._lookahead, self._judge = real, lookahead, self.code.label()

    def ending(self, how: Ending) -> str:
        return self._judge if how == "too long" else self._real.ending("fault")

    def limit(self) -> str:
        return str(self._lookahead.depth)

    def finish(self) -> None:
        self.code.jump(self._judge)

    def best(self, drawn: str, lot: str) -> str:
        """The number of the move to make instead of the one drawn."""
        code, values = self.code, self.values
        chosen = code.slot(drawn)
        player = values.fixed(self.moves.player(drawn))
        with values.when(
            simplify.either(*(simplify.compare("==", player, const(s)) for s in self._lookahead.seats))
        ):
            own, count = code.array(self.moves.count, 64), code.slot(0)
            for move in self.moves.candidates():
                with values.when(simplify.both(simplify.compare("==", move.by, player), move.costly)):
                    code.store(own, values.word(move.number), code.increase(count))
            most, lowest = code.slot(-LARGEST), code.slot(-1)
            with (
                code.only_if(code.op(f"icmp sgt i64 {code.load(count)}, 1")),
                code.counting(code.load(count)) as n,
            ):
                number = code.load(own, n)
                worth, ticket = self._worth(number, player, lot), self.draws.ticket(lot, number)
                more, same = (
                    code.op(f"icmp {test} i64 {worth}, {code.load(most)}") for test in ("sgt", "eq")
                )
                luckier = code.op(f"and i1 {same}, {code.op(f'icmp ult i64 {ticket}, {code.load(lowest)}')}")
                with code.only_if(code.op(f"or i1 {more}, {luckier}")):
                    for slot, value in ((most, worth), (lowest, ticket), (chosen, number)):
                        code.store(slot, value)
        return code.load(chosen)

    def _worth(self, number: str, player: Term, lot: str) -> str:
        code, values = self.code, self.values
        cells = [values.cells(Cells(variable)) for variable in self.game.variables if variable.start]
        spares = [(array, code.array(array.length, array.bits)) for array in cells]
        for array, spare in spares:
            code.copy(spare, array)
        total, seed = code.slot(0), self.draws.mix(lot)
        with code.counting(self._lookahead.tries) as attempt, values.scope():
            # The limit falls to 0 when the run is cancelled.
            code.leave(code.op(f"icmp eq i64 {self._real.limit()}, 0"), self._real.ending("too long"))
            values.forget()
            self.draws.start(seed, attempt)
            for move in self.moves.numbered(number):
                self.actions.take(move.action, move.guard.args)
            if self._lookahead.depth:
                code.store(self.steps, 0)
                self.play()
            values.afresh(self._judge)
            worth, fault = values.symbolic.call(self._lookahead.worth, [player])
            self.actions.refuse(fault)
            code.increase(total, values.word(worth))
            for array, spare in spares:
                code.copy(array, spare)
        return code.load(total)
