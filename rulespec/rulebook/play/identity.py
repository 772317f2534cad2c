"""What a save says of the rules that it was made under.

It must stay the same in every later release, and when an author only rewords her files. So library files go
by name, and hers by a digest of the tokens of those lines that bear on play.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from rulespec.lower.rules import Rules
from rulespec.runtime import traces
from rulespec.syntax.scanner import LogicalLine, scan

_NO_PLAY = {
    "game", "variant", "part", "section", "reword", "invariant", "possible", "note", "progress", "strategy",
    "example", "picture", "scoresheet",
}  # fmt: skip


def header(rules: Rules) -> dict[str, object]:
    """A trace less its steps. A page is published, so it names an author's files without their folders."""
    found = traces.trace_json(rules, [])
    del found["steps"]
    game, *variants = (PurePath(file.reference).name for file in rules.asked)
    return found | {"game": game, "with": variants}


def mark(rules: Rules) -> dict[str, object]:
    own = [file for file in rules.stack.files if not file.in_library]
    named = (*rules.stack.asked, *(parent for file in own for parent in file.parents))
    texts = (each.text for file in own for each in (file, *file.parts) if not each.in_library)
    lines = (line for text in texts for line in _played(scan(text, "", []), 0, is_top=True))
    return {
        "library": sorted({file.name for file in named if file.in_library}),
        "digest": hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16],
        "options": rules.options,
    }


def _played(lines: Sequence[LogicalLine], depth: int, is_top: bool) -> Iterator[str]:
    for line in (line for line in lines if line.kind == "code"):
        words = [token.text for token in line.tokens]
        word = words[1] if words[0] in ("replace", "extend") and words[1:] else words[0]
        is_told = word == "tell" and line.tokens[-1].kind == "text"
        if not (word in _NO_PLAY if is_top else is_told):
            yield f"{depth} {' '.join(words)}"
            yield from _played(line.block, depth + 1, is_top and word == "with")
