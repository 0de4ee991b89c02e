"""Show how long a crawl of many hosts stands still, and what one very large page costs it."""

import argparse
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.processes import Cost, crawl_command, measure
from benchmarks.web import QUERY, Hit, Web, serving

_HOSTS, _PAGES = 400, 1500
_LARGE_PAGES = {
    "none": (0, 0),
    "20,000 links": (20_000, 0),
    "30 MB of words": (0, 5_500_000),
    "30 MB of links": (400_000, 0),
}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Large page | Mean gap, ms | Longest gap, ms | Longest against mean | Peak MB |")
    print("|---|--:|--:|--:|--:|")
    for name, large_page in _LARGE_PAGES.items():
        hits, cost = _crawl(Web(_HOSTS, pages_per_host=1_000_000, large_page=large_page))
        gaps = _gaps(hits)
        figures = fmean(gaps), max(gaps), max(gaps) / fmean(gaps), cost.peak_megabytes
        print(f"| {name} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |", flush=True)


def _crawl(web: Web) -> tuple[list[Hit], Cost]:
    with serving(web) as running, TemporaryDirectory() as folder:
        arguments = {"query": QUERY, "seeds": running.seeds_file(), "max_pages": _PAGES}
        feed, job = Path(folder, "pages.jsonl"), Path(folder, "job")
        cost = measure(crawl_command("-o", feed, **arguments, JOBDIR=job))
        return running.hits(), cost


def _gaps(hits: list[Hit]) -> list[float]:
    """Return the milliseconds between requests, but for those that the server itself took up."""
    large = next(hit for hit in hits if (hit.host, hit.answer) == (_HOSTS - 1, "page"))
    return [1000 * (later.at - hit.at) for hit, later in pairwise(hits) if hit is not large]


if __name__ == "__main__":
    main()
