"""What can be ticked and set for a variant, and what would clash with it."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import cast

from rulespec import catalogue
from rulespec.errors import Problem, RulesError, error
from rulespec.ir import types
from rulespec.ir.settings import option_value
from rulespec.ir.types import Scalar
from rulespec.language import capital
from rulespec.link.files import RulesFile, existing, library, open_files
from rulespec.link.linker import link
from rulespec.link.stack import Entry
from rulespec.lower.rules import Rules
from rulespec.rulebook import settings, terms
from rulespec.syntax import tree as t
from rulespec.syntax.scanner import LogicalLine
from rulespec.workbench import edits
from rulespec.workbench.folder import Draft
from rulespec.workbench.jobs import Data, Tell

_OWN_TOPIC = "In this folder"
summary = functools.cache(catalogue.summary)


def choices(draft: Draft) -> Data:
    """Clashes that only lowering shows are left to `find_clashes`, which takes longer."""
    analysis, ticked = draft.analysis(), edits.stacked(draft.text)
    sources, judge = analysis.sources, _Judge(draft, lowers=False)
    game = sources[0] if sources and not sources[0].tree.header.base else None
    rules = []
    for rule in _offered(draft, game) if game and ticked is not None else ():
        name = str(rule["name"])
        bringers = (p.title for p in sources[-1].parents if any(file.name == name for file in p.lineage))
        through = None if name in (ticked or ()) else next(bringers, None)
        is_in = name in (ticked or ()) or through is not None
        rules.append(
            rule | {"ticked": is_in, "through": through, "clash": None if is_in else judge.clash(name)}
        )
    own = edits.settings(draft.text)
    loaded = analysis.rules or _without_her_settings(draft)
    options = (
        [_option(loaded, entry, own.get(entry.key)) for entry in _options(loaded, own)] if loaded else []
    )
    return {"game": game and game.title, "isVariant": ticked is not None, "rules": rules, "options": options}


def _without_her_settings(draft: Draft) -> Rules | None:
    """So that options which do not go together can still be put right."""
    text = functools.reduce(
        lambda text, name: edits.with_option(text, name, None), edits.settings(draft.text), draft.text
    )
    return replace(draft, text=text).analysis().rules


def _offered(draft: Draft, game: RulesFile) -> Iterator[Data]:
    """The library's rules for a game of this name, and then its other variants in this folder."""
    for listed in catalogue.house_rules(game.name) if game.name in library() else ():
        if not existing(draft.path.with_name(f"{listed.name}.rules")):
            words = summary(listed.name)
            yield {
                "name": listed.name,
                "title": listed.title,
                "topic": capital(listed.topic or ""),
                "words": words,
            }
    for path in sorted(draft.path.parent.glob("*.rules")):
        with contextlib.suppress(RulesError):
            if path.stem.isidentifier() and path.is_file():
                file = open_files(path, read=draft.buffers.read)[0]
                is_ours = any(each.path.resolve() == draft.path.resolve() for each in file.lineage)
                if (
                    file.parents
                    and file.name == path.stem
                    and file.lineage[0].name == game.name
                    and not is_ours
                ):
                    words = "".join(text.source for text in file.own_words[:1])
                    yield {"name": file.name, "title": file.title, "topic": _OWN_TOPIC, "words": words}


