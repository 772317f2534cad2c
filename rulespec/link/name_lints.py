"""Warns of names that may not mean what their author thinks: one that hides the library's, or is no file."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.errors import Problem, RulesError
from rulespec.link.files import find
from rulespec.link.scopes import declared
from rulespec.link.stack import Stack
from rulespec.syntax import tree as t


def hiding_warnings(stack: Stack) -> Iterator[Problem]:
    """If nothing uses hers, a `replace` is likely missing. An unrelated file may mean the other."""
    for text, library in stack.scopes.hidden.items():
        if any(found.text == text and isinstance(found.line, t.Aid) for found in declared(library)):
            continue
        author, (_, name, line) = stack.scopes.authors[text]
        own = (file for file in stack.files if not file.in_library)
        used = [(f, n) for f in own for item in stack.items(f) for n in t.names(item) if n.text == text]
        message = f"this `{text}` is the one in {author.path.name}, not the one in {library.path.name}"
        if stranger := next((n for file, n in used if not file.builds_on(author)), None):
            hint = f"rename the one in {author.path.name}, or make it `private`"
            yield Problem(
                "hides-library-name", message, stranger.place, hint, ((name.place, "declared here"),)
            )
        elif len(used) == 1 and isinstance(line, t.MayBePrivate | t.Option) and line.name is name:
            hint = "nothing uses it; to change the library's, start the line with `replace`"
            yield Problem("hides-library-name", message, name.place, hint)


def unknown_variants(stack: Stack) -> Iterator[Problem]:
    """A `with` block for a variant that is nowhere to be found is most likely misspelt."""
    stacked = {file.name for file in stack.files}
    for file in stack.files:
        for name in (name for item in file.tree.items if isinstance(item, t.With) for name in item.others):
            try:
                if name.text not in stacked:
                    find(name, file.path)
            except RulesError as failure:
                found = failure.problems[0]
                yield Problem(
                    "unknown-variant", f"these lines do not apply: {found.message}", name.place, found.hint
                )
