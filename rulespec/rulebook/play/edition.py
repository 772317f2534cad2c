"""One game under one choice of options, as the play page takes it: the `Edition` of `web/types.d.ts`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence

from rulespec.checking.report import Finding
from rulespec.decoding import one_line
from rulespec.errors import RulesError
from rulespec.ir import core as c
from rulespec.ir import traversal
from rulespec.javascript.definition import definition
from rulespec.javascript.expressions import Frame
from rulespec.javascript.reasons import Reasons
from rulespec.javascript.script import Code, literal
from rulespec.javascript.statements import Emitter
from rulespec.language import RULING, capital, say
from rulespec.lower.rules import Rules
from rulespec.lower.scoresheets import Column, Expectation, Scoresheet
from rulespec.pictures.picture import pictures
from rulespec.rulebook import passages, terms
from rulespec.rulebook.play import identity
from rulespec.rulebook.play.players import Players
from rulespec.rulebook.play.tallies import Tallies
from rulespec.runtime.why_not import quoted
from rulespec.simulation.pace import MINUTES, pace_of

Data = dict[str, object]


class Edition:
    """`links` has the address in the book of each declaration. `findings` are the verdicts on these rules."""

    def __init__(
        self, rules: Rules, emitter: Emitter, links: Mapping[str, str], findings: Mapping[str, Finding]
    ) -> None:
        self.rules, self.emitter, self.links, self.findings = rules, emitter, links, findings
        self.players = Players(rules)
        self.reasons = Reasons(emitter, self._quote)

    def data(self) -> Data:
        rules, emitter, game, seats = self.rules, self.emitter, self.rules.game, self.players.type
        mover, shown = self.players.mover(), [each for each in pictures(rules) if each.is_position]
        draws = traversal.effects(
            *(action.procedure for action in (game.setup, *game.actions.values()))
        ).draws
        return {
            "game": definition(rules, emitter, shown),
            "header": json_value(identity.header(rules)),
            "mark": json_value(identity.mark(rules)),
            "players": seats and emitter.type(seats),
            "colours": self.players.colours(shown),
            "mover": mover and emitter.expression(mover),
            "actions": [
                emitter.script.constant(self._action(a)) for a in (game.setup, *game.actions.values())
            ],
            "picks": list(
                {d.local.name: self._field(d.local) for d in draws if isinstance(d, c.Pick)}.items()
            ),
            "states": [self._state(variable) for variable in game.variables],
            "results": [self._shown(column) for column in self._results()],
            "promises": list(self._promises()),
            "strategies": list(self._strategies()),
            "sheets": list(self._sheets()),
        }

    def _label(self, key: str) -> str:
        return capital(passages.as_spelt(self.rules, terms.declared(self.rules, key)))

    def _field(self, local: c.Local) -> str:
        """A name as short as `i` says less than that of its type."""
        name = local.name if len(local.name) > 2 else local.type.title
        return capital(terms.name_of(name)) if name else local.name

    def _fields(self, parameters: Sequence[c.Local]) -> list[str]:
        labels = list(map(self._field, parameters))
        return [
            label if labels.count(label) == 1 else p.name for label, p in zip(labels, parameters, strict=True)
        ]

    def _state(self, variable: c.Variable) -> Data:
        is_private = variable.name in self.rules.stack.scopes.private
        holds = self.players.held_by(variable)
        return {"label": self._label(variable.name), "isPrivate": is_private, "holdsPlayers": holds}

    def _words(self, paragraphs: Sequence[str]) -> list[str]:
        return [
            say("Ruling:") + x.removeprefix(RULING) if x.startswith(RULING) else x for x in quoted(paragraphs)
        ]

    def _passage(self, key: str, paragraphs: Sequence[str] | None = None) -> Data:
        words = self.rules.prose(key) if paragraphs is None else paragraphs
        return {"words": self._words(words), "link": self.links.get(key, "index.html")}

    def _quote(self, function: c.Function, case: str) -> Code | None:
        if self.rules.symbols[function.name].kind == "move" or (case and function.layer):
            return None
        if not (words := self.rules.prose(case) if case else self.rules.origin(function).prose):
            return None
        subjects = [self.emitter.type(parameter.type) for parameter in function.parameters]
        return self.emitter.script.constant(self._passage(function.name, words) | {"subjects": subjects})

    def _action(self, action: c.Action) -> Data:
        if action is self.rules.game.setup:
            key = next((name for name in self.rules.names("setup")), "")
            about = self._passage(key, None if key else ())
            return {
                "label": capital(say("setting up")),
                **about,
                "fields": [],
                "conditions": [],
                "limits": [],
            }
        told = (
            x for node in traversal.walk(action.procedure) if isinstance(node, c.Tell) for x in node.words
        )
        inserted = {
            local for part in told if not isinstance(part, str) for local in traversal.free_locals(part)
        }
        return {
            "label": self._label(action.name),
            **self._passage(action.name),
            "fields": self._fields(action.parameters),
            "tellsItsArguments": not inserted.isdisjoint(action.parameters),
            "conditions": list(self._conditions(action)),
            "limits": list(self._limits(action)) if traversal.known(action.guard.body) is not False else [],
        }

    def _conditions(self, action: c.Action) -> Iterator[Data]:
        for condition in self.rules.conditions(action.name):
            # With no prose of its own, a def that gives a number to compare has the words, as in `why_not`.
            named = [name for name in condition.defs if self.rules.prose(name)][-1:] * (not condition.prose)
            words = condition.prose or [say("A house rule switches it off.")] * condition.is_disable
            yield {
                "holds": self.emitter.function(condition.test),
                "reason": self.reasons.of(condition.test),
                "text": condition.text,
                **(self._passage(named[0]) if named else self._passage(action.name, words)),
            }

    def _limits(self, action: c.Action) -> Iterator[Data]:
        for name, kind, test in self.rules.restrictions(action.name):
            about = {"name": name, "kind": kind, "text": self.rules.phrase(name).text}
            yield {**about, "comesTrue": self.emitter.function(test), **self._passage(name)}

    def _results(self) -> Iterator[Column]:
        """Less those that are estimates, that no play changes, or that only serve the odds."""
        for result in self.rules.game.results:
            is_estimate = result.name == MINUTES and pace_of(self.rules)
            is_plain = (
                all(self.players.are(each.type) for each in result.parameters) and not result.parameters[1:]
            )
            if is_plain and not is_estimate and traversal.known(result.body) is not False:
                yield Column("show", result.name, "", 1, result, None)

    def _shown(self, column: Column) -> Data:
        value, players = column.value, self.players
        return {
            "name": column.name,
            "label": column.label or self._label(column.name),
            "indexes": [self.emitter.type(parameter.type) for parameter in value.parameters],
            "type": self.emitter.type(value.body.type),
            "value": self.emitter.function(value),
            "per": column.per,
            "isRank": column.kind == "rank",
            "isResult": value in self.rules.game.results,
            "holdsPlayers": players.held_by(column.variable)
            if column.variable
            else players.are(value.body.type),
        }

    def _promises(self) -> Iterator[Data]:
        for claim in (claim for claim in self.rules.game.claims if claim.kind == "invariant"):
            label = self.findings[claim.name].label if claim.name in self.findings else "open"
            if label == "proved" or not claim.is_note:
                yield {
                    "name": claim.name,
                    "words": self._words(self.rules.prose(claim.name))
                    or [terms.sentence(self._label(claim.name))],
                    "link": self.links.get(claim.name, "index.html"),
                    "holds": self.emitter.expression(claim.condition),
                    "isOfSteps": bool(traversal.effects(claim.condition).old_reads),
                    "isProved": label == "proved",
                }

    def _strategies(self) -> Iterator[Data]:
        for name in self.rules.names("strategy"):
            with contextlib.suppress(RulesError):
                ranks = self.rules.strategy(name)
                functions = [self.emitter.function(ranks[move.name]) for move in self.rules.game.moves]
                yield {"name": name, "label": self._label(name), "ranks": functions}

    def _sheets(self) -> Iterator[Data]:
        for name in self.rules.names("scoresheet"):
            with contextlib.suppress(RulesError):
                yield self._sheet(self.rules.scoresheet(name))

    def _sheet(self, sheet: Scoresheet) -> Data:
        rules, emitter, frame = self.rules, self.emitter, Frame()
        tallies, variables = Tallies(rules, sheet, self.players), rules.game.variables
        title = emitter.words(sheet.title or [self._label(sheet.name)], {}, frame)
        shown = list(tallies.shown())
        shown += (result for result in self._results() if all(result.name != each.name for each in shown))

        def is_known(root: traversal.Node) -> bool:
            return tallies.unknown.isdisjoint((effects := traversal.effects(root)).reads | effects.old_reads)

        def is_trusted(claim: c.Claim) -> bool:
            return claim.name in self.findings and self.findings[claim.name].label in ("proved", "tested")

        fields = [
            {
                "variable": variables.index(asked.variable),
                "label": asked.label or self._label(asked.variable.name),
                "adds": asked.adds,
                "isSpare": asked.is_spare,
            }
            for asked in tallies.asked
        ]
        return {
            "name": sheet.name,
            "title": frame.define(emitter.script, f"return {title}"),
            "words": self._words(rules.prose(sheet.name)),
            "actions": [action.name for action in sheet.actions],
            "until": sheet.until and sheet.until.name,
            "fields": fields,
            "run": emitter.procedure(c.Procedure(sheet.name, (), tuple(sheet.body))),
            "expectations": [self._expectation(each, tallies.binds(each)) for each in sheet.expectations],
            "promises": [x.name for x in rules.game.claims if is_trusted(x) and is_known(x.condition)],
            "shown": [self._shown(column) for column in shown if is_known(column.value)],
        }

    def _expectation(self, expectation: Expectation, binds: bool) -> Data:
        line, condition = expectation
        emitter, found = self.emitter, Data()
        if isinstance(condition, c.Fold) and condition.kind == "all":
            turn, head = emitter.turns(condition, frame := Frame())
            subject, test = condition.binders[0][0], emitter.test(condition.body, turn, frame)
            code = f"const r=new Set;{head}if(!{test})r.add({turn[subject]});return [...r]"
            found = {"culprits": frame.define(emitter.script, code), "subject": emitter.type(subject.type)}
        text = one_line(self.rules.stack.rows(line.place), line.condition.place)
        words = self._words(self.rules.words(line.prose))
        return found | {"holds": emitter.expression(condition), "words": words, "text": text, "binds": binds}


def json_value(data: object) -> Code:
    """An object whose keys may be an author's."""
    if isinstance(data, Mapping):
        pairs = [(key, json_value(value)) for key, value in data.items()]
        return Code(f"Object.fromEntries({literal(pairs)})")
    return literal([json_value(each) for each in data] if isinstance(data, list) else data)
