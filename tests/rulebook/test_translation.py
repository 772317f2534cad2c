"""`translate`, and `book --lang`."""

import re

import pytest

import rulespec
from rulespec.rulebook import catalogues, translate
from rulespec.rulebook.publish import book
from tests.rulebook.test_publish import Shown
from tools import catalogues as shipped

pytestmark = pytest.mark.usefixtures("unchecked")

WALK = """
game "Walk"
> Walk to square {goal}.
option goal: 1..9 = 3
> How you walk.
option pace: slow | brisk = brisk
state at: 0..
> Take a step.
rule walk:
    at += 1 if pace == slow else 2
finish when at >= goal
"""


def fill(path, words):
    catalog = catalogues.read(path)
    for message in catalog:
        if message.id in words:
            message.string = words[message.id]
    translate.write(path, catalog)


@pytest.fixture
def walk(write, cli):
    """A game and its French catalogue, partly filled in."""
    path = write(WALK, "walk")
    assert cli("translate", path, "--to", "fr")[0] == 0
    words = {"Walk to square {goal}.": "Va à la case {goal}.", "Take a step.": "Fais un pas.", "brisk": "vif"}
    fill(path.with_name("walk.fr.po"), words | {"Walk": "La marche", "Settings": "Réglages"})
    return path, path.with_name("walk.fr.po")


def test_the_shipped_catalogues_are_whole_and_current():
    for path, messages in shipped.wanted():
        catalog = catalogues.read(path)
        usable = {catalogues.key_of(message) for message in catalog if catalogues.is_usable(message)}
        assert usable == set(map(catalogues.key_of, messages)), "run python -m tools.catalogues"
        assert "translated by a model" in catalog.header_comment


@pytest.mark.parametrize("name", shipped.GAMES)
def test_a_spanish_book_has_no_english_outside_its_appendix(name, tmp_path):
    made = book(rulespec.load(name), tmp_path, lang="es", appendix=False)
    assert made.warnings == ()
    for path in made.site.parent.glob("*.html"):
        page = Shown(path.read_bytes())
        words = set(re.findall(r"\w+", " ".join([*page.texts, *page.alts]).lower()))
        assert not words & {"the", "and", "of", "is", "in", "with", "player", "piece", "table", "round"}
    assert "modelo de lenguaje" in made.site.read_text(encoding="utf-8")


def test_numbers_are_still_computed_and_the_rest_falls_back(walk, tmp_path):
    made = book(rulespec.load(walk[0], options={"goal": 7}), tmp_path / "book", lang="fr")
    page = made.site.read_text(encoding="utf-8")
    for words in ('<html lang="fr" dir="ltr">', "La marche", "case 7.", "vif", "Réglages", "How you walk"):
        assert words in page
    assert [warning.code for warning in made.warnings] == ["untranslated"]
    assert "language model" not in page


def test_changed_prose_is_not_given_its_old_translation(walk, cli, tmp_path):
    path, catalogue = walk
    path.write_text(path.read_text().replace("Take a step.", "Take no step."))
    for _ in range(2):
        page = book(rulespec.load(path), tmp_path / "book", lang="fr").site.read_text(encoding="utf-8")
        assert "Take no step." in page and "Fais un pas." not in page
        assert "1 outdated" in cli("translate", path, "--to", "fr")[1]
    assert "Fais un pas." in catalogue.read_text(encoding="utf-8")


def test_a_translation_that_lost_its_number_is_not_used(walk, tmp_path):
    fill(walk[1], {"Walk to square {goal}.": "Va à la case 3."})
    made = book(rulespec.load(walk[0], options={"goal": 7}), tmp_path / "book", lang="fr")
    assert "Walk to square 7." in made.site.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "damaged",
    ['msgstr "Fais un pas.', 'msgstr "Fais {deux} pas."', 'msgstr "Fais { pas."', "", "Fais un pas."],
)
def test_a_damaged_catalogue_is_a_placed_error_and_is_left_alone(walk, cli, tmp_path, damaged):
    path, catalogue = walk
    text = catalogue.read_text(encoding="utf-8")
    line = text[: text.index('msgstr "Fais')].count("\n") + 1
    catalogue.write_text(text := text.replace('msgstr "Fais un pas."', damaged), encoding="utf-8")
    for command in (
        ("book", path, "--lang", "fr", "-o", tmp_path / "book"),
        ("translate", path, "--to", "fr"),
    ):
        code, _, err = cli(*command)
        assert code == 2 and "error[bad-catalogue]" in err
        assert re.search(rf"walk\.fr\.po:({line}|{line - 1}):", err)
    assert catalogue.read_text(encoding="utf-8") == text and not (tmp_path / "book").exists()


def test_a_script_that_runs_from_the_right_says_so(write, tmp_path):
    made = book(rulespec.load(write(WALK)), tmp_path / "book", lang="he", pdf=True)
    assert '<html lang="he" dir="rtl">' in made.site.read_text(encoding="utf-8")


def test_a_house_rule_needs_only_its_own_words_in_spanish(write, cli):
    path = write('variant "Ours" of bunko\n\n> Play to eleven.\nset goal = 11', "ours")
    assert cli("translate", path, "--to", "es")[0] == 0
    assert {m.id for m in catalogues.read(path.with_name("ours.es.po")) if m.id} == {
        "Ours",
        "Play to eleven.",
    }
