import json

import pytest

import rulespec
from rulespec.checking import obligations
from tests.markov.test_odds import RULES

CRAPS = RULES / "craps.rules"


@pytest.mark.parametrize("to", ["prism", "itf"])
def test_a_file_holds_what_would_be_printed_and_is_replaced_by_the_next_export(cli, tmp_path, to):
    path = tmp_path / "new folder" / "é.out"
    assert cli("export", RULES / "tic_tac_toe.rules", "--to", "itf", "-o", path)[0] == 0
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    code, out, _ = cli("export", CRAPS, "--to", to, "-o", path, "--json")
    assert (code, json.loads(out)) == (0, {"to": to, "files": [str(path)]})
    assert path.read_text() == cli("export", CRAPS, "--to", to)[1]


@pytest.mark.parametrize("to", ["prism", "itf"])
@pytest.mark.parametrize("edit", [lambda _: b"mine", lambda old: old + b"// mine", lambda old: old + b"\xff"])
def test_a_file_that_is_not_an_untouched_export_is_kept(cli, tmp_path, to, edit):
    path = tmp_path / "model"
    cli("export", CRAPS, "--to", to, "-o", path)
    path.write_bytes(mine := edit(path.read_bytes()))
    code, _, err = cli("export", CRAPS, "--to", to, "-o", path)
    assert (code, path.read_bytes()) == (2, mine) and "not-ours" in err


def test_smtlib_writes_a_script_for_each_obligation_or_none_at_all(cli, tmp_path):
    folder = tmp_path / "proofs"
    assert cli("export", CRAPS, "--to", "smtlib", "-o", folder)[0] == 0
    scripts = sorted(folder.iterdir())
    assert scripts and all("(check-sat)" in path.read_text() for path in scripts)
    assert cli("export", CRAPS, "--to", "smtlib")[1].count("(reset)") == len(scripts) - 1
    assert cli("export", CRAPS, "--to", "smtlib", "-o", folder)[0] == 0

    for path in scripts[:-1]:
        path.unlink()
    scripts[-1].write_text("; mine")
    assert cli("export", CRAPS, "--to", "smtlib", "-o", folder)[0] == 2
    assert {path: path.read_text() for path in folder.iterdir()} == {scripts[-1]: "; mine"}


def test_a_stream_of_scripts_does_not_exit_early(monkeypatch):
    scripts = {"a.smt2": "(check-sat)\n(exit)\n", "b.smt2": "(check-sat)"}
    monkeypatch.setattr(obligations, "smtlib_files", lambda *_: scripts)
    found = rulespec.export(rulespec.load(CRAPS), "smtlib").text
    assert found == "; a.smt2\n(check-sat)\n(reset)\n; b.smt2\n(check-sat)\n"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([CRAPS], "--to"),
        ([CRAPS, "--to", "prism", "--seed", 0], "`--seed` does not go with `--to prism`"),
        ([CRAPS, "--to", "prism", "--max-states", 20], "more than 20 states"),
        ([CRAPS, "--to", "prism", "-o", "."], "it is a folder"),
        ([CRAPS, "--to", "prism", "-o", "broken.json/model"], "a file is in the way"),
        ([CRAPS, "--to", "smtlib", "-o", "broken.json"], "writes a folder"),
        (["broken.json", "--to", "prism"], "is a trace"),
        (["broken.json", "--to", "itf", "--set", "a=1"], "does not go with a saved trace"),
        (["broken.json", "--to", "itf"], "bad-trace"),
        (["missing.json", "--to", "itf"], "missing.json"),
    ],
)
def test_bad_usage(cli, tmp_path, monkeypatch, words, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.json").write_text("{")
    code, out, err = cli("export", *words)
    assert (code, out) == (2, "") and said in err
