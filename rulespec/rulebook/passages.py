"""An author's paragraphs as blocks of the book, each with the file that it comes from."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulespec.language import EQUIPMENT, RULING, current, say
from rulespec.link import voices
from rulespec.link.files import RulesFile
from rulespec.lower.rules import Rules
from rulespec.rulebook import terms
from rulespec.rulebook.document import Block, Box, Paragraph, Strong, paragraph
from rulespec.syntax import tree as t

_WORD = re.compile(r"\w+")


class Passage(NamedTuple):
    source: RulesFile
    block: Block


def block_of(words: str) -> Paragraph:
    if words.startswith(RULING):
        return Paragraph((Strong(say("Ruling:")), words.removeprefix(RULING)), "ruling")
    return paragraph(words)


def blocks(rules: Rules, prose: Sequence[t.Text]) -> list[Block]:
    return [block_of(words) for words in rules.words(prose) if words.strip()]


def split(rules: Rules, prose: Sequence[t.Text]) -> tuple[str, list[Block]]:
    """The ordinary paragraphs run together, as a table's cell needs them, and the rulings."""
    found = rules.words(prose)
    rulings: list[Block] = [block_of(words) for words in found if words.startswith(RULING)]
    return " ".join(words for words in found if not words.startswith(RULING)), rulings


def equipment(block: Block) -> str:
    """What a `You need:` paragraph asks for, or nothing for any other block."""
    words = block.line[0] if isinstance(block, Paragraph) and len(block.line) == 1 else None
    is_list = isinstance(words, str) and words.startswith(EQUIPMENT)
    return str(words).removeprefix(EQUIPMENT).strip() if is_list else ""


def as_spelt(rules: Rules, words: str) -> str:
    """Words made from names in the code, with the capitals that the prose always gives them, as "Bunko"."""
    capitals = _capitals(rules) if current().code == "en" else {}
    return _WORD.sub(lambda found: capitals.get(found[0], found[0]), words)


@functools.lru_cache(maxsize=4)
def _capitals(rules: Rules) -> dict[str, str]:
    items = (item for file in rules.stack.files for item in file.tree.items)
    parts = (part for item in items for text in voices.prose_in(item) for part in text.parts)
    written = "\n".join(part for part in parts if isinstance(part, str))
    every = set(_WORD.findall(written))
    inside = (word for word in re.findall(r"(?<=[a-z,] )\w{4,}", written) if word.istitle())
    return {word.lower(): word for word in inside if word.lower() not in every}


def label(file: RulesFile) -> str:
    return say("House rule: {title}", title=terms.title_of(file))


def marked(passages: Iterable[Passage]) -> list[Block]:
    """The blocks, with each run from one house rule in a box under its name."""
    found: list[Block] = []
    for source, run in itertools.groupby(passages, lambda passage: passage.source):
        inside = tuple(passage.block for passage in run)
        found += [Box("house-rule", label(source), inside)] if source.parents else inside
    return found