class _Judge:
    """Says what new error a rule would bring. Lines that do not parse are left out."""

    def __init__(self, draft: Draft, lowers: bool) -> None:
        self._draft, self._lowers = draft, lowers
        self._buffers = draft.buffers

    @functools.cached_property
    def _text(self) -> str:
        return self._buffers.mended(self._draft.path)

    @functools.cached_property
    def _known(self) -> set[tuple[str, str]]:
        return {(problem.code, problem.message) for problem in self._tried(self._text)[1]}

    def _tried(self, text: str) -> tuple[Sequence[RulesFile], Sequence[Problem]]:
        files: Sequence[RulesFile] = ()
        try:
            stack = link(open_files(self._draft.path, read=self._buffers.but(self._draft.path, text).read))
            files = stack.files
            if self._lowers:
                Rules(stack, {})
            return files, stack.errors
        except RulesError as failure:
            return files, failure.problems

    def clash(self, name: str) -> Data | None:
        if (ticked := edits.stacked(self._text)) is None:
            return None
        files, problems = self._tried(edits.with_rules(self._text, [*ticked, name]))
        if not (new := [each for each in problems if (each.code, each.message) not in self._known]):
            return None
        places = {place.file for each in new for place in (each.place, *dict(each.also)) if place}
        added = [file.lineage for file in files if file.name == name][:1]
        rivals = [f for f in files[1:] if str(f.path) in places and not any(f in each for each in added)]
        titles = [
            "your own lines and settings" if file is files[-1] else terms.title_of(file) for file in rivals
        ]
        return {"with": titles, "why": new[0].message}


def find_clashes(tell: Tell, draft: Draft, names: Sequence[str]) -> None:
    judge = _Judge(draft, lowers=True)
    for name in names:
        if clash := judge.clash(name):
            tell({"name": name, "clash": clash})


def ticked(draft: Draft, name: str, is_on: bool) -> Data:
    """The new `text`; or else the `clash`, which the page may not have heard of yet."""
    names = [each for each in edits.stacked(draft.text) or () if each != name]
    if not name.isidentifier():
        raise error("usage", "no house rule has such a name")
    if is_on and (clash := _Judge(draft, lowers=True).clash(name)):
        return {"clash": clash}
    return {"text": edits.with_rules(draft.text, [*names, name] if is_on else names)}


def _options(rules: Rules, own: Collection[str]) -> list[Entry]:
    """Those that play uses, and any that the file sets all the same."""
    named = (entry for entry in rules.entries(t.Option) if entry.key == cast(t.Option, entry.node).name.text)
    return [
        entry
        for entry in named
        if entry.key in own or settings.is_listed(rules, entry) or (entry.key in rules.live and entry.prose)
    ]


def _option(rules: Rules, entry: Entry, own: LogicalLine | None) -> Data:
    """If the rules load only without her `own` line, it still gives the value that is shown."""
    type_, value = rules.option_type(entry.key), rules.game.options[entry.key].value
    label, more = settings.label(rules, entry)
    found: Data = {"name": entry.key, "label": label, "more": more, "isOwn": bool(own), "kind": "text"}
    found |= {"value": types.show(value, type_), "allowed": types.written(type_)}
    line = rules.stack.settings.get(entry.key)
    if own and not (line and line.place.file == str(rules.asked[0].path)):
        found["value"] = "".join(token.text for token in own.tokens[3:])
    elif line and not own:
        found["setBy"] = terms.title_of(rules.stack.texts[line.place.file])
    if isinstance(type_, Scalar) and (type_.kind == "enum" or type_.only):
        listed = [(types.show(each, type_), types.spoken(each, type_)) for each in types.values(type_)]
        return found | {"kind": "choice", "values": listed}
    if isinstance(type_, Scalar) and type_.kind in ("bool", "number"):
        return found | {"kind": type_.kind, "low": type_.low, "high": type_.high}
    return found


def with_option(draft: Draft, name: str, typed: str | None) -> str:
    """The new text. Raises `RulesError` if the option cannot have this value, alone or with the others."""
    if typed is None:
        return edits.with_option(draft.text, name, None)
    rules = draft.analysis().rules or _without_her_settings(draft)
    if not rules or name not in rules.game.options or edits.stacked(draft.text) is None:
        raise error("unknown-option", f"this file cannot set `{name}`")
    type_ = rules.option_type(name)
    value = option_value(name, typed, type_, rules.symbols[name].place)
    text = edits.with_option(draft.text, name, types.show(value, type_))
    if isinstance(draft.analysis().loaded, Rules):
        replace(draft, text=text).rules()
    return text
