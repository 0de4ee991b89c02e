"""A loopback server that logs what a crawler asks for."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Served:
    origin: str
    log: list[str]
    """The URL of every request but those for robots.txt, in order of arrival."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request: object, client_address: object) -> None:
        """A crawler that has spent its budget hangs up, which is no error."""


@contextmanager
def serve(
    read: Callable[[str], bytes | None],
    address: str = "127.0.0.1",
    port: int = 0,
    latency: float = 0.0,
    log: list[str] | None = None,
) -> Iterator[Served]:
    """Serve the HTML that `read` gives for a path. Several servers may share one log."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            status, media_type, body = self._answer()
            self.send_response(status)
            self.send_header("Content-Type", f"{media_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def _answer(self) -> tuple[int, str, bytes]:
            if self.path == "/robots.txt":
                return 200, "text/plain", b"User-agent: *\nDisallow:\n"
            served.log.append(served.origin + self.path)
            time.sleep(latency)
            if (page := read(self.path)) is None:
                return 404, "text/plain", b"no such page\n"
            return 200, "text/html", page

        def log_message(self, format: str, *args: object) -> None:
            pass

    with _Server((address, port), Handler) as server:
        served = Served(f"http://{address}:{server.server_port}", [] if log is None else log)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield served
        finally:
            server.shutdown()
