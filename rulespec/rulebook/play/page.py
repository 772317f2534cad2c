"""The script that gives the play page its game: the `Book` of `web/types.d.ts`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from rulespec.checking.report import Report
from rulespec.ir.program import Given
from rulespec.javascript.script import Script
from rulespec.javascript.statements import Emitter
from rulespec.language import current, say
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.rulebook import markdown
from rulespec.rulebook.document import Box, Page
from rulespec.rulebook.outline import GUARANTEES, outline
from rulespec.rulebook.play import assets
from rulespec.rulebook.play.edition import Data, Edition, json_value
from rulespec.runtime.example_runs import example_position, run_example
from rulespec.syntax import tree as t


def script(rules: Rules, report: Report, text: Page) -> str:
    """`text` is the page of the book that has the rules and the worked examples."""
    shared, links, editions = Script(), _links(rules, text), [rules]
    boxes = [block for block in text.blocks if isinstance(block, Box) and block.example]
    examples, emitter = list(_examples(rules, boxes, editions)), Emitter(shared)
    findings = {finding.name: finding for finding in report}
    said = [(message, say(message)) for message in assets.messages()]
    book = {
        "editions": [
            Edition(own, emitter, links, findings if own is rules else {}).data() for own in editions
        ],
        "examples": examples,
        "language": current().code,
        "words": [(message, words) for message, words in said if words != message],
    }
    return f"window.rulespecBook = {shared.giving(book)};\n"


def _links(rules: Rules, text: Page) -> dict[str, str]:
    """A promise stands in the table of verdicts, and all else under the heading of its section."""
    anchors = markdown.anchors(text)
    return {
        part.key: "index.html#"
        + anchors.get(say(GUARANTEES) if isinstance(part.node, t.Claim) else section.heading, "top")
        for section in outline(rules).sections
        for part in section.parts
        if isinstance(part, Entry)
    }


def _examples(rules: Rules, boxes: Sequence[Box], editions: list[Rules]) -> Iterator[Data]:
    """Each has its steps, up to any later `given`. Other options that one sets are added to `editions`."""
    for box in boxes:
        example, position = rules.example(box.example), example_position(rules, box.example)[1]
        own = example.rules
        if all(own.options != each.options for each in editions):
            editions.append(own)
        moments = run_example(example).moments
        later = itertools.dropwhile(lambda moment: isinstance(moment.line, Given), moments)
        steps = (
            m.step for m in itertools.takewhile(lambda m: not isinstance(m.line, Given), later) if m.step
        )
        yield {
            "name": box.example,
            "title": box.title,
            "words": rules.prose(box.example),
            "edition": [each.options for each in editions].index(own.options),
            "steps": json_value([step.to_json() for step in (position, *steps)]),
        }
