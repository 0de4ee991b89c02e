"""Show what ten times as many columns, and ten times as many marks, cost in time and memory."""

import argparse
import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import Cost, crawl_command, measure
from benchmarks.web import QUERY, Running, Web, serving

_PAGES = 600
_COLUMNS, _MARKS = (10, 100), (50, 500)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Work | CPU s | Peak MB |\n|---|--:|--:|")
    with serving(Web(50, pages_per_host=1000)) as running, TemporaryDirectory() as scratch:
        for count in _COLUMNS:
            folder = Path(scratch, f"{count} columns")
            _report(f"A crawl with {count} columns", _crawl(running, folder, count))
        for count in _MARKS:
            job = shutil.copytree(folder / "job", Path(scratch, f"{count} marks"))
            _report(f"{count} marks", _mark(job, folder / "pages.jsonl", count))
            _report(f"A run of 10 pages after {count} marks", _resume(job))


def _crawl(running: Running, folder: Path, columns: int) -> Cost:
    folder.mkdir()
    tables = (f'[link_{n}]\ncss = "li:nth-child({n % 12 + 1}) a"\n' for n in range(columns))
    (folder / "columns.toml").write_text("".join(tables))
    command = crawl_command(
        *("-o", folder / "pages.jsonl"),
        query=QUERY,
        seeds=running.seeds_file(),
        allowed_domains="seeds",
        max_pages=_PAGES,
        min_score=0,
        columns=folder / "columns.toml",
        JOBDIR=folder / "job",
        DOWNLOAD_DELAY=0,
    )
    return measure(command)


def _mark(job: Path, feed: Path, count: int) -> Cost:
    """Mark pages of a stopped job, which then learns from them and judges all others again."""
    urls = [json.loads(line)["url"] for line in feed.read_text().splitlines()[:count]]
    marks = "--yes", *urls[::2], "--no", *urls[1::2]
    return measure([sys.executable, "-m", "scrapy", "mark", str(job), *marks])


def _resume(job: Path) -> Cost:
    return measure(crawl_command(max_pages=_PAGES + 10, JOBDIR=job, DOWNLOAD_DELAY=0))


def _report(work: str, cost: Cost) -> None:
    print(f"| {work} | {cost.cpu_seconds:.1f} | {cost.peak_megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
