"""The site and the PDFs."""

import html
import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import yaml

import rulespec
from rulespec.rulebook import pdf
from rulespec.rulebook.publish import book

pytestmark = pytest.mark.usefixtures("unchecked")

AWKWARD = [
    "<script>alert(1)</script> <b>x</b> &amp; &#42; <!-- no -->",
    "**bold** _it_ `code` [a](http://localhost/) ![b](c.png) [^1] ~~s~~ a_b_c \\* \\",
    "# heading | cell | {{: .lead }} {{{{ page }}}} {{% raw %}}",
    "1. numbered",
    "- dash",
    "+ plus",
    "--- ",
    "!!! note",
    "=== ",
    ": it's: yes #tag !ENV [HOME] *alias &anchor",
    "#panic() $x^2$ @ref <label> // gone /* too */ #image(nowhere)",
    "Ünïcödé Правила Κανόνες",
    "חוקי המשחק",
]


def plain(written):
    return written.replace("{{", "{").replace("}}", "}").strip()


def awkward_game(words):
    """A game with these words in every place that takes any."""
    title = plain(words).replace("\\", "\\\\")
    label = words.replace("\\", "\\\\")
    return f"""
game "{title}"
> {words}

section "{title}"
option goal: 1..9 = 3
state score: 0..
dice die = 1 of 1..2
> {words}
table worth(d: die):
    > {words}
    case one when d[1] == 1: 2
    otherwise: 1
> Ruling: {words}
rule go:
    roll d: die
    score += worth(d)
picture sign "{label}":
    draw cell(x = 1, y = 1, width = 20, text = "{label}", key = "{label}", alt = "{label}")
    draw sheet()
    draw label(x = 1, y = 1, width = 20, text = "{label}")
finish when score >= goal
> {words}
invariant sure: true
"""


class Shown(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.alts = [], [], []
        self.links = set()
        self.feed(page.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links |= {value for name, value in attrs if tag == "a" and name == "href"}
        self.alts += [value for name, value in attrs if name == "alt"]

    def handle_data(self, data):
        self.texts.append(data.strip())


def pdf_tool(name, *args):
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *map(str, args)], capture_output=True, check=True, encoding="utf-8").stdout


def pdf_text(path):
    return " ".join(pdf_tool("pdftotext", "-raw", "-enc", "UTF-8", path, "-").split())


@pytest.mark.parametrize("words", AWKWARD)
def test_text_stays_text_on_the_site(game, tmp_path, contents, words):
    files, harmless = (
        contents(book(game(awkward_game(found)), tmp_path / name).folder)
        for name, found in (("awkward", words), ("harmless", "Words"))
    )
    page, usual = Shown(files["site/index.html"]), Shown(harmless["site/index.html"])
    # A picture with long words becomes a link to itself, to be seen larger.
    assert [tag for tag in page.tags if tag != "a"] == [tag for tag in usual.tags if tag != "a"]
    assert all(re.fullmatch(r"images/\w+\.svg|#[\w-]+", link) for link in page.links - usual.links)
    expected = [text.replace("Words", plain(words)).split() for text in usual.texts]
    assert [text.replace(" ;", ";").split() for text in page.texts] == expected
    assert any(alt.startswith(plain(words)) for alt in page.alts)
    assert yaml.safe_load(files["mkdocs.yml"])["site_name"] == plain(words)
    drawn = (ElementTree.fromstring(data) for name, data in files.items() if name.endswith(".svg"))
    assert plain(words) in {" ".join(x.text for x in svg if x.tag.endswith("}text")) for svg in drawn}


def test_text_stays_text_in_print(game, tmp_path):
    words = " ".join(AWKWARD[:-1])
    for path in book(game(awkward_game(words)), tmp_path / "book", pdf=True).pdfs:
        assert "".join(plain(words).split()) in pdf_text(path).replace(" ", "")


def test_control_characters_do_no_harm(game, tmp_path):
    made = book(game(awkward_game("a\x02b\x1bc\ufffed\x7f")), tmp_path / "book", pdf=True)
    assert "a b c d" in html.unescape(made.site.read_text(encoding="utf-8"))


def test_letters_that_no_font_has_are_warned_of(game, tmp_path, no_system_fonts):
    made = book(game(awkward_game("Ünï \U00011a00")), tmp_path / "book", pdf=True)
    assert [(found.code, found.message[-1]) for found in made.warnings] == [("missing-font", "\U00011a00")]


@pytest.fixture(scope="module")
def bunko(unchecked, tmp_path_factory):
    return book(rulespec.load("bunko", ["wipe_out"]), tmp_path_factory.mktemp("bunko"), pdf=True)


def test_the_three_pdfs(bunko):
    rulebook, card, printouts = bunko.pdfs
    assert rulebook == bunko.folder / "rulebook.pdf"
    assert "A wipe-out costs you" in pdf_text(rulebook) and "A wipe-out costs you" in pdf_text(card)
    assert re.search(r"Pages: +1\n", pdf_tool("pdfinfo", card)) and "(A4)" in pdf_tool("pdfinfo", card)
    assert pdf_text(printouts).count("Name") == 12 and "Table 3" in pdf_text(printouts)


def test_a_card_for_long_rules_is_still_one_page_and_says_so(game, tmp_path):
    prose = "".join(f"> Rule {number} says a good deal, and at some length.\n>\n" for number in range(200))
    rules = game(f'game "Long"\nstate n: 0..1\n{prose}rule go:\n    n = 1\nfinish when n == 1\n')
    card = book(rules, tmp_path / "book", pdf=True, paper="letter").pdfs[1]
    assert re.search(r"Pages: +1\n", pdf_tool("pdfinfo", card)) and "(letter)" in pdf_tool("pdfinfo", card)
    assert "Rule 0 says" in pdf_text(card) and "The rulebook has the rest." in pdf_text(card)


def test_mkdocs_alone_builds_the_same_site(bunko, tmp_path, contents):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "-q", "-d", tmp_path]
    subprocess.run(command, cwd=bunko.folder, check=True)
    assert contents(tmp_path).items() >= contents(bunko.folder / "site").items()


def test_a_rebuild_without_pdf_leaves_no_old_one(original, tmp_path):
    book(original("craps"), tmp_path, pdf=True)
    book(original("tic_tac_toe"), tmp_path)
    assert not list(tmp_path.rglob("*.pdf"))


def test_several_games_make_one_site(original, tmp_path):
    made = book([original("craps"), original("tic_tac_toe"), original("craps")], tmp_path, pdf=True)
    links = re.findall(r'href="([\w-]+)/index.html"', made.site.read_text(encoding="utf-8"))
    assert links == ["craps", "tic_tac_toe", "craps-2"]
    assert all(path.is_file() for path in made.pdfs)
    assert "pass-line bet" in pdf_text(tmp_path / "rulebook.pdf") and "Tic-tac-toe" in pdf_text(made.pdfs[0])


def test_a_build_that_fails_late_leaves_the_last_book(original, tmp_path, contents, monkeypatch):
    book(original("craps"), tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(pdf, "theme_file", lambda name: b"#panic()")
    with pytest.raises(rulespec.RulesError, match="Typst could not"):
        book(original("tic_tac_toe"), tmp_path, pdf=True)
    assert contents(tmp_path) == before


def test_a_broken_picture_is_warned_of_and_left_out(game, tmp_path):
    rules = game('game "G"\npicture p "Lost":\n    draw cell(x = 501, y = 1)\nfinish when true\n')
    made = book(rules, tmp_path / "book")
    assert [warning.code for warning in made.warnings] == ["picture-fault"]
    assert "Lost" not in made.site.read_text(encoding="utf-8")
