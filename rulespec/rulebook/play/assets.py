"""The play page's own script and stylesheet, and the sentences that the script says."""

from __future__ import annotations

import functools
import json
import re
from pathlib import Path

from rulespec.javascript.bundle import bundle, modules

_WEB = Path(__file__).with_name("web")
_SAID = re.compile(r'\bsay\(\s*("(?:[^"\\]|\\.)*")')


@functools.cache
def files() -> dict[str, bytes]:
    style = (_WEB / "play.css").read_text(encoding="utf-8")
    return {"play.js": f"{bundle(_WEB / 'main.js')};\n".encode(), "play.css": style.encode()}


def viewer() -> bytes:
    """The script of a page that only steps through one play."""
    return f"{bundle(_WEB / 'viewer.js')};\n".encode()


@functools.cache
def messages() -> tuple[str, ...]:
    texts = (path.read_text(encoding="utf-8") for path in modules(_WEB / "main.js"))
    return tuple(dict.fromkeys(json.loads(found) for text in texts for found in _SAID.findall(text)))
