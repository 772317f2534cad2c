"""Shows a built site on this computer only, and has the browser reload it after each build."""

from __future__ import annotations

import contextlib
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import TypeVar

from rulespec.errors import error

S = TypeVar("S", bound=ThreadingHTTPServer)

HOST = "127.0.0.1"
_EDITION = "/.edition"
# Added to a page as it is served. The files themselves have no script.
_RELOAD = """<script>setInterval(async () => {{
  const answer = await fetch("{path}").catch(() => null);
  if (answer && await answer.text() !== "{edition}") location.reload();
}}, 700)</script>"""


class Server(ThreadingHTTPServer):
    def __init__(self, site: Path, port: int) -> None:
        self.site = site.resolve()
        self.edition = ""
        super().__init__((HOST, port), self._handler)

    def _handler(self, request: object, address: object, _: object) -> _Handler:
        return _Handler(request, address, self, directory=str(self.site))  # type: ignore[arg-type]

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.server_port}/"

    def announce(self) -> None:
        """Tell open pages that there is a new book."""
        self.edition = uuid.uuid4().hex


class _Handler(SimpleHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        edition = self.server.edition
        path = Path(self.translate_path(self.path))
        page = path / "index.html" if self.path.partition("?")[0].endswith("/") else path
        script = _RELOAD.format(path=_EDITION, edition=edition).encode()
        with contextlib.suppress(ConnectionError):
            if self.path == _EDITION:
                self._send(edition.encode(), "text/plain")
            elif page.suffix == ".html" and page.is_file():
                self._send(page.read_bytes().replace(b"</body>", script + b"</body>"), "text/html")
            elif self.path == "/":
                self._send(b"<p>There is no book yet. The terminal says why.</p>" + script, "text/html")
            else:
                super().do_GET()

    def _send(self, data: bytes, kind: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for the author's errors."""


def serving(site: Path, port: int) -> contextlib.AbstractContextManager[Server]:
    return running(lambda free: Server(site, free), [port])


@contextlib.contextmanager
def running(make: Callable[[int], S], ports: Sequence[int]) -> Iterator[S]:
    """A server on the first of the `ports` that can be had."""
    for port in ports:
        try:
            server = make(port)
            break
        except (OSError, OverflowError) as failure:
            reason = getattr(failure, "strerror", None) or failure
    else:
        hint = "choose another with `--port`, or any free one with `--port 0`"
        raise error("cannot-serve", f"cannot serve on port {port}: {reason}", hint=hint)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
