"""Writes one obligation in standard SMT-LIB, for another solver to confirm."""

from __future__ import annotations

import contextlib

from rulespec.smt.discharge import Discharge
from rulespec.smt.encoding import Script
from rulespec.smt.goals import Goal, Obligation
from rulespec.smt.refine import Doubted
from rulespec.smt.slicing import Subjects
from rulespec.smt.terms import TooLarge, within
from rulespec.smt.vcgen import Theatre


def script(theatre: Theatre, obligation: Obligation) -> str:
    """It is unsatisfiable if the obligation holds. Every case is written out: none is left to symmetry."""
    terms, goal, stage = theatre.terms, obligation.goal, obligation.stage
    theatre.renew()
    discharge = Discharge(theatre, Subjects(), obligation, None)
    proved = False
    with contextlib.suppress(Doubted, TooLarge):
        discharge.run()
        proved = True
    theatre.renew()
    try:
        before = [fact.term for assumed in discharge.assumed for fact in theatre.facts(assumed)]
        cases = []
        for scene in discharge.scenes():
            given = theatre.given(goal, stage, scene)
            facts = [f.term for f in given if not proved or not f.is_calm or f.source in discharge.used]
            known = {*before, *facts}
            rest = []
            for breach in theatre.breaches(goal, stage, scene):
                if (few := discharge.slices.get((scene, breach))) is not None:
                    cases.append(terms.all([breach, *few]))
                elif terms.negation(breach) not in known:
                    rest.append(breach)
            cases.append(terms.all([terms.any(rest), *facts, *before, *discharge.lemmas]))
    except TooLarge:
        return ""
    broken = terms.any(cases)
    linear = not any(term.kind in ("*", "//", "%") for term in within(broken))
    out = Script(False, named=True)
    out.line(f"; {_about(goal)}, in {_plain(stage)}")
    # Solvers choose their tactics by the logic, and do far worse under `ALL`.
    out.line(f"(set-info :smt-lib-version 2.6)\n(set-logic {'QF_LIA' if linear else 'QF_NIA'})")
    out.line(f"(set-info :status {'unsat' if proved else 'unknown'})")
    for assumed in discharge.assumed:
        out.line(f"; Assumed before the step: {_about(assumed)}")
    out.line("; Each case is one way to break the claim, with the facts that bear on it.")
    out.line(f"(assert {out.truth(broken)})\n(check-sat)")
    return out.take()


def _about(goal: Goal) -> str:
    return f"{'helper ' if goal.kind == 'helper' else ''}{_plain(goal.name)}"


def _plain(text: str) -> str:
    return text.encode("ascii", "xmlcharrefreplace").decode()
