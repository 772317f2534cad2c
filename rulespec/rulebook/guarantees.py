"""What `check` found, for a player."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rulespec.checking.report import Finding, Report
from rulespec.language import Language, capital, quoted, say, speaking, to_say
from rulespec.lower.rules import Rules
from rulespec.rulebook import passages, terms
from rulespec.rulebook.document import Block, Faint, Line, Strong, Table, note, paragraph
from rulespec.rulebook.facts import GAMES, MAX_STEPS, Played

_BUILT_IN = {
    "never_stuck": to_say("Play never gets stuck: until the end, there is always something to do."),
    "one_rule_at_a_time": to_say("Two rules never pull in different directions at once."),
    "one_player_at_a_time": to_say("It is always clear whose move it is."),
    "in_range": to_say("No score, count or position ever goes beyond its limits."),
    "tables_complete": to_say("The rules have an answer for every case that comes up."),
    "tables_agree": to_say("The rules never give two different answers to one question."),
    "can_finish": to_say("The game can be finished."),
    "no_dead_end": to_say("Whatever has happened so far, the game can still be finished."),
}
# Each verdict's word, and what it means.
_VERDICTS = {
    "proved": (to_say("Proved"), to_say("True in every game that can be played by these rules.")),
    "shown": (to_say("Shown"), to_say("A game was found in which it happens.")),
    "tested": (to_say("Tested"), to_say("No game that was tried broke it, but that is no proof.")),
    "open": (to_say("Open"), to_say("Neither confirmed nor ruled out.")),
    "fails": (to_say("Fails"), to_say("False: these rules break it.")),
}


def in_the_light_of(played: Played, report: Report) -> Report:
    """The book's own games are evidence too: what one of them did not live up to is no longer `tested`."""
    doubted = ["no_dead_end"] * bool(played.unfinished or played.stuck) + ["never_stuck"] * played.stuck
    checks = (
        replace(finding, verdict="open", message=_hung(played))
        if finding.name in doubted and finding.verdict == "tested"
        else finding
        for finding in report
    )
    return replace(report, checks=tuple(checks))


def _hung(played: Played) -> str:
    if played.stuck:
        return say("One of the games played for this book got stuck.")
    return say(
        "Of {games} games played for this book, {count} had not finished after {steps} steps.",
        games=GAMES,
        count=played.unfinished,
        steps=MAX_STEPS,
    )


def _about_ending(rules: Rules, finding: Finding, played: Played) -> Iterator[str]:
    """Why the game can always end, and what the book's own games say to that."""
    if finding.verdict != "holds":
        yield from [_hung(played)] if played.unfinished or played.stuck else []
        return
    if finding.argument:
        yield _in_the_authors_words(rules, finding.argument) or say(
            "From any position, a few throws or moves can bring the end nearer."
        )
    if played.unfinished:
        yield say("That can take very long.")


def _in_the_authors_words(rules: Rules, argument: str) -> str:
    """The prover gives the prose of the hint that it used, as written."""
    with speaking(Language()):
        used = [entry for entry in rules.hint_entries() if " ".join(rules.words(entry.prose)) == argument]
    return " ".join(rules.words(used[0].prose)) if used else ""


def promise_words(rules: Rules, finding: Finding) -> str:
    if finding.kind == "builtin":
        return say(_BUILT_IN[finding.name])
    is_example = finding.kind == "example"
    if not is_example and (said := passages.split(rules, rules.stack.named[finding.name].prose)[0]):
        return said
    name = quoted(terms.declared(rules, finding.name))
    if is_example:
        return say("The example {name} plays out as written.", name=name)
    return say("The promise called {name}.", name=name)


def verdict_words(finding: Finding) -> tuple[str, str]:
    """Its word and what that means. A book has no use for the last two."""
    others = {
        "passes": ("Passes", ""),
        "changed": ("Changed", "Your rules have changed this, so the book leaves it out."),
    }
    return (_VERDICTS | others)[finding.label]


def guarantees(rules: Rules, report: Report, played: Played) -> list[Block]:
    """The game's own claims, then the checks that every game gets, then any example that fails."""
    rows: list[tuple[Line, Line]] = []
    rulings: list[passages.Passage] = []
    order = ("invariant", "possible", "note", "builtin", "example")
    shown = [finding for finding in report if _is_news(rules, finding)]
    caveat = say("until play stops") if any(finding.until_play_stops for finding in shown) else ""
    for finding in sorted(shown, key=lambda finding: order.index(finding.kind)):
        words: Line = (promise_words(rules, finding),)
        if finding.name == "no_dead_end":
            words += tuple(map(Faint, filter(None, [" ".join(_about_ending(rules, finding, played))])))
        elif finding.kind not in ("builtin", "example"):
            entry = rules.stack.named[finding.name]
            rulings += [passages.Passage(entry.worded_by, x) for x in passages.split(rules, entry.prose)[1]]
            words += (Faint(passages.label(entry.origin)),) if entry.origin.parents else ()
        rows.append(
            (words, (Strong(say(_VERDICTS[finding.label][0])), *[Faint(caveat)] * finding.until_play_stops))
        )
    used = {finding.label for finding in shown}
    key = [(say(word), say(meaning)) for label, (word, meaning) in _VERDICTS.items() if label in used]
    if caveat:
        key += [
            (
                capital(caveat),
                say("The game may get stuck or go wrong, and this may be true only because it stops there."),
            )
        ]
    return [
        paragraph(say("A computer has checked the very rules that this book was made from.")),
        Table((say("Promise"), say("Verdict")), tuple(rows)),
        note(*(part for word, meaning in key for part in (Strong(f"{word}:"), f" {meaning} "))),
        *passages.marked(rulings),
    ]


def _is_news(rules: Rules, finding: Finding) -> bool:
    """Not so an example or a note, unless it fails, nor that all is well with what the game does not have."""
    if finding.kind != "builtin" or finding.verdict != "holds":
        return finding.kind not in ("example", "note") or finding.verdict == "fails"
    has_tables = bool(rules.names("table", live=True))
    subjects = {
        "one_rule_at_a_time": len(rules.game.rules) > 1,
        "one_player_at_a_time": bool(rules.game.moves),
        "tables_complete": has_tables,
        "tables_agree": has_tables,
    }
    return subjects.get(finding.name, True)
