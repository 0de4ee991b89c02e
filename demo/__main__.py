"""Serve the sample site on loopback, crawl it, and write a feed and a report."""

import shlex
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from demo.site import build

OUTPUT = Path("demo", "output")
PAGES = build()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if self.path in PAGES else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(PAGES.get(self.path, "").encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def scrapy(*words: str) -> None:
    print(f"\n$ scrapy {shlex.join(words)}", flush=True)
    if status := subprocess.call([sys.executable, "-m", "scrapy", *words]):
        sys.exit(status)


def main() -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    job, feed, report = (str(OUTPUT / name) for name in ("job", "birds.csv", "report.html"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seed = f"http://127.0.0.1:{server.server_port}/"
        print(f"Serving {len(PAGES)} pages at {seed}, of which a fifth are about birds.")
        scrapy(
            *(
                "crawl",
                "focused",
                "-a",
                "query=(bird nest feather) (wing beak flock)",
                "-a",
                f"seeds={seed}",
            ),
            *("-a", "max_pages=80", "-s", "DOWNLOAD_DELAY=0", "-s", f"JOBDIR={job}", "-O", feed),
        )
        server.shutdown()
    scrapy("search", job, "heron colony", "--top", "3")
    scrapy("report", job, "-o", report)
    print(f"\nThe feed is {feed}. Open the report in a browser: {report}")


if __name__ == "__main__":
    main()
