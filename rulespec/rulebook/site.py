"""The MkDocs project of one or more books, and the site that MkDocs builds from it."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path

from rulespec.errors import error
from rulespec.javascript.script import literal
from rulespec.language import current, say, to_say
from rulespec.pictures.ink import clean
from rulespec.rulebook import appendix, markdown
from rulespec.rulebook.club import STYLESHEET, Look
from rulespec.rulebook.document import (
    Block,
    Heading,
    Link,
    Page,
    Paragraph,
    Rulebook,
    Sheet,
    bullets,
    note,
    paragraph,
)
from rulespec.rulebook.play import assets

Files = dict[str, bytes]

PDFS = {
    "rulebook.pdf": to_say("The rulebook (PDF)"),
    "table-card.pdf": to_say("A one-page card for each table (PDF)"),
    "print-outs.pdf": to_say("All that the game needs, ready to cut out (PDF)"),
}
_PLAY = "play.md"
_CONFIG = """\
site_name: {name}
use_directory_urls: false
theme:
  name: null
  custom_dir: theme
extra_css: {css}
extra: {extra}
plugins: []
markdown_extensions:
  - admonition
  - attr_list
  - sane_lists
nav:
{nav}
"""


def theme_file(name: str) -> bytes:
    return resources.files("rulespec.rulebook").joinpath("theme", name).read_bytes().replace(b"\r\n", b"\n")


def project(books: Mapping[str, Rulebook], pdfs: Mapping[str, Files], look: Look) -> Files:
    """`books` and their `pdfs` are by folder. A single book has none, and is the whole site."""
    pages = {folder: pages_of(book, list(pdfs.get(folder, ()))) for folder, book in books.items()}
    for own in pages.values():
        own.insert(1, _play_page())
    titles = {folder: title_of(book) for folder, book in books.items()}
    if "" not in books:
        pages, titles = {"": [_shelf(books)], **pages}, {"": say("Rulebooks"), **titles}
    files = of_pages(pages, titles, look) | {f"docs/{name}": data for name, data in assets.files().items()}
    files |= {f"docs/{_home(folder)}game.js": book.play.encode() for folder, book in books.items()}
    return files | {
        f"docs/{_home(folder)}{name}": data for folder, own in pdfs.items() for name, data in own.items()
    }


def pages_of(book: Rulebook, pdfs: Sequence[str]) -> list[Page]:
    pages = sorted([*book.pages, _print_page(book, pdfs)], key=lambda page: page.name == appendix.NAME)
    return [page for page in pages if page.blocks or page.name != "print.md"]


def of_pages(pages: Mapping[str, Sequence[Page]], titles: Mapping[str, str], look: Look) -> Files:
    """Each folder has the index of its own search. The top one's has every folder."""
    files = {
        "theme/main.html": theme_file("main.html"),
        "docs/book.css": theme_file("book.css") + look.css().encode(),
    }
    files |= {f"docs/{name}": theme_file(name) for name in ("book.js", "icon.svg")}
    files |= {"docs/logo.png": look.logo.png} if look.logo else {}
    files |= {} if look.stylesheet is None else {f"docs/{STYLESHEET}": look.stylesheet.encode()}
    nav, everything = [], list[markdown.Searched]()
    unsearched = tuple(name.removesuffix("md") for name in (appendix.NAME, _PLAY))
    for folder, own in pages.items():
        home, writer = _home(folder), markdown.Writer(any(page.name == _PLAY for page in own))
        written = {page.name: writer.page(page).encode() for page in own} | writer.images
        found = [each for each in writer.passages if not each.address.startswith(unsearched)]
        files |= {
            f"docs/{home}{name}": data for name, data in (written | {"search.js": _index(found)}).items()
        }
        within = f"{titles[folder]}: " * bool(folder)
        everything += [
            each._replace(address=home + each.address, heading=within + each.heading) for each in found
        ]
        nav += [f"  - {_quoted(titles[folder])}:"] if folder else []
        nav += [f"{'    ' * bool(folder)}  - {_quoted(page.label)}: {home}{page.name}" for page in own]
    css = json.dumps(["book.css", *[STYLESHEET] * (look.stylesheet is not None)])
    config = _CONFIG.format(name=_quoted(titles[""]), css=css, extra=_extra(look), nav="\n".join(nav))
    return files | {"docs/search.js": _index(everything), "mkdocs.yml": config.encode()}


