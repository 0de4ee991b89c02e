"""Show how long a crawl of many hosts stands still, and what one very large page costs it.

A gap is counted in the crawler's CPU time, so that other work on the machine does not lengthen it.
Each crawl goes on until well after its large page is stored, indexed and exported.
"""

import argparse
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np

from benchmarks.processes import Cost, cpu_seconds, crawl_command, measure
from benchmarks.web import QUERY, Hit, Web, serving
from focused.extensions.pausing import PAUSE_FILE
from focused.net.urls import key_of

_HOSTS, _LEAST_PAGES, _MOST_PAGES = 400, 1500, 10_000
_PAGES_AFTER = 100
_FIRST_PAGES = 200
"""The pages during which the crawler still loads its tables."""
_TICK_SECONDS = 0.02
_LARGE_PAGES = {"none": (0, 0), "words": (0, 5_500_000), "links": (400_000, 0)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=_LARGE_PAGES, help="the kind of large page")
    only = parser.parse_args().only
    print("| Large page | Pages | Mean gap, ms | Longest at the start | Longest later | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in [only] if only else _LARGE_PAGES:
        web = Web(_HOSTS, pages_per_host=1_000_000, large_page=_LARGE_PAGES[name])
        hits, gaps, cost = _crawl(web)
        pages = [place for place, hit in enumerate(hits) if hit.answer == "page"]
        early, late = gaps[: pages[_FIRST_PAGES]], gaps[pages[_FIRST_PAGES] :]
        figures = len(pages), fmean(gaps), max(early), max(late), cost.peak_megabytes
        print(f"| {name} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |", flush=True)


def _crawl(web: Web) -> tuple[list[Hit], list[float], Cost]:
    """Return the requests, the crawler's CPU milliseconds between each two, and its cost."""
    clock: list[tuple[float, float]] = []

    def watch(pid: int) -> None:
        with suppress(OSError):  # until the process is gone
            while True:
                clock.append((time.monotonic(), cpu_seconds(pid)))
                if len(clock) % 50 == 0 and feed.exists() and _has_enough(job, large_page):
                    (job / PAUSE_FILE).touch()
                time.sleep(_TICK_SECONDS)

    with serving(web) as running, TemporaryDirectory() as folder:
        arguments = {"query": QUERY, "seeds": running.seeds_file(), "max_pages": _MOST_PAGES}
        feed, job = Path(folder, "pages.jsonl"), Path(folder, "job")
        large_page = running.url(web.hosts - 1)
        command = crawl_command(
            "-o", feed, **arguments, min_score=0, JOBDIR=job, DOWNLOAD_TIMEOUT=600
        )
        cost = measure(command, on_start=lambda pid: Thread(target=watch, args=[pid]).start())
        if not _has_enough(job, large_page):
            raise SystemExit("the large page was not stored in time")
        used = np.interp([hit.at for hit in running.hits()], *np.transpose(clock))
        return running.hits(), (1000 * np.diff(used)).tolist(), cost


def _has_enough(job: Path, large_page: str) -> bool:
    query = "SELECT number FROM pages WHERE key = ?"
    with closing(sqlite3.connect(job / "job.sqlite")) as store:
        [(pages,)] = store.execute("SELECT count(*) FROM pages")
        large = store.execute(query, [key_of(large_page)]).fetchone()
    return bool(large) and pages >= max(_LEAST_PAGES, large[0] + _PAGES_AFTER)


if __name__ == "__main__":
    main()
