"""Serving a project's reports on this machine, since a browser follows no link from a page to a file."""

import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HOST = "127.0.0.1"


def reports_port(root: Path) -> int:
    """The same for a project every time, so that the links in Dagster's history keep working."""
    return 20_000 + zlib.crc32(bytes(root)) % 10_000


def reports_url(root: Path) -> str:
    return f"http://{HOST}:{reports_port(root)}"


@contextmanager
def serving_reports(root: Path) -> Iterator[None]:
    """Serves `/2019-05.html`, `/` as the latest month, and `/index.html`, and nothing else."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            reports = sorted(
                path for path in root.glob("reports/*.html") if re.fullmatch(r"\d{4}-\d\d", path.stem)
            )
            found = [path for path in reports if self.path in ("/", f"/{path.name}")]
            if self.path == "/index.html":
                found = list(root.glob("reports/index.html"))
            if not found:
                self.send_error(HTTPStatus.NOT_FOUND, "There is no such report yet")
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(found[-1].read_bytes())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((HOST, reports_port(root)), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
