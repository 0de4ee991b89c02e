"""Serve the sample site on loopback, crawl it, and write a feed and a report.

With --serve, crawl it slowly and open the web page instead. Further options go to `scrapy serve`.
"""

import shlex
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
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


def crawl_and_report(seed: str) -> None:
    job, feed, report = (str(OUTPUT / name) for name in ("job", "birds.csv", "report.html"))
    scrapy(
        *("crawl", "focused", "-a", "query=(bird nest feather) (wing beak flock)"),
        *("-a", f"seeds={seed}", "-a", "max_pages=80"),
        *("-s", "DOWNLOAD_DELAY=0", "-s", f"JOBDIR={job}", "-O", feed),
    )
    scrapy("search", job, "heron colony", "--top", "3")
    scrapy("report", job, "-o", report)
    print(f"\nThe feed is {feed}. Open the report in a browser: {report}")


def crawl_and_serve(seed: str, options: list[str]) -> None:
    job, pace = OUTPUT / "birds", ("-s", "DOWNLOAD_DELAY=0.5")
    words = ["crawl", "focused", "-a", "about=how birds nest and raise their young"]
    words += ["-a", f"seeds={seed}", "-a", "allowed_domains=seeds", "-a", "max_pages=100"]
    words += [*pace, "-s", f"JOBDIR={job}", "-L", "WARNING"]
    print(f"For a crawl of your own (stars, sailing, music…), give {seed} as the start page.")
    with subprocess.Popen([sys.executable, "-m", "scrapy", *words]) as crawl:
        while not (job / "job.sqlite").exists() and crawl.poll() is None:
            time.sleep(0.1)
        with suppress(KeyboardInterrupt):
            scrapy("serve", str(OUTPUT), *pace, *options)


def main() -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seed = f"http://127.0.0.1:{server.server_port}/"
        print(f"Serving {len(PAGES)} pages at {seed}, of which a fifth are about birds.")
        if sys.argv[1:2] == ["--serve"]:
            crawl_and_serve(seed, sys.argv[2:])
        else:
            crawl_and_report(seed)
        server.shutdown()


if __name__ == "__main__":
    main()
