import sys

import pytest

from rulespec.native import jit
from rulespec.native.fuzz import fuzz
from rulespec.simulation.monte_carlo import simulate

COIN = """
    game "Coin"
    state x: 0..2
    rule toss:
        pick n: 1..2
        x = n
    finish when x > 0
    result heads = x == 1
"""


def test_code_is_cached_and_a_damaged_cache_is_ignored(game, tmp_path, monkeypatch):
    pytest.importorskip("llvmlite")
    monkeypatch.setenv("RULESPEC_CACHE", str(tmp_path / "cache"))
    optimise, compiled = jit._optimise, []
    monkeypatch.setattr(jit, "_optimise", lambda *args, quick: compiled.append(optimise(*args, quick)))
    first = simulate(game(COIN), games=1000)
    assert (simulate(game(COIN), games=1000).results, len(compiled)) == (first.results, 1)
    (entry,) = (tmp_path / "cache" / "native").iterdir()
    entry.write_bytes(entry.read_bytes()[:-50])
    assert (simulate(game(COIN), games=1000).results, len(compiled)) == (first.results, 2)
    assert simulate(game(COIN.replace("x == 1", "x > 0")), games=1000).results["heads"].mean == 1


def test_without_llvmlite_the_interpreter_plays_and_says_so(game, monkeypatch):
    rules = game(COIN)
    wanted = simulate(rules, games=1000)
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    monkeypatch.setitem(sys.modules, "llvmlite.binding", None)
    found = simulate(rules, games=1000)
    assert (found.engine, found.results) == ("interpreter", wanted.results)
    assert "llvmlite is not installed" in found.notes[0]
    assert fuzz(rules.game, [], 0, 100) is None


def test_rules_too_large_to_compile_are_interpreted(game, monkeypatch):
    pytest.importorskip("llvmlite")
    monkeypatch.setattr("rulespec.native.llvm_writer._MOST_LINES", 20)
    found = simulate(game(COIN), games=10)
    assert found.engine == "interpreter" and "too large to compile" in found.notes[0]
