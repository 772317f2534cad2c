"""What linking gives: one list of declarations, each with all the changes that the files make to it."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass, field

from rulespec.errors import Place, Problem
from rulespec.link.files import RulesFile
from rulespec.link.scopes import Scopes
from rulespec.syntax import tree as t


@dataclass(eq=False)
class Part:
    """A piece of the rules as it now stands. `layer` is the file or the `with` block that it comes from.

    `worded_by` is the file that `prose` comes from.
    """

    layer: RulesFile
    prose: tuple[t.Text, ...]
    worded_by: RulesFile

    @property
    def origin(self) -> RulesFile:
        return self.layer.owner


@dataclass(eq=False)
class CasePart(Part):
    node: t.Case
    replaces: CasePart | None = None


@dataclass(eq=False)
class Extension(Part):
    node: t.Extension


@dataclass(eq=False)
class Entry(Part):
    """A top-level line. `key` is its name in the `Program`, if it has one, and `cases` are a table's."""

    node: t.Declaration | t.Require | t.Remark
    key: str = ""
    replaces: Entry | None = None
    extensions: list[Extension] = field(default_factory=list)
    cases: dict[str, CasePart] = field(default_factory=dict)
    removed_cases: set[str] = field(default_factory=set)

    @property
    def wrappers(self) -> list[Extension]:
        """Its `extend def` and `extend result` lines."""
        return [each for each in self.extensions if isinstance(each.node, t.ExtendDef)]


@dataclass(eq=False)
class Stack:
    """`asked` are the files named, and `files` all that apply, the game first.

    `layers` are the files together with the `with` blocks that apply.

    `entries` keep the order of the files; a replacement stands where the original did. Maps go by key.
    A stack that `is_trial` has had edits left out, to see what an error depends on.
    """

    asked: tuple[RulesFile, ...]
    files: tuple[RulesFile, ...]
    layers: tuple[RulesFile, ...]
    scopes: Scopes
    entries: list[Entry] = field(default_factory=list)
    named: dict[str, Entry] = field(default_factory=dict)
    settings: dict[str, t.Set] = field(default_factory=dict)
    sections: dict[str, list[Part]] = field(default_factory=dict)
    removed: dict[str, tuple[Entry, t.Remove]] = field(default_factory=dict)
    introduction: Part | None = None
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    is_trial: bool = False

    @property
    def title(self) -> str:
        extra = [file.title for file in self.asked[1:] if not self.asked[0].builds_on(file)]
        return self.asked[0].title + (f" with {', '.join(dict.fromkeys(extra))}" if extra else "")

    def items(self, file: RulesFile) -> list[t.Item]:
        """A file's top-level lines, and then those of its `with` blocks that apply."""
        lines = (item for layer in self.layers if layer.owner is file for item in layer.tree.items)
        return [item for item in lines if not isinstance(item, t.With)]

    @functools.cached_property
    def texts(self) -> dict[str, RulesFile]:
        """The files and their parts, by the name that a `Place` has."""
        return {str(each.path): each for file in self.files for each in (file, *file.parts)}

    def rows(self, place: Place) -> list[str]:
        return _rows(self.texts[place.file].text)

    def rows_above(self, place: Place, *starts: str) -> list[str]:
        """The rows right above a place that start with one of these, stripped."""
        above = (row.strip() for row in reversed(self.rows(place)[: place.line - 1]))
        return list(itertools.takewhile(lambda row: row.startswith(starts), above))[::-1]

    def lookup(self, name: t.Name) -> Entry | None:
        """The declaration that a name means in the file where it stands."""
        return self.named.get(self.scopes.key(name))


@functools.lru_cache(maxsize=32)
def _rows(text: str) -> list[str]:
    return text.split("\n")
