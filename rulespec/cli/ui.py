"""`rulespec ui`: serve the workbench."""

from __future__ import annotations

import argparse
import signal
import sys
import threading
import time
from pathlib import Path

from rulespec.cli import console
from rulespec.errors import error, start_of
from rulespec.text.controls import one_line

# The browser keeps unsaved text by port, so the same one is taken each time that it is free.
_USUAL_PORT = 8421


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "place",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="FILE_OR_FOLDER",
        help="what to work on (default: here)",
    )
    add("--port", type=int, metavar="N", help=f"the port (default: {_USUAL_PORT}, or any if that is in use)")
    add("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> int:
    import webbrowser

    from rulespec.workbench.server import serving

    folder, first = _place(args.place)
    with serving(folder, first, [_USUAL_PORT, 0] if args.port is None else [args.port]) as server:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        if args.json:
            console.print_json({"address": server.address, "folder": str(folder)})
        else:
            print(f"The workbench is at {server.address}")
            print(f"It works in {one_line(folder)}. Ctrl-C stops it.")
        sys.stdout.flush()
        if not args.no_browser:
            threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
        while True:
            time.sleep(3600)


def _place(given: Path) -> tuple[Path, str]:
    if given.is_dir():
        return given.resolve(), ""
    if given.is_file() and given.suffix.lower() == ".rules":
        return given.resolve().parent, given.resolve().name
    what = "is not a rules file" if given.exists() else "is not there"
    hint = "name a `.rules` file or a folder; with neither, `rulespec ui` starts a new variant here"
    raise error("unknown-file", f"`{given}` {what}", start_of(str(given)), hint)