def _home(folder: str) -> str:
    return f"{folder}/" if folder else ""


def _index(passages: Sequence[markdown.Searched]) -> bytes:
    """A classic script, since a page that is opened from a folder may fetch nothing."""
    return f"window.rulebookIndex = {literal(passages)};\n".encode()


def _extra(look: Look) -> str:
    words = {
        "skip": say("Skip to the text"),
        "contents": say("Contents"),
        "pages": say("Pages"),
        "here": say("On this page"),
        "search": say("Search"),
        "found": say("Passages found: {count}"),
        "nothing": say("Nothing was found."),
        "dark": say("Dark theme"),
        "logo": say("Logo"),
    }
    language, size = current(), look.logo and [look.logo.width, look.logo.height]
    extra = {"lang": language.code, "dir": language.direction, "logo": size}
    return json.dumps(
        extra | {"words": {key: clean(text) for key, text in words.items()}}, ensure_ascii=False
    )


def title_of(book: Rulebook) -> str:
    return say("{title} (draft)", title=book.title) if book.draft else book.title


def _quoted(text: str) -> str:
    """A JSON string is a YAML string. YAML allows a key no more than 1,024 characters."""
    return json.dumps(clean(text)[:400].replace("\ufeff", ""), ensure_ascii=False)


def _shelf(books: Mapping[str, Rulebook]) -> Page:
    blocks: list[Block] = []
    for folder, book in books.items():
        words = (Link(title_of(book), f"{folder}/index.md"),)
        blocks += [Paragraph(words, "lead")] + [note(book.summary)] * bool(book.summary)
    return Page("index.md", say("All games"), say("Rulebooks"), tuple(blocks))


def _play_page() -> Page:
    """Its script puts the game in the place of these words."""
    words = say("This page lets you play, settle a dispute and keep score. It needs JavaScript.")
    return Page(_PLAY, say("Play"), say("Play"), (paragraph(words),))


def _print_page(book: Rulebook, pdfs: Sequence[str]) -> Page:
    blocks = bullets([(Link(say(PDFS[name]), name),) for name in pdfs])
    for printout in book.printouts:
        blocks.append(Heading(printout.title))
        for sheet in printout.sheets:
            blocks += [
                *map(paragraph, _how_many(sheet, bool(pdfs))),
                *[sheet.figure] * (sheet in printout.shown),
            ]
    return Page("print.md", say("To print"), say("To print"), tuple(blocks))


def _how_many(sheet: Sheet, in_pdf: bool) -> Iterator[str]:
    if sheet.copies > 1 and in_pdf:
        yield say("The PDF has all {count} of these, so print it once.", count=sheet.copies)
    elif sheet.copies > 1:
        yield say("You need {count} of these.", count=sheet.copies)
    if len(sheet.tiles) > 1 and in_pdf:
        yield say(
            "The PDF has this in {count} parts to join, with squares of {size} mm.",
            count=len(sheet.tiles),
            size=sheet.square_mm,
        )


def built(files: Files) -> Files:
    """The files of `site/`. MkDocs empties the folder that it builds in, so it gets one of its own."""
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    try:
        with tempfile.TemporaryDirectory(prefix="rulespec-") as scratch:
            root = Path(scratch)
            for name, data in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            build(load_config(str(root / "mkdocs.yml"), strict=True))
            # A sitemap holds the date, and is of no use without the site's address.
            for path in list((root / "site").glob("sitemap.xml*")):
                path.unlink()
            paths = sorted(path for path in (root / "site").rglob("*") if path.is_file())
            return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    except (MkDocsException, OSError) as failure:
        raise error("book-failed", f"MkDocs could not build the site: {failure}") from None
