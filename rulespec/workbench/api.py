"""What the page may ask. Each public method of `Api` is one request, whose JSON fields are its arguments."""

from __future__ import annotations

import base64
import hashlib
import json
from pathlib import PurePosixPath

from rulespec import catalogue
from rulespec.diffing.starter import title_for
from rulespec.errors import error
from rulespec.link.files import library
from rulespec.workbench import choosing, writing
from rulespec.workbench.folder import PICTURES, Folder
from rulespec.workbench.jobs import Data, Job, Jobs


class Api:
    """`first` is the file that the page opens at once, if any. Only a request that needs them loads the
    prover and the rest, so that the first page comes soon.
    """

    def __init__(self, folder: Folder, jobs: Jobs, first: str) -> None:
        self._folder, self._jobs, self._first = folder, jobs, first

    def home(self) -> Data:
        root = self._folder.root
        return {
            "folder": root.name or str(root),
            "key": hashlib.sha256(bytes(root)).hexdigest()[:16],
            "first": self._first,
            "files": self._folder.names(),
            "games": [{"name": game.name, "title": game.title} for game in catalogue.games()],
        }

    def summaries(self) -> Data:
        return {game.name: choosing.summary(game.name) for game in catalogue.games()}

    def create(self, game: str, title: str, beside: str = "") -> Data:
        """A variant of a library game, or of the file `beside`."""
        base = PurePosixPath(beside).stem if beside else game
        if not base.isidentifier() or not (beside or base in library()):
            hint = "a file's name must be letters, digits and underscores"
            raise error("unknown-file", f"a variant cannot build on `{base}`", hint=hint)
        title = title_for(self._folder.root / "ours", title.strip()[:100] or None)
        text = f'variant "{title}" of {base}\n'
        return {"name": self._folder.add(title, ".rules", text.encode(errors="replace"), beside)}

    def read(self, name: str) -> Data:
        text, stamp = self._folder.read(name)
        return {"text": text, "stamp": stamp, "surroundings": self._folder.surroundings(name)}

    def look(self, name: str) -> Data:
        return {"stamp": self._folder.stamp(name), "surroundings": self._folder.surroundings(name)}

    def save(self, name: str, text: str, stamp: str) -> Data:
        saved = self._folder.save(name, text, stamp)
        return {"saved": saved is not None, "stamp": saved or self._folder.stamp(name)}

    def save_beside(self, name: str, text: str) -> Data:
        return {
            "name": self._folder.add(PurePosixPath(name).stem, ".rules", text.encode(errors="replace"), name)
        }

    def colours(self, text: str) -> Data:
        return {"rows": writing.colours(text)}

    def analyse(self, name: str, text: str) -> Data:
        return writing.problems(self._folder.draft(name, text))

    def complete(self, name: str, text: str, line: int, column: int) -> Data:
        if not 0 < line <= text.count("\n") + 1 or column < 1:
            raise error("usage", "the text has no such place")
        return {"offers": writing.offers(self._folder.draft(name, text), line, column)}

    def helps(self, name: str, text: str) -> Data:
        return writing.helps(self._folder.draft(name, text))

    def choices(self, name: str, text: str) -> Data:
        return choosing.choices(self._folder.draft(name, text))

    def tick(self, name: str, text: str, rule: str, on: bool) -> Data:
        return choosing.ticked(self._folder.draft(name, text), rule, on)

    def set_option(self, name: str, text: str, option: str, value: str | None) -> Data:
        return {"text": choosing.with_option(self._folder.draft(name, text), option, value)}

    def keep_example(self, name: str, text: str, job: str, play: int) -> Data:
        from rulespec.workbench.verdicts import with_example

        draft, found = self._folder.draft(name, text), self._jobs.named(job)
        if not found or found.args[0] != draft or f"{play}.json" not in found.files:
            raise error("usage", "that play is of older text", hint="wait for the new verdicts")
        return {"text": with_example(draft, json.loads(found.files[f"{play}.json"]))}

    def looks(self, name: str) -> Data:
        from rulespec.workbench.publishing import languages

        return {"logos": self._folder.names(PICTURES), "languages": languages(self._folder.draft(name, ""))}

    def add_logo(self, name: str, data: str) -> Data:
        path = PurePosixPath(name)
        if path.suffix.lower() not in PICTURES:
            raise error(
                "bad-logo", f"{path.name} is no picture", hint="give a PNG, JPEG, GIF, WebP or SVG picture"
            )
        return {
            "name": self._folder.add(path.stem, path.suffix.lower(), base64.b64decode(data, validate=True))
        }

    def start_clashes(self, slot: str, turn: int, name: str, text: str, rules: list[str]) -> Data:
        return _named(
            self._jobs.put(slot, turn, choosing.find_clashes, self._folder.draft(name, text), rules)
        )

    def start_check(self, slot: str, turn: int, name: str, text: str) -> Data:
        from rulespec.workbench.verdicts import run_check

        return _named(self._jobs.put(slot, turn, run_check, self._folder.draft(name, text)))

    def start_comparison(self, slot: str, turn: int, name: str, text: str, play: str) -> Data:
        from rulespec.workbench.comparing import run_comparison

        return _named(self._jobs.put(slot, turn, run_comparison, self._folder.draft(name, text), play))

    def start_book(
        self,
        slot: str,
        turn: int,
        name: str,
        text: str,
        logo: str,
        colour: str,
        lang: str,
        paper: str,
        final: bool,
    ) -> Data:
        from rulespec.workbench.publishing import run_book

        picture = self._folder.path(logo, PICTURES) if logo else None
        look = {"colour": colour, "lang": lang, "paper": paper}
        return _named(
            self._jobs.put(slot, turn, run_book, self._folder.draft(name, text), picture, look, final)
        )

    def stop(self, slot: str, turn: int) -> Data:
        return _named(self._jobs.put(slot, turn, None))

    def news(self, job: str, known: int) -> Data:
        found = self._jobs.named(job)
        return {"news": found.news(known) if found else [{"done": True, "stopped": True}]}


def _named(job: Job | None) -> Data:
    return {"job": job and job.name}
