"""The workbench's HTTP server, and all that it refuses.

The token is the first part of every path. So it needs no cookie, which any other port here would get.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import mimetypes
import secrets
import sys
import threading
import typing
from collections.abc import Callable, Iterator, Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

from rulespec.editor.on_save import STACK_BYTES
from rulespec.errors import Problem, RulesError, error, unexpected
from rulespec.javascript.bundle import bundle
from rulespec.rulebook import site
from rulespec.rulebook.play import assets
from rulespec.rulebook.serve import HOST, running
from rulespec.workbench.api import Api
from rulespec.workbench.folder import Folder
from rulespec.workbench.jobs import Data, Jobs

_WEB = Path(__file__).with_name("web")
# A logo of 20 MB, in base 64.
_MOST_BYTES = 28_000_000
_OWN_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"
# What is made from rules files gets an origin of its own, from which no request is taken.
_MADE_POLICY = "sandbox allow-scripts allow-forms allow-downloads; connect-src 'none'; frame-ancestors 'self'"
# The system's own table can be wrong about these.
_KINDS = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
_STATIC: dict[str, Callable[[], bytes]] = {
    "": (_WEB / "index.html").read_bytes,
    "workbench.css": (_WEB / "workbench.css").read_bytes,
    "workbench.js": lambda: f"{bundle(_WEB / 'main.js')};".encode(),
    "viewer.js": assets.viewer,
    "play.css": lambda: assets.files()["play.css"],
    "book.css": functools.partial(site.theme_file, "book.css"),
    "icon.svg": functools.partial(site.theme_file, "icon.svg"),
}


class Server(ThreadingHTTPServer):
    # On Windows this would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = 64

    def __init__(self, port: int, folder: Folder, first: str) -> None:
        self.token = secrets.token_urlsafe(24)
        self.jobs = Jobs()
        self.api = Api(folder, self.jobs, first)
        super().__init__((HOST, port), _Handler)

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.server_port}/{self.token}/"

    def handle_error(self, request: object, client_address: object) -> None:
        """A page that has gone is no news for the terminal."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        if (path := self._admitted()) is None:
            return
        part, _, rest = path.partition("/")
        name, _, file = rest.partition("/")
        if path in _STATIC:
            self._send(_STATIC[path](), path or "index.html")
        elif part == "made" and (job := self.server.jobs.named(name)) and file in job.files:
            self._send(job.files[file], file, policy=_MADE_POLICY)
        else:
            self._refuse(
                HTTPStatus.NOT_FOUND, "There is no such page. It may have been made from older text."
            )

    def do_POST(self) -> None:
        if (path := self._admitted()) is None:
            return
        name, length = path.removeprefix("api/"), self.headers.get("Content-Length", "")
        if not path.startswith("api/") or name.startswith("_") or name not in vars(Api):
            return self._refuse(HTTPStatus.NOT_FOUND, "There is no such request.")
        if self.headers.get_content_type() != "application/json" or not length.isdecimal():
            return self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "A request is JSON of a stated length.")
        if len(length) > 10 or int(length) > _MOST_BYTES:
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too large.")
        status, answer = _answered(getattr(self.server.api, name), self.rfile.read(int(length)))
        return self._send(json.dumps(answer).encode(), "answer.json", status)

    def _admitted(self) -> str | None:
        """The path after the token. A foreign `Host` is how another site's name reaches this computer."""
        hosts = [f"{name}:{self.server.server_port}" for name in (HOST, "localhost")]
        _, token, path = [*self.path.partition("?")[0].split("/", 2), None, None][:3]
        asked, origins = self.headers.get_all("Host", []), self.headers.get_all("Origin", [])
        # A sandboxed page has no origin. It may load its scripts and styles, and follow its links.
        if self.command == "GET" and self.headers.get("Sec-Fetch-Mode") in ("no-cors", "navigate"):
            origins = [origin for origin in origins if origin != "null"]
        if len(asked) != 1 or asked[0] not in hosts or any(each != f"http://{asked[0]}" for each in origins):
            self._refuse(HTTPStatus.FORBIDDEN, "The workbench answers only its own page, on this computer.")
        elif path is None or not secrets.compare_digest((token or "").encode(), self.server.token.encode()):
            self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that `rulespec ui` printed.")
        else:
            return unquote(path)
        return None

    def _refuse(self, status: HTTPStatus, words: str) -> None:
        self._send(words.encode(), "refusal.txt", status)

    def _send(self, data: bytes, name: str, status: int = HTTPStatus.OK, policy: str = _OWN_POLICY) -> None:
        kind = _KINDS.get(Path(name).suffix) or mimetypes.guess_type(name)[0] or "application/octet-stream"
        self.send_response(status)
        self.send_header("Content-Type", kind + "; charset=utf-8" * kind.startswith("text/"))
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Content-Security-Policy", policy)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Referrer-Policy", "no-referrer")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        """Each line would have the token."""


def _answered(request: Callable[..., Data], body: bytes) -> tuple[int, Data]:
    problems: Sequence[Problem]
    try:
        return HTTPStatus.OK, request(**_arguments(request, body))
    except RulesError as failure:
        status, problems = HTTPStatus.BAD_REQUEST, failure.problems
    except Exception as failure:
        status, problems = HTTPStatus.INTERNAL_SERVER_ERROR, unexpected(failure)
    return status, {"errors": [problem.to_json() for problem in problems]}


def _arguments(request: Callable[..., Data], body: bytes) -> Data:
    """The fields of a request, if they are those that its method names, each of its type."""
    try:
        given: Data = json.loads(body)
        inspect.signature(request).bind(**given)
    except (ValueError, TypeError, RecursionError):
        raise error("usage", "this request does not have the right fields") from None
    for name, kind in typing.get_type_hints(request).items():
        is_list = typing.get_origin(kind) is list
        if name in given and not isinstance(given[name], list if is_list else kind):
            raise error("usage", f"`{name}` is of the wrong type")
    return given


@contextlib.contextmanager
def serving(folder: Path, first: str, ports: Sequence[int]) -> Iterator[Server]:
    """On the first of the `ports` that is free. At the end no worker is left."""
    threading.stack_size(STACK_BYTES)
    with running(lambda port: Server(port, Folder(folder), first), ports) as server:
        try:
            yield server
        finally:
            server.jobs.close()
