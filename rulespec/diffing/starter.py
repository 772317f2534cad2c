"""The first text of a new variant: a header, and as comments all that it could change."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulespec.diffing import glossary
from rulespec.errors import error, start_of
from rulespec.ir import types
from rulespec.link.files import RulesFile
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.syntax import tree as t
from rulespec.text import cells

_WIDTH = 108


@dataclass(frozen=True)
class Opening:
    """Something that a variant can change. `line` starts the change, and `names` are in scope under it."""

    name: str
    kind: str
    line: str
    names: tuple[str, ...]
    words: str

    @property
    def note(self) -> str:
        if self.kind == "table":
            return f"cases: {', '.join(self.names)}"
        if self.kind == "option":
            return self.names[0]
        return f"can use {', '.join(self.names)}" if self.names else ""

    def to_json(self) -> dict[str, object]:
        return {"name": self.name, "kind": self.kind, "line": self.line, "words": self.words}


def openings(rules: Rules) -> list[Opening]:
    """The options, then the tables, steps, rules and moves in playing order."""
    found = [opening for entry in rules.stack.entries for opening in _openings(entry, rules)]
    return sorted(found, key=lambda opening: opening.kind != "option")


def _openings(entry: Entry, rules: Rules) -> Iterator[Opening]:
    node = entry.node
    if not isinstance(node, t.Option | t.Table | t.StepDeclaration | t.Rule | t.Move | t.Setup):
        return
    if (
        node.private
        or (entry.key != node.name.text and not isinstance(node, t.Setup))
        or entry.key not in rules.symbols
    ):
        return
    name, kind = node.name.text, t.keyword(node)
    if isinstance(node, t.StepDeclaration) and name not in rules.live:
        return
    words = " ".join(rules.prose(entry.key)[:1])
    if isinstance(node, t.Option):
        value = rules.game.options[name]
        allowed = types.written(rules.option_type(name)).replace("bool", "true | false")
        yield Opening(name, kind, f"set {name} = {types.show(value.value, value.type)}", (allowed,), words)
    elif isinstance(node, t.Table):
        yield Opening(name, kind, f"extend table {name}:", tuple(entry.cases), words)
    else:
        given = node.parameters if isinstance(node, t.StepDeclaration | t.Move) else ()
        named = [*given, *(line for line in node.body if isinstance(line, t.Let | t.Var | t.Roll | t.Pick))]
        line = "extend setup:" if isinstance(node, t.Setup) else f"extend {kind} {name}:"
        yield Opening(name, kind, line, tuple(dict.fromkeys(n.name.text for n in named)), words)


def title_for(path: Path, wanted: str | None) -> str:
    words = " ".join((wanted or path.stem.replace("_", " ").replace("-", " ")).split())
    # A title cannot hold a double quote, and braces would start an insertion.
    words = words.translate(str.maketrans('"“”{}\\', "'''()/")) or "Ours"
    return words if wanted else words[0].upper() + words[1:]


def _reference(file: RulesFile, new: Path) -> str:
    """The name by which the new file can build on `file`. It looks beside itself, then in the library."""
    beside = new.with_name(f"{file.name}.rules")
    if file.path.resolve() == new.resolve():
        return file.name  # `create` refuses this.
    if not file.name.isidentifier() or file.path.suffix != ".rules":
        message = f"a variant cannot name `{file.path.name}`"
        hint = "rename it to letters, digits and underscores, followed by `.rules`"
        raise error("unknown-file", message, start_of(str(file.path)), hint)
    found = beside.is_file() and beside.resolve() != new.resolve()
    if beside.resolve() != file.path.resolve() and (found or not file.in_library):
        message = f"a variant at {new} would not find {file.name if file.in_library else file.path}"
        hint = f"{beside} would take its place; choose another folder"
        if not file.in_library:
            hint = f"a variant lies beside its game: name it {file.path.with_name(new.name)}"
        raise error("unknown-file", message, hint=hint)
    return file.name


def starter_text(rules: Rules, title: str, path: Path) -> str:
    """A file for `path` that builds on `rules`, and keeps their settings."""
    base, *stacked = dict.fromkeys(_reference(file, path) for file in rules.stack.asked)
    lines = [f'variant "{title}" of {base}' + (f" with {', '.join(stacked)}" if stacked else ""), ""]
    found = openings(rules)
    if chosen := [o.line for o in found if o.kind == "option" and o.name in rules.settings]:
        lines += [*chosen, ""]
    lines += [
        "# Write your house rule here. A line that starts with `>` is its text for the rulebook,",
        "# and stands right above the code that it describes. Delete these notes when you are done.",
    ]
    for heading, options in (("Options that you can set:", True), ("What you can add to:", False)):
        group = [opening for opening in found if (opening.kind == "option") == options]
        lines += ["#", f"# {heading}", *(f"#   {row}" for row in rows(group))] if group else []
    explained = glossary.words(rules)
    for heading, words in itertools.groupby(explained, lambda word: word.group):
        lines += ["#", f"# {heading}:"]
        for word in words:
            meaning = textwrap.wrap(word.meaning, _WIDTH - 8)
            lines += [f"#   {word.form}", *(f"#       {row}" for row in meaning)]
    hidden = _only_drawn(rules) | {word.name for word in explained}
    more = "More" if explained else "The"
    for heading, kinds in (
        (f"{more} state that you can read and write:", (t.State,)),
        (f"{more} definitions that you can use, `extend` or `replace`:", (t.Def, t.Result)),
        ("Limits on moves, which you can `replace` or `remove`:", (t.Restriction,)),
        ("Paragraphs of the book that you can `reword`, `replace` or `remove`:", (t.Note,)),
        ("Promises that your rule must keep, unless you `remove` them:", (t.Claim,)),
        ("Strategies for `--play`, which you may `replace`:", (t.Strategy,)),
        ("Hints for the proof that play can end, which you may `replace`:", (t.Progress,)),
    ):
        names = _signatures(rules, hidden, *kinds)
        # A no-break space keeps a signature on one line.
        text = ", ".join(name.replace(" ", "\xa0") for name in names)
        wrapped = textwrap.wrap(text, _WIDTH - 4, break_long_words=False)
        lines += ["#", f"# {heading}", *(f"#   {row}" for row in wrapped)] if names else []
    return "\n".join(lines).replace("\xa0", " ") + "\n"


def rows(found: Sequence[Opening]) -> list[str]:
    width = cells.widest(opening.line for opening in found)
    return [f"{cells.ljust(opening.line, width)}  {opening.note}".rstrip() for opening in found]


def _signatures(rules: Rules, hidden: set[str], *kinds: type[t.Named]) -> list[str]:
    found = []
    for name, entry in rules.stack.named.items():
        node = entry.node
        if isinstance(node, kinds) and name not in hidden and not node.private and name == node.name.text:
            if isinstance(node, t.Def | t.Result) and node.parameters:
                name += f"({', '.join(parameter.name.text for parameter in node.parameters)})"
            elif isinstance(node, t.State) and node.indexes:
                name += f"[{', '.join(i.text if isinstance(i, t.Name) else 'n' for i in node.indexes)}]"
            found.append(name)
    return found


def _only_drawn(rules: Rules) -> set[str]:
    """The names that pictures use and play does not."""
    pending, seen = rules.entries(t.Picture), set[str]()
    while pending:
        used = set(map(rules.stack.scopes.key, t.names(pending.pop().node)))
        new = (used & rules.stack.named.keys()) - seen - rules.live
        seen |= new
        pending += [rules.stack.named[name] for name in new]
    return seen
