"""A whole book as one page of HTML, which needs no other file."""

from __future__ import annotations

import base64
import dataclasses
import re
from collections.abc import Mapping
from typing import Any

from rulespec.language import say
from rulespec.rulebook import site
from rulespec.rulebook.club import Look
from rulespec.rulebook.document import Block, Heading, Link, Page, Rulebook

_KINDS = {"svg": "image/svg+xml", "png": "image/png"}
_STYLE = re.compile(r'<link rel="stylesheet" href="([^"]+)">')
_SCRIPT = re.compile(r'<script src="([^"]+)"[^>]*></script>')
_IMAGE = re.compile(r'(?<= )(src|srcset|href)="([\w/]+\.(svg|png))"(?=[^<]*>)')
# A browser will not open a picture that is a part of the page.
_ENLARGING = re.compile(r'<a href="images/\w+\.svg">(.*?)</a>')


def html(books: Mapping[str, Rulebook], look: Look) -> bytes:
    title = site.title_of(books[""]) if "" in books else say("Rulebooks")
    blocks: list[Block] = []
    for folder, book in books.items():
        for number, page in enumerate(site.pages_of(book, ())):
            is_under = bool(folder or number)
            heading = page.title if number or folder else ""
            blocks += [Heading(heading, 2, _anchor(folder, page.name))] if heading else []
            blocks += (_within(block, folder, is_under) for block in page.blocks)
    whole = Page("index.md", title, title, tuple(blocks))
    built = site.built(site.of_pages({"": [whole]}, {"": title}, look))

    def text(name: str) -> str:
        return built[f"site/{name}"].decode()

    def image(found: re.Match[str]) -> str:
        data = base64.b64encode(built[f"site/{found[2]}"]).decode()
        return f'{found[1]}="data:{_KINDS[found[3]]};base64,{data}"'

    page_text = _IMAGE.sub(image, _ENLARGING.sub(r"\1", text("index.html")))
    page_text = page_text.replace('href="index.html"', 'href="#top"')
    page_text = _SCRIPT.sub(lambda found: f"<script>{_on_this_page(text(found[1]))}</script>", page_text)
    return _STYLE.sub(
        lambda found: "<style>" + text(found[1]).replace("</", "<\\/") + "</style>", page_text
    ).encode()


def _on_this_page(script: str) -> str:
    return script.replace('["index.html#', '["#').replace('["index.html"', '["#top"')


def _anchor(folder: str, page: str) -> str:
    return "-".join(filter(None, ["page", folder, page.removesuffix(".md")]))


def _within(part: Any, folder: str, is_under: bool) -> Any:
    """With each link to another page as one to its heading."""
    if isinstance(part, Link):
        return Link(part.text, f"#{_anchor(folder, part.target)}")
    if isinstance(part, Heading):
        return Heading(part.text, part.level + is_under)
    if isinstance(part, tuple):
        return tuple(_within(each, folder, is_under) for each in part)
    if dataclasses.is_dataclass(part) and not isinstance(part, type):
        return dataclasses.replace(part, **{k: _within(v, folder, is_under) for k, v in vars(part).items()})
    return part
