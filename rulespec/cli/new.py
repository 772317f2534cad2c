"""`rulespec new`: starts a variant that already checks, and says what it can change."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec.cli import arguments, console
from rulespec.errors import error, start_of

if TYPE_CHECKING:
    from rulespec.link.files import RulesFile


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the new file is NAME.rules; NAME may have a folder")
    parser.add_argument("--of", dest="game", required=True, metavar="GAME", help="the game to change")
    parser.add_argument("--title", help="the title for the rulebook (default: from NAME)")
    arguments.add_changes(parser)


def run(args: argparse.Namespace) -> int:
    from rulespec.diffing.starter import openings, rows, starter_text

    path = _path(args.name)
    rules = arguments.load_game(args)
    parents = list(dict.fromkeys(_reference(file, path) for file in rules.stack.asked))
    words = " ".join((args.title or path.stem.replace("_", " ").replace("-", " ")).split())
    # A title cannot hold a double quote, and braces would start an insertion.
    words = words.translate(str.maketrans('"“”{}\\', "'''()/")) or "Ours"
    title = words if args.title else words[0].upper() + words[1:]
    _create(path, starter_text(rules, title, parents))
    found = openings(rules)
    if args.json:
        console.print_json({"file": str(path), "title": title, "openings": [o.to_json() for o in found]})
        return 0
    print(f"Wrote {path}, a variant of {rules.title}.")
    if found:
        print("\nIn it you can write:\n" + "\n".join(f"  {row}" for row in rows(found)))
    print("\nThe file also lists the state and definitions that you can use or replace.")
    print(f"What they mean is in the game's own file: {rules.stack.files[0].path}")
    print(f"When you have written your rule: rulespec check {shlex.quote(str(path))}")
    return 0


def _path(name: str) -> Path:
    if not name.removesuffix(".rules").strip(". ") or name.endswith(("/", "\\")) or not name.isprintable():
        raise error("usage", f"{name!r} cannot name a file", hint="try `rulespec new friday --of bunko`")
    return Path(name if name.endswith(".rules") else f"{name}.rules")


def _reference(file: RulesFile, new: Path) -> str:
    """The name by which the new file can build on `file`. It looks beside itself, then in the library."""
    beside = new.with_name(f"{file.name}.rules")
    if file.path.resolve() == new.resolve():
        raise _exists(new)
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


def _create(path: Path, text: str) -> None:
    try:
        if path.parent != Path():
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # Creating it only if it is new leaves no moment in which another's file could be lost.
            stream = path.open("x", encoding="utf-8", newline="\n")
        except FileExistsError:
            raise _exists(path) from None
        try:
            with stream:
                stream.write(text)
        except OSError:
            path.unlink()
            raise
    except OSError as failure:
        raise error("cannot-write", f"cannot write {path}: {failure.strerror}") from None


def _exists(path: Path) -> Exception:
    return error("file-exists", f"{path} is there already, and was left as it is", hint="choose another name")
