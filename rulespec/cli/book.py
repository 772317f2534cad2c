"""`rulespec book`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec import deadline
from rulespec.cli import arguments, console
from rulespec.errors import RulesError, error
from rulespec.text.controls import one_line

if TYPE_CHECKING:
    from rulespec.rulebook.publish import Refused


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("games", nargs="+", metavar="GAME", help="rules files, or names from `rulespec list`")
    arguments.add_changes(parser)
    add("-o", "--output", type=Path, default=Path("book"), metavar="DIR", help="the folder (default: book)")
    add("--pdf", action="store_true", help="also make the book, a table card and the print-outs as PDF")
    add("--paper", type=str.lower, choices=("a4", "letter"), default="a4", help="for the PDFs (default: a4)")
    add("--lang", metavar="CODE", help="the book's language, such as `es`; see `rulespec translate`")
    add("--logo", type=Path, metavar="FILE", help="a picture for the head of the book")
    add("--colour", "--color", metavar="COLOUR", help="for headings and links, such as `teal` or `1d54a8`")
    add("--no-appendix", action="store_true", help="leave out the exact rules")
    add("--one-file", action="store_true", help="also write rulebook.html, which needs no other file")
    add("--draft", action="store_true", help="mark the book as a draft, and write it even if a check fails")
    add("--quick", action="store_true", help="test the rules, but do not prove them")
    add("--timeout", type=arguments.seconds, metavar="S", help="stop after this many seconds in all")
    add("--serve", action="store_true", help="show the book in a browser, and rebuild it on each save")
    add("--port", type=int, default=8000, metavar="N", help="the port for --serve (default: 8000)")


def run(args: argparse.Namespace) -> int:
    if not args.serve:
        return _build(args)
    if args.json:
        raise error("usage", "`--serve` never finishes, so it cannot go with `--json`")
    from rulespec.rulebook.serve import serving
    from rulespec.watching import watch

    with serving(args.output / "site", args.port) as server:
        print(f"Serving {server.address} until you press Ctrl-C. Save a rules file to rebuild.", flush=True)

        def rebuild() -> None:
            _build(args)
            server.announce()

        watch(
            [*args.games, *args.variants], rebuild, lambda problems: console.refuse(problems, as_json=False)
        )


def _build(args: argparse.Namespace) -> int:
    ends = deadline.after(args.timeout)
    from rulespec.rulebook.publish import Refused, book, in_time

    try:
        with in_time(ends - deadline.after(0)), console.progress() as progress:
            games = [arguments.load_game(args, game) for game in dict.fromkeys(args.games)]
            made = book(
                games,
                args.output,
                pdf=args.pdf,
                draft=args.draft,
                paper=args.paper,
                quick=args.quick,
                progress=progress,
                lang=args.lang,
                logo=args.logo,
                colour=args.colour,
                appendix=not args.no_appendix,
                one_file=args.one_file,
            )
    except Refused as refusal:
        _show_refusal(refusal, args.json)
        return 1
    except RulesError as failure:
        if failure.problems[0].code != "out-of-time":
            raise
        console.refuse(failure.problems, args.json)
        return 3
    console.warn(made.warnings)
    still_open = [finding.name for report in made.reports for finding in report if finding.verdict == "open"]
    if args.json:
        console.print_json(made.to_json())
    else:
        print(
            "\n".join(f"Wrote {one_line(path)}" for path in (made.site, made.one_file, *made.pdfs) if path),
            flush=True,
        )
        if still_open:
            print(f"The book says that these checks are open: {', '.join(still_open)}.", flush=True)
    return 3 if still_open and not args.draft else 0


def _show_refusal(refusal: Refused, as_json: bool) -> None:
    from dataclasses import replace

    from rulespec.cli.verdicts import report_lines

    if as_json:
        games = [report.to_json() for report in refusal.reports]
        errors = [problem.to_json() for problem in refusal.problems]
        console.print_json({"site": None, "pdfs": [], "draft": False, "games": games, "errors": errors})
        return
    for report in refusal.reports:
        if failing := tuple(finding for finding in report if finding.verdict == "fails"):
            print("\n".join(report_lines(replace(report, checks=failing), False)), end="\n\n", flush=True)
    console.refuse(refusal.problems, as_json=False)
