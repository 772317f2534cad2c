"""Writes docs/gallery.md from the library: `python tools/gallery.py`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import rulespec
from rulespec import catalogue
from rulespec.catalogue import Listed
from rulespec.diffing.differences import diff
from rulespec.ir import types
from rulespec.link.files import open_files
from rulespec.link.linker import link
from rulespec.output.single import write_atomically

PAGE = Path(__file__).parent.parent / "docs" / "gallery.md"
HEAD = """\
<!-- Written by `python tools/gallery.py`. Change the library, not this page. -->

# Gallery

The library's games and house rules. Give a name to any command, as in `rulespec check bunko --with wipe_out`;
`rulespec diff NAME` shows all that one changes. [House rules](house-rules.md) says how to stack them and
write your own. A rule keeps every promise of its game except those that it drops here.
"""


def page() -> str:
    return "\n".join([HEAD, *(line for game in catalogue.games() for line in _game(game))])


def _game(game: Listed) -> Iterator[str]:
    rules = rulespec.load(game.name)
    yield from (f"## {game.title}", "", f"`{game.name}`: {_plain(catalogue.summary(game.name))}", "")
    if rules.options:
        yield from ("| Option | Default | Values | Meaning |", "|---|---|---|---|")
        for name, found in rules.game.options.items():
            allowed = types.written(rules.option_type(name)).replace("bool", "true | false").split(" | ")
            words = _plain(" ".join(rules.words(rules.stack.named[name].prose)))
            values = ", ".join(f"`{value}`" for value in allowed)
            yield f"| `{name}` | `{types.show(found.value, found.type)}` | {values} | {words} |"
        yield ""
    house_rules = catalogue.house_rules(game.name)
    rivals = _rivals(game, house_rules)
    for topic, group in itertools.groupby(house_rules, lambda rule: rule.topic or ""):
        yield from (f"### {game.title}: {topic}", "")
        yield from ("| House rule | What it does | Promises | Clashes with |", "|---|---|---|---|")
        for rule in group:
            clashing = ", ".join(f"`{name}`" for name in rivals[rule.name])
            what, promises = _described(rule)
            yield f"| `{rule.name}` | {what} | {promises} | {clashing} |"
        yield ""


def _described(rule: Listed) -> tuple[str, str]:
    found = diff(rulespec.load(rule.name))
    what = f"**{_plain(rule.title)}.** {_plain(catalogue.summary(rule.name))}"
    if options := [f"`{option.name}`" for option in found.options if option.before is None]:
        what += f" New option{'s' * (len(options) > 1)}: {', '.join(options)}."
    promises = [
        f"*Drops:* {_plain(' '.join(change.before))}"
        if change.change == "removed"
        else _plain(" ".join(change.after))
        for change in found.promises
        if change.code and (change.after or change.change == "removed")
    ]
    return what, "<br>".join(promises)


def _rivals(game: Listed, house_rules: Sequence[Listed]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {rule.name: [] for rule in house_rules}
    for a, b in itertools.combinations(open_files(game.name, list(found))[1:], 2):
        if link([a, b]).errors:
            found[a.name].append(b.name)
            found[b.name].append(a.name)
    return found


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|])", r"\\\1", text).replace("<", "&lt;")


if __name__ == "__main__":
    write_atomically(PAGE, page().encode())
