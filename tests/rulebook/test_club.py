"""A logo, a colour, a stylesheet, no appendix, and one file."""

import re

import pytest

import rulespec
from rulespec.rulebook import club
from rulespec.rulebook.publish import book
from tests.rulebook.test_publish import pdf_text, pdf_tool

pytestmark = pytest.mark.usefixtures("unchecked")

LOGO = """<svg xmlns="http://www.w3.org/2000/svg" width="60" height="30" onload="sneaked()">
<script>sneaked()</script><rect width="60" height="30" fill="teal"/></svg>"""


def test_a_logo_is_shown_and_its_script_is_gone(original, tmp_path, contents):
    (tmp_path / "logo.svg").write_text(LOGO)
    made = book(original("craps"), tmp_path / "book", logo=tmp_path / "logo.svg", pdf=True, one_file=True)
    files = contents(made.folder)
    assert files["site/logo.png"].startswith(b"\x89PNG") and b'class="logo"' in files["site/index.html"]
    assert not any(b"sneaked" in data for data in files.values())
    assert " image " in pdf_tool("pdfimages", "-list", made.pdfs[0])


@pytest.mark.parametrize("data", [b"", b"Dear all", b"\x89PNG\r\n\x1a\ncut short", b"<html></html>", None])
def test_a_logo_that_is_no_image_is_refused(cli, tmp_path, data):
    if data is not None:
        (tmp_path / "logo.png").write_bytes(data)
    code, _, err = cli("book", "craps", "--logo", tmp_path / "logo.png", "-o", tmp_path / "book")
    assert code == 2 and "error[bad-logo]" in err and "logo.png" in err
    assert not (tmp_path / "book").exists()


@pytest.mark.parametrize("colour", ["yellow", "#fff", "000000", "Dark Red"])
def test_any_colour_gives_words_that_can_be_read(tmp_path, colour):
    light, dark = re.findall(r"accent: (#\w+)", club.look(tmp_path, None, colour).css())
    assert club.contrast(light, "#ffffff") >= 4.5 <= club.contrast(dark, "#222222")


def test_a_word_that_is_no_colour_is_refused(cli, tmp_path):
    code, _, err = cli("book", "craps", "--colour", "red;}body{", "-o", tmp_path)
    assert code == 2 and "is not a colour" in err


def test_her_stylesheet_survives_a_rebuild(original, tmp_path):
    book(original("craps"), tmp_path)
    (tmp_path / "custom.css").write_text(style := "h1 { letter-spacing: 3px; }\n")
    for name in ("craps", "tic_tac_toe"):
        made = book(original(name), tmp_path, one_file=True)
        assert (tmp_path / "custom.css").read_text() == style and made.warnings == ()
        last = re.findall(r'stylesheet" href="([^"]+)"', made.site.read_text(encoding="utf-8"))[-1]
        assert (made.site.parent / last).read_text() == style
        assert style in made.one_file.read_text(encoding="utf-8")


def test_the_appendix_can_be_left_out(original, tmp_path):
    made = book(original("craps"), tmp_path, appendix=False, pdf=True)
    assert {path.name for path in made.site.parent.glob("*.html")} == {
        "index.html",
        "play.html",
        "print.html",
    }
    assert "exact rules" not in (made.site.read_text(encoding="utf-8") + pdf_text(made.pdfs[0])).lower()


def test_one_file_needs_no_other(tmp_path):
    page = book(rulespec.load("printable"), tmp_path, one_file=True).one_file.read_text(encoding="utf-8")
    addresses = set(re.findall(r' (?:src|srcset|href)="([^"]+)"', page))
    assert {address for address in addresses if not address.startswith(("data:", "#"))} == set()
    assert {a[1:] for a in addresses if a.startswith("#")} <= set(re.findall(r' id="([^"]+)"', page))
    assert "How this differs" in page and "Appendix" in page
