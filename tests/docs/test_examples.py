"""The manual's examples are run, so that they stay true."""

import contextlib
import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulespec
from rulespec.cli.main import build_parser
from tests.docs.pages import PAGES, ROOT, blocks, commands

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@every_page
def test_every_whole_rules_file_loads(page, tmp_path):
    whole = [
        block
        for block in blocks(page)
        if block.language == "rules" and re.match(r"(\s*[#>].*\n|\n)*(game|variant) ", block.text)
    ]
    paths = [tmp_path / (block.file or f"line_{block.line}.rules") for block in whole]
    # A file may build on one that the page shows later, and may be shown again as it changes.
    for block, path in reversed(list(zip(whole, paths, strict=True))):
        path.write_text(block.text, encoding="utf-8")
    for block, path in zip(whole, paths, strict=True):
        path.write_text(block.text, encoding="utf-8")
        problems = ()
        try:
            rulespec.load(path)
        except rulespec.RulesError as failure:
            problems = failure.problems
        meant = set(re.findall(r"# error: ([\w-]+)", block.text))
        assert {problem.code for problem in problems} == meant, f"{page.name}:{block.line}: {problems}"


@every_page
def test_every_command_line_parses(page):
    for block in blocks(page):
        for words, _ in commands(block) if block.language == "console" else ():
            # --help and --version end there.
            with contextlib.suppress(SystemExit):
                assert build_parser(words[:1]).parse_args(words).command == words[0]


def follow(page, cli):
    """Do as a tutorial says, in the working folder. Gives each command with its exit code."""
    ran = []
    for block in blocks(ROOT / "docs" / page):
        if block.file:
            file = Path(block.file)
            file.write_text(block.text, encoding="utf-8")
        elif block.language == "rules":
            file.write_text(file.read_text(encoding="utf-8") + "\n" + block.text, encoding="utf-8")
        elif block.language == "diff":
            file.write_text(_edited(file.read_text(encoding="utf-8"), block.text), encoding="utf-8")
        for words, shown in commands(block):
            code, out, err = cli(*words)
            assert _fits(shown, (out + err).replace("\\", "/")), f"{words} printed:\n{out}{err}"
            assert "warning[" not in err
            ran.append((words[0], code))
    return ran


def test_the_tutorial_for_a_new_game_gives_what_it_says(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = follow("new-game.md", cli)
    assert ran == [("play", 1), ("check", 1), ("check", 1), ("check", 0), ("odds", 0), ("book", 0)]
    assert "you lose your turn" in Path("puddles_book/site/index.html").read_text(encoding="utf-8")


def test_the_tutorial_for_a_house_rule_gives_what_it_says(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert follow("tutorial.md", cli) == [
        ("new", 0), ("check", 2), ("check", 1), ("replay", 0), ("check", 0), ("diff", 0), ("compare", 0),
        ("book", 0),
    ]  # fmt: skip
    assert "cannot lose more points" in Path("friday_book/site/index.html").read_text(encoding="utf-8")
    assert Path("friday_book/rulebook.pdf").read_bytes().startswith(b"%PDF")


def test_the_python_page_gives_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "python.md"
    text = "\n".join(block.text for block in blocks(page) if block.language == "pycon")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, None, None)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried and not failed


def test_the_python_page_has_the_whole_api():
    text = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in rulespec.__all__ if not re.search(rf"`{name}[`(]", text)] == []


def test_the_site_builds_with_no_broken_link(tmp_path):
    docs = shutil.copytree(ROOT / "docs", tmp_path / "docs", ignore=shutil.ignore_patterns("rulebooks"))
    shutil.copy(ROOT / "mkdocs.yml", tmp_path)
    # `make docs` builds the real ones, which takes a proof of each.
    (docs / "rulebooks").mkdir()
    (docs / "rulebooks" / "index.html").touch()
    command = [sys.executable, "-m", "mkdocs", "build", "--strict"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(
        r"<span style=[^>]*>extend step</span>", (tmp_path / "site" / "index.html").read_text("utf-8")
    )


def _edited(text, diff):
    """Lines with `+` take the place of those with `-`."""
    old, new = ("".join(row[1:] for row in diff.splitlines(True) if row[0] == sign) for sign in "-+")
    assert text.count(old) == 1
    return text.replace(old, new)


def _fits(shown, printed):
    """`...` stands for any number of lines, or within a line for any part of it."""
    rows = [
        r"(?:.*\n)*?" if row == "..." else ".*".join(map(re.escape, row.split("..."))) + "\n"
        for row in shown.splitlines()
    ]
    return re.fullmatch("".join(rows), printed)
