"""`book`: checks the rules, and writes their rulebook."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rulespec import deadline
from rulespec.checking.report import IDLE, Report
from rulespec.checking.run import check
from rulespec.errors import Problem, RulesError, error
from rulespec.language import Language, listed, say, speaking
from rulespec.lower.rules import Rules
from rulespec.output.folder import save
from rulespec.reporting import Progress, silent
from rulespec.rulebook import club, facts, markdown, site
from rulespec.rulebook import one_file as single
from rulespec.rulebook import pdf as printing
from rulespec.rulebook.compose import compose
from rulespec.rulebook.document import Rulebook
from rulespec.rulebook.guarantees import in_the_light_of
from rulespec.rulebook.play import page

# Names that the site needs for itself, or that MkDocs or Windows would not take for a folder.
_RESERVED = {"images", "templates", "con", "prn", "aux", "nul"}
_SECONDS_TO_WRITE = 4
_ONE_FILE = "rulebook.html"


@dataclass(frozen=True)
class Book:
    """What `book` wrote. `site` is the first page, and `reports` has the verdicts on each game."""

    folder: Path
    site: Path
    pdfs: tuple[Path, ...]
    reports: tuple[Report, ...]
    warnings: tuple[Problem, ...]
    draft: bool = False
    one_file: Path | None = None

    def to_json(self) -> dict[str, object]:
        written: dict[str, object] = {
            "site": str(self.site),
            "pdfs": list(map(str, self.pdfs)),
            "draft": self.draft,
        }
        written["one_file"] = str(self.one_file) if self.one_file else None
        games, warnings = ([each.to_json() for each in listed] for listed in (self.reports, self.warnings))
        return {**written, "games": games, "warnings": warnings}


@dataclass(frozen=True)
class _Edition:
    """With no `paper` there are no PDFs."""

    folder: Path
    paper: str
    draft: bool
    appendix: bool
    one_file: bool
    look: club.Look


class Refused(RulesError):
    """A check fails, and the book is not a draft."""

    def __init__(self, *problems: Problem, reports: Sequence[Report] = ()) -> None:
        super().__init__(*problems)
        self.reports = tuple(reports)


def book(
    rules: Rules | Sequence[Rules],
    folder: str | Path,
    *,
    pdf: bool = False,
    draft: bool = False,
    paper: str = "a4",
    quick: bool = False,
    progress: Progress | None = None,
    timeout: float | None = None,
    lang: str | None = None,
    logo: str | Path | None = None,
    colour: str | None = None,
    appendix: bool = True,
    one_file: bool = False,
) -> Book:
    """Write the book of one game, or one site for several, as a MkDocs project in `folder`, and build it.

    `paper` is `a4` or `letter`. With `quick` the rules are tested but not proved, and the book says so.
    `lang` is the code of a language. With `one_file`, `rulebook.html` has the whole book.
    `timeout` is in seconds, for the whole call; checks that it cuts short are open.
    Raises `RulesError`, and changes nothing, if a check fails and this is no `draft`, if a file in the
    way is not the last book's own, or if there was no time to write.
    """
    games = [rules] if isinstance(rules, Rules) else list(rules)
    folder, paper, tell = Path(folder), paper.lower(), progress or silent
    if not games or not all(isinstance(game, Rules) for game in games):
        raise error("usage", "a book needs one or more loaded games", hint="get each from `rulespec.load`")
    if paper not in printing.PAPERS:
        raise error("usage", f"there is no paper `{paper}`", hint="choose `a4` or `letter`")
    with in_time(timeout):
        languages = [_language(game, lang) for game in games]
        edition = _Edition(
            folder, paper if pdf else "", draft, appendix, one_file, club.look(folder, logo, colour)
        )
        writing = min(deadline.left() / 2, len(games) * _SECONDS_TO_WRITE * (1 + pdf))
        with deadline.until(deadline.current() - deadline.GRACE - writing):
            reports = tuple(check(game, quick=quick, progress=progress) for game in games)
        return _written(games, languages, reports, edition, tell)


@contextlib.contextmanager
def in_time(timeout: float | None) -> Iterator[None]:
    """The limit on a book, with its grace. It holds inside an outer one, and adds no grace to that."""
    try:
        with deadline.until(min(deadline.current(), deadline.after(timeout) + deadline.GRACE)):
            yield
    except deadline.OutOfTime:
        message = "time ran out before the book was written, so nothing was changed"
        raise error("out-of-time", message, hint="allow more with `--timeout`") from None


def _language(rules: Rules, lang: str | None) -> Language:
    if lang is None:
        return Language()
    from rulespec.rulebook import catalogues

    found = catalogues.paths(rules.stack.files, code := catalogues.language_code(lang))
    return catalogues.Translation(code, found) if found or code.partition("-")[0] != "en" else Language()


def _written(
    games: Sequence[Rules],
    languages: Sequence[Language],
    reports: tuple[Report, ...],
    edition: _Edition,
    tell: Progress,
) -> Book:
    folder, draft = edition.folder, edition.draft
    if not draft and (problems := [_refusal(report) for report in reports if report.exit_code == 1]):
        raise Refused(*problems, reports=reports)
    warnings = [
        found
        for game, report in zip(games, reports, strict=True)
        for found in report.warnings
        if found not in game.warnings and found.code not in IDLE
    ]

    books: dict[str, Rulebook] = {}
    taken = set(_RESERVED)
    played = [facts.play(game, tell) for game in games]
    reports = tuple(map(in_the_light_of, played, reports))
    for game, language, report, own_games in zip(games, languages, reports, played, strict=True):
        tell(f"{game.title}: writing the book")
        name = markdown.slug("-".join(file.name for file in game.stack.asked), taken, "game")
        with speaking(language):
            worded = game if type(language) is Language else Rules(game.stack, game.settings)
            made = compose(worded, report, draft, own_games, edition.appendix)
            books[name if games[1:] else ""] = replace(made, play=page.script(worded, report, made.pages[0]))
    with speaking(languages[0]):
        files, pdfs = _files(books, edition, tell)
    warnings += printing.font_warnings(list(books.values())) if edition.paper else []
    warnings += (
        found
        for game, own in zip(games, languages, strict=True)
        for found in own.warnings(game.asked[0].reference)
    )
    warnings += [_left(folder / name) for name in save(folder, files)]
    printed, whole = tuple(folder / path for path in pdfs), folder / _ONE_FILE if edition.one_file else None
    return Book(
        folder, folder / "site" / "index.html", printed, reports, tuple(dict.fromkeys(warnings)), draft, whole
    )


def _files(books: Mapping[str, Rulebook], edition: _Edition, tell: Progress) -> tuple[site.Files, list[str]]:
    """All of them, and the names of the PDFs."""
    paper, look = edition.paper, edition.look
    pdfs: dict[str, site.Files] = {}
    loose: site.Files = {}
    if paper:
        deadline.tick()
        tell("Making the PDFs")
        pdfs = {name: printing.pdfs(found, paper, look) for name, found in books.items()}
        loose = pdfs.get("") or {
            "rulebook.pdf": printing.rulebook(list(books.values()), say("Rulebooks"), paper, look)
        }
    deadline.tick()
    tell("Building the site")
    files = site.project(books, pdfs, look)
    files |= site.built(files) | loose | ({_ONE_FILE: single.html(books, look)} if edition.one_file else {})
    return files, [*loose, *(f"docs/{name}/{file}" for name, own in pdfs.items() if name for file in own)]


def _refusal(report: Report) -> Problem:
    failing = [finding for finding in report if finding.verdict == "fails"]
    names = listed(f"`{finding.name}`" for finding in failing)
    message = f"{report.game} gets no book while {names} {'fail' if failing[1:] else 'fails'}"
    return Problem(
        "book-refused", message, hint="mend the rules, or use `--draft` for a book that is marked as one"
    )


def _left(path: Path) -> Problem:
    message = f"{path} is no part of this book, but it has been edited, so it was left where it is"
    return Problem("not-ours", message, hint="delete it if you no longer want it")
