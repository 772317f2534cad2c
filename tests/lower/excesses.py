"""Rules files that are each past one limit, and the words by which the refusal names it."""

HEAD = 'game "Too much"\nstate x: 0..3\nstate open: 0..\nfinish when x == 3\n'


def chain(first, link, count):
    """Lines in which `{n}` counts up, and `{m}` is one less."""
    return "\n".join([first, *(link.format(n=n, m=n - 1) for n in range(1, count + 1))])


def backwards(text):
    return "\n".join(reversed(text.split("\n")))


def each(piece, count, between=", "):
    return between.join(piece.format(n=n) for n in range(count))


QUICK = {
    "file": ("bytes in this file", "# padding\n" * 200_000),
    "line": ("words and signs", f"def f = [{each('1', 30_000)}]"),
    "name": ("length of this name", f"def {'a' * 5_000} = 1"),
    "literal": ("digits in this number", f"def f = {'9' * 5_000}"),
    "brackets": ("nesting of this expression", f"def f = {'(' * 3_000}1{')' * 3_000}"),
    "operators": ("nesting of this expression", f"def f = {each('x', 5_000, ' + ')}"),
    "negations": ("nesting of this expression", f"def f = {'not ' * 5_000}true"),
    "prose": ("nesting of this expression", f"> {{{'-' * 5_000}1}}"),
    "blocks": ("nesting of blocks", "setup:\n" + "".join(f"{' ' * n}if true:\n" for n in range(1, 300))),
    "blocks in a line": ("nesting of blocks", f"setup: {'if true: ' * 3_000}x = 1"),
    "elifs": ("length of this `if`", chain("setup:\n if x == 0: x = 1", " elif x == {n}: x = 1", 300)),
    "comparisons": ("chain of comparisons", f"def f = {each('x', 3_000, ' <= ')}"),
    "arguments": ("number of values", f"def f = max({each('x', 3_000)})"),
    "defs": ("with all that it calls", chain("def f0 = x", "def f{n} = f{m} + 1", 600)),
    "defs backwards": ("with all that it calls", backwards(chain("def f0 = x", "def f{n} = f{m} + 1", 600))),
    "steps": ("with all that it calls", chain("step s0: x = 1", "step s{n}: s{m}()", 600)),
    "types": ("with all that it calls", backwards(chain("type T0 = 1..2", "type T{n} = T{m}", 1_200))),
    "overrides": ("that override", chain("rule r0: x = 1", "rule r{n} overrides r{m}: x = 1", 300)),
    "cells": ("state cells", "state a[1..1000, 1..1000, 1..1000]: bool"),
    "cells in all": ("state cells", each("state a{n}[1..60000]: bool", 2, "\n")),
    "cells by a roll": ("state cells", "dice d = 100 of 1..6\nstate a[d]: bool"),
    "dice": ("number of dice", "dice d = 1000000000 of 1..6"),
    "faces": ("values to go through", "dice d = 1 of 1..1000000000"),
    "range": ("values to go through", "def f = sum(i for i in 1..1000000000000)"),
    "pick": ("values to go through", "setup:\n pick n: 1..1000000000"),
    "rolls": ("values to go through", "dice d = 1000 of 1..6\ndef f = count(true for r in d)"),
    "moves": ("ways to fill in", "move m(a: 1..1000, b: 1..1000, c: 1..1000) by 1: x = 1"),
    "results": ("number of results", "result r(a: 1..1000, b: 1..1000) = a"),
    "lists": ("values in this list", chain("def l0 = [1]", "def l{n} = [l{m}, l{m}]", 60)),
    "loop variables": ("variables in this loop", f"def f = all(true for {each('v{n} in bool', 25)})"),
    "locals": ("number of locals", chain("setup:", " let v{n} = 1", 2_100)),
    "squares": ("digits that this can have", chain("def n0 = 99", "def n{n} = n{m} * n{m}", 60)),
    "product": ("digits that this can have", f"def f = x * {'9' * 3_000} * {'9' * 3_000}"),
    "endless squares": ("factors", chain("def f0(n: 0..) = n * n", "def f{n}(n: 0..) = f{m}(f{m}(n))", 9)),
    "endless locals": ("factors", chain("rule r:\n let v0 = open", " let v{n} = v{m} * v{m}", 40)),
    "folds": ("work that this can take", "invariant i: all(a + b > x for a in 1..100000, b in 1..100000)"),
    "loops": ("work that this can take", "setup:\n for a in 1..99999:\n  for b in 1..99999:\n   x = 1"),
    "draws": ("work that this can take", "setup:\n for a in 1..9999, b in 1..999:\n  pick n: bool"),
    "doubling defs": ("work that this can take", chain("def f0 = x > 0", "def f{n} = f{m} and f{m}", 60)),
    "doubling steps": (
        "work that this can take",
        chain("step s0: x = 1", "step s{n}:\n s{m}()\n s{m}()", 60),
    ),
    "guards": ("one step of play", "move m(a: 1..1000, b: 1..1000) by 1: when any(i == x for i in 1..1000)"),
    "an example": (
        "work that this can take",
        "example e: expect all(a > b for a in 1..99999, b in 1..99999)",
    ),
}

# These take a second or more to refuse, so the tests lower their limits.
SLOW = {
    "constant": ("one constant", "type T = 0..sum(a * b for a in 1..2000, b in 1..2000)"),
    "long ranges": ("loading this game", each("def f{n} = any(i == x for i in 1..999999)", 100, "\n")),
    "constants": (
        "loading this game",
        "def f = sum(i for i in 1..99999)\n" + each("type T{n} = 0..f", 999, "\n"),
    ),
    "insertions": ("loading this game", "def f = sum(i for i in 1..99999)\n" + "> {f}\n\n" * 999),
    "comparing rolls": (
        "loading this game",
        "dice d = 1000 of 1..6\nstate kept: d\n" + each("def f{n} = kept == kept", 999, "\n"),
    ),
    "shuffles": ("loading this game", "state a[1..99000]: 0..\nsetup:\n" + " shuffle 1..99000 into a\n" * 99),
}
