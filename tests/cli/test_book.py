import json
import os
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from rulespec.checking.report import Finding, Report
from rulespec.rulebook import publish

RULES = Path(__file__).parents[1] / "rules"
FLAWED = RULES / "flawed" / "false_from_the_start.rules"


def test_a_book_has_the_real_verdicts_and_length(cli, tmp_path):
    code, out, _ = cli("book", "craps", "-o", tmp_path, "--json")
    found = json.loads(out)
    assert code == 0 and found["site"] == str(tmp_path / "site" / "index.html")
    assert (tmp_path / "mkdocs.yml").is_file() and not (tmp_path / "rulebook.pdf").exists()
    written = (tmp_path / "docs" / "index.md").read_text(encoding="utf-8")
    assert "| Seven is never the point. | **Proved** " in written
    # A third of all games end on the first roll, and just over half by the second.
    assert re.search(r"about [23] rolls .* take 1 to \d+\. A computer played 200 games", written)


def test_a_quick_book_proves_nothing_that_was_only_tested(cli, tmp_path):
    cli("book", "bunko", "--set", "tables=1", "--quick", "-o", tmp_path)
    written = (tmp_path / "docs" / "index.md").read_text(encoding="utf-8")
    assert "| Everyone has exactly one seat. | **Tested** " in written


def test_a_failing_check_is_refused_unless_it_is_a_draft(cli, tmp_path):
    code, out, err = cli("book", FLAWED, "-o", tmp_path / "book")
    assert code == 1 and "under_way" in out and "--draft" in err and not (tmp_path / "book").exists()
    code, out, _ = cli("book", FLAWED, "-o", tmp_path / "book", "--json")
    assert code == 1 and json.loads(out)["errors"][0]["code"] == "book-refused"
    assert cli("book", FLAWED, "-o", tmp_path / "book", "--draft")[0] == 0
    pages = [path.read_text(encoding="utf-8") for path in (tmp_path / "book" / "site").glob("*.html")]
    assert all("(draft)" in page for page in pages) and "<strong>Fails</strong>" in "".join(pages)


def test_an_open_check_gives_a_book_and_exit_3(cli, tmp_path, monkeypatch):
    report = Report("Craps", {}, (Finding("never_on_seven", "invariant", "open", "induction"),))
    monkeypatch.setattr(publish, "check", lambda *_, **__: report)
    code, out, _ = cli("book", "craps", "-o", tmp_path)
    assert code == 3 and "open: never_on_seven" in out and (tmp_path / "site" / "index.html").is_file()


def test_an_edited_page_is_not_overwritten(cli, tmp_path):
    cli("book", "craps", "-o", tmp_path)
    (tmp_path / "docs" / "index.md").write_text("Mine")
    code, out, _ = cli("book", "craps", "-o", tmp_path, "--json")
    assert code == 2 and json.loads(out)["errors"][0]["code"] == "not-ours"
    assert (tmp_path / "docs" / "index.md").read_text() == "Mine"


def test_missing_prose_is_warned_of(cli, write, tmp_path):
    path = write('variant "Quiet" of craps\nreplace finish when bet != open or point == 4\n')
    code, _, err = cli("book", path, "-o", tmp_path / "book")
    assert code == 0 and "warning[no-prose]" in err and "warning[prose-dropped]" in err


def test_the_same_input_gives_the_same_bytes(tmp_path):
    """In another folder, process, year, order of hashing and cache."""
    books = []
    for number in ("1", "2"):
        home = tmp_path / f"run {number}"
        home.mkdir()
        (home / "ours.rules").write_text(
            'variant "Ours" of tic_tac_toe\n> Ours.\nremove one_winner_at_most\n'
        )
        own = {"PYTHONHASHSEED": number, "RULESPEC_CACHE": str(home), "SOURCE_DATE_EPOCH": number * 10}
        command = [sys.executable, "-m", "rulespec", "book", home / "ours.rules", "--pdf"]
        subprocess.run(command, cwd=home, env=os.environ | own, check=True, capture_output=True)
        files = (path for path in (home / "book").rglob("*") if path.is_file())
        books.append({path.relative_to(home): path.read_bytes() for path in files})
    assert books[0] == books[1] and Path("book/rulebook.pdf") in books[0]


def test_a_port_that_is_taken(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = cli("book", "craps", "-o", tmp_path, "--serve", "--port", taken.getsockname()[1])
    assert code == 2 and "cannot-serve" in err


@pytest.mark.skipif(os.name == "nt", reason="it sends Ctrl-C as a signal")
def test_serve_rebuilds_on_save_and_outlives_a_mistake(write, tmp_path):
    path = write('variant "First" of craps\n')
    command = [
        sys.executable,
        "-m",
        "rulespec",
        "book",
        path,
        "-o",
        tmp_path / "book",
        "--serve",
        "--port",
        "0",
    ]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, preexec_fn=hear_ctrl_c, **pipes) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]

            def page_after(word):
                assert any(line.startswith(word) for line in server.stdout)
                with opener.open(address, timeout=30) as answer:
                    return answer.read().decode()

            assert "First" in page_after("Wrote")
            write('variant "Broken" of craps\nremove nothing\n')
            assert "First" in page_after("error")
            write('variant "Second" of craps\n')
            page = page_after("Wrote")
            assert "Second" in page and "location.reload" in page
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 130
        finally:
            server.kill()
    assert "location.reload" not in (tmp_path / "book" / "site" / "index.html").read_text(encoding="utf-8")
