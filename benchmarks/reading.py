"""Show what a crawl of the blogs costs with both models of the local reader at work."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import crawl_command, measure
from benchmarks.testweb import load_tasks, serve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=400)
    pages = parser.parse_args().pages
    [task] = load_tasks("everyday", "blogs-recipes")
    with ExitStack() as stack:
        seeds = [
            stack.enter_context(serve(site.read, f"127.0.0.{number}")).origin
            for number, site in enumerate(task.starts, 1)
        ]
        folder = Path(stack.enter_context(TemporaryDirectory()))
        feed, columns = folder / "pages.jsonl", folder / "columns.toml"
        columns.write_text('[oven]\nask = "How hot is the oven?"\n')
        command = crawl_command(
            *("-o", feed),
            query=task.query,
            must="has no meat",
            columns=columns,
            seeds=",".join(seeds),
            allowed_domains="seeds",
            max_pages=pages,
            min_score=0,
            JOBDIR=folder / "job",
            DOWNLOAD_DELAY=0,
        )
        cost = measure(command)
        items = [json.loads(line) for line in feed.read_bytes().splitlines()]
    relevant, answered = (sum(bool(item[name]) for item in items) for name in ("relevant", "oven"))
    print("| Pages | Relevant | Answered | CPU s | Peak MB |\n|--:|--:|--:|--:|--:|")
    figures = len(items), relevant, answered, cost.cpu_seconds, cost.peak_megabytes
    print(f"| {' | '.join(f'{figure:.0f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
