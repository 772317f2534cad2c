"""The linker gives what the stacker of release 0.1.0 gave."""

# ruff: noqa: E501
import itertools
import os
import random
from pathlib import Path

import pytest

from rulespec.catalogue import house_rules
from rulespec.errors import RulesError
from rulespec.link.files import in_order, open_files
from rulespec.link.linker import link
from tests.link import old_stacker
from tests.link.test_stacking import BASE


def part(found):
    return found and (found.origin.name, found.worded_by.name, [text.place for text in found.prose])


def piece(found):
    return found and (part(found), found.node.place, piece(getattr(found, "replaces", None)))


def told(stack):
    return {
        "entries": [
            (
                piece(e),
                [*map(piece, e.extensions)],
                [(n, piece(c)) for n, c in e.cases.items()],
                e.removed_cases,
            )
            for e in stack.entries
        ],
        "named": list(stack.named),
        "settings": {name: line.place for name, line in stack.settings.items()},
        "sections": [(title, [*map(part, parts)]) for title, parts in stack.sections.items()],
        "removed": {name: (piece(entry), line.place) for name, (entry, line) in stack.removed.items()},
        "introduction": part(stack.introduction),
        "warnings": [(w.code, w.place, w.also) for w in stack.warnings if w.code != "shared-state"],
    }


def agree(asked):
    """Whether the files go together. Where they do not, the two must still blame the same lines."""
    new, apart = link(asked), old_stacker.set_apart(in_order(asked))
    try:
        old = old_stacker.stack_files([apart[file] for file in asked])
    except RulesError as failure:
        assert {(p.code, p.place) for p in new.errors} == {(p.code, p.place) for p in failure.problems}
        return False
    assert new.errors == []
    for aspect, was in told(old).items():
        assert told(new)[aspect] == was, aspect
    return True


@pytest.mark.parametrize("game", ["bunko", "pachisi"])
def test_every_pair_of_library_rules_in_both_orders(game):
    base, *files = open_files(game, [rule.name for rule in house_rules(game)])
    assert {agree([base, *pair]) for pair in itertools.permutations(files, 2)} == {True, False}


LINES = [
    *(f"set {name} = {n}" for name in ("goal", "pace", "x") for n in (1, 2)),
    *(f"remove {name}" for name in ("goal", "pace", "twice_pace", "gain", "go", "small", "x", "setup", "finish")),
    *(f"> Words.\nreword {name}" for name in ("game", "go", "gain.first", "gain.late", "x", "finish")),
    *(f"{how}def {name} = {n}" for how in ("", "replace ") for name in ("x", "twice_pace", "goal") for n in (1, 2)),
    *(f"{how}{line}" for how in ("", "replace ") for line in (
        "option x: 1..2 = 1", "state x: bool", "setup:\n    n = 1", "rule go:\n    n = 1", "finish when n > 1",
        "table gain(k: 0..):\n    case first when k == 1: 1", "step add(k: 0..9):\n    n = 1", "def setup = 1",
    )),
    *(f"extend {what}:\n    n = 1" for what in ("setup", "rule go", "step add", "step x")),
    *(f"extend table gain:\n    {line}" for name in ("first", "late") for line in (
        f"case {name} when k == 2: 1", f"case {name} when k == 3: 1", f"remove case {name}",
        f"replace case {name} when k == 2: 1", f"replace case {name} when k == 3: 1",
    )),
    "require x > 0", 'section "Playing"', "> Alone.\n", "type End = finish | other",
]  # fmt: skip


def test_random_variants():
    loaded = 0
    for seed in range(int(os.environ.get("STACKS", 3000))):
        source = random.Random(seed)
        lines = source.sample(LINES, 5)
        lines += [line for line in LINES if source.random() < 0.2 and line.split()[-1] in lines[0]]
        lines += [line for line in LINES if set(line.split()) & set(lines[0].split()[1:3]) - {"=", "1", "n"}]
        texts, names = {"base": BASE}, []
        for name in "abcd"[: source.randint(2, 4)]:
            parents = ", ".join(source.sample(names, source.randint(0, len(names))))
            body = "\n".join(source.sample(lines, source.randint(1, 2)))
            texts[name] = f'variant "V" of base{f" with {parents}" if parents else ""}\n{body}\n'
            names.append(name)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("rulespec.link.files.existing", lambda path: path if path.suffix else None)
            asked = source.sample(names, source.randint(1, len(names)))
            files = open_files(Path("base.rules"), asked, lambda path, texts=texts: texts[path.stem])
        try:
            loaded += agree(files)
        except AssertionError as failure:
            raise AssertionError(f"{asked}\n" + "\n".join(f"# {n}\n{texts[n]}" for n in names)) from failure
    assert loaded > 300
