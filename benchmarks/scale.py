"""Crawl a generated web of 1,000 hosts, to show that a page costs the same late as early."""

import argparse
import resource
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.processes import ROOT, cpu_seconds, crawl_command
from benchmarks.web import QUERY, Running, Web, serving


class Reading(NamedTuple):
    pages: int
    waiting: int
    cpu_seconds: float
    at: float
    peak_megabytes: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--links", type=int, default=120, help="a page's links to random pages")
    args = parser.parse_args()
    web = Web(args.hosts, pages_per_host=20_000, random_links=args.links)
    with serving(web) as running, TemporaryDirectory() as folder:
        job, feed = Path(folder, "job"), Path(folder, "pages.jsonl")

        def command(max_pages: int) -> list[str]:
            """Everything is at its default, the delay of a second for each host too."""
            arguments = {"query": QUERY, "seeds": running.seeds_file(), "max_pages": max_pages}
            return crawl_command("-o", feed, **arguments, JOBDIR=job)

        readings = _watch(command(args.pages), job, feed)
        print("| Pages | Waiting | CPU ms a page | Pages a second | CPU busy | Peak MB |")
        print("|---|--:|--:|--:|--:|--:|")
        tenth = args.pages // 10
        early = _report(readings, tenth // 2, tenth * 3 // 2)
        _report(readings, 4 * tenth, 5 * tenth)
        late = _report(readings, args.pages - tenth, args.pages)
        print(f"A late page costs {late / early:.2f} times an early one.")
        seconds = _time_to_first_fetch(command(args.pages + 100), running)
        print(f"The job resumes, up to its first fetch, in {seconds:.1f} s.")
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"Both runs, to their ends, take {peak:.0f} MB at most.")


def _watch(command: list[str], job: Path, feed: Path) -> list[Reading]:
    readings = []
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as crawl:
        try:
            while crawl.poll() is None:
                if feed.exists() and feed.stat().st_size:
                    readings.append(_read(crawl.pid, job))
                time.sleep(1)
        finally:
            crawl.kill()
    if crawl.returncode:
        raise SystemExit(f"the crawl ended with status {crawl.returncode}")
    return readings


def _read(pid: int, job: Path) -> Reading:
    with closing(sqlite3.connect(job / "job.sqlite", timeout=30)) as store:
        counts = dict(store.execute("SELECT name, value FROM counts"))
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split() or ["0"]
    pages, waiting = counts.get("pages", 0), counts.get("waiting", 0)
    return Reading(pages, waiting, cpu_seconds(pid), time.monotonic(), int(peak[0]) / 1024)


def _report(readings: list[Reading], start: int, end: int) -> float:
    """Print a stretch of the crawl, and return its CPU seconds for a page."""
    first, *_, last = (reading for reading in readings if start <= reading.pages < end)
    pages, cpu = last.pages - first.pages, last.cpu_seconds - first.cpu_seconds
    seconds = last.at - first.at
    print(
        f"| {start:,} to {end:,} | {last.waiting:,} | {1000 * cpu / pages:.1f} "
        f"| {pages / seconds:.0f} | {cpu / seconds:.0%} | {last.peak_megabytes:.0f} |"
    )
    return cpu / pages


def _time_to_first_fetch(command: list[str], running: Running) -> float:
    before, started = len(running.hits()), time.monotonic()
    subprocess.run(command, cwd=ROOT, stderr=subprocess.DEVNULL, check=True)
    return running.hits()[before].at - started


if __name__ == "__main__":
    main()
