"""Runs `book` in a temporary folder, and hands over the site and the downloads."""

from __future__ import annotations

import io
import os
import tempfile
import zipfile
from pathlib import Path

from rulespec.checking.run import check
from rulespec.rulebook import catalogues, site
from rulespec.rulebook.publish import book
from rulespec.workbench.folder import Draft, require_inside
from rulespec.workbench.jobs import Tell

_OTHERS = {
    "rulebook.html": "The whole book in one file, to send round",
    "site.zip": "The site, with its play page",
}


def run_book(tell: Tell, draft: Draft, logo: Path | None, look: dict[str, str], is_final: bool) -> None:
    """One that is not final is only tested, and has no downloads. Rules with a flaw get a draft."""
    rules, lang = draft.rules(), look["lang"] or None
    # The translation of a library file is looked for in the working folder.
    os.chdir(draft.path.parent)
    for path in catalogues.paths(rules.stack.files, catalogues.language_code(lang)) if lang else ():
        if not path.resolve().is_relative_to(catalogues.LOCALE.parents[1].resolve()):
            require_inside(draft.root, path)
    is_flawed = check(rules, quick=not is_final).exit_code == 1
    with tempfile.TemporaryDirectory() as scratch:
        made = book(
            rules,
            Path(scratch, "book"),
            pdf=is_final,
            one_file=is_final,
            quick=not is_final,
            draft=is_flawed,
            paper=look["paper"],
            lang=lang,
            logo=logo,
            colour=look["colour"] or None,
        )
        pages = (path for path in sorted(made.site.parent.rglob("*")) if path.is_file())
        files = {path.relative_to(made.folder).as_posix(): path.read_bytes() for path in pages}
        loose = {path.name: path.read_bytes() for path in (*made.pdfs, made.one_file) if path}
    loose |= {"site.zip": _zipped(files)} if is_final else {}
    downloads = [(name, label) for name, label in (site.PDFS | _OTHERS).items() if name in loose]
    warnings = [each.message for each in made.warnings if each not in made.reports[0].warnings]
    tell({"files": files | loose, "isDraft": made.draft, "downloads": downloads, "warnings": warnings})


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def languages(draft: Draft) -> list[tuple[str, str]]:
    """Each code that there is a catalogue for, here or with the book's own words, and its name."""
    codes = {
        path.name.split(".")[-2]
        for path in (*catalogues.LOCALE.glob("*.po"), *draft.path.parent.glob("*.*.po"))
    }
    locales = {code: catalogues.locale_of(code.replace("_", "-")) for code in sorted(codes - {"en"})}
    return [("", "English"), *((code, f"{own.english_name}") for code, own in locales.items() if own)]
