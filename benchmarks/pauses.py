"""Show how long a crawl of many hosts stands still for its reviews, and for one very large page."""

import argparse
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.processes import crawl_command, measure
from benchmarks.web import QUERY, Hit, Web, serving

_HOSTS, _PAGES = 400, 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=20_000, help="on the large page")
    args = parser.parse_args()
    web = Web(_HOSTS, pages_per_host=1_000_000, large_page_links=args.links)
    with serving(web) as running, TemporaryDirectory() as folder:
        arguments = {"query": QUERY, "seeds": running.seeds_file(), "max_pages": _PAGES}
        feed, job = Path(folder, "pages.jsonl"), Path(folder, "job")
        measure(crawl_command("-o", feed, **arguments, JOBDIR=job))
        hits = running.hits()

    large = next(n for n, hit in enumerate(hits) if (hit.host, hit.answer) == (_HOSTS - 1, "page"))
    print("| Stretch | Mean gap between requests, ms | Longest gap, ms |\n|---|--:|--:|")
    _report("Before the large page", hits[:large])
    # The gap right after its request is the server's own, which has to make the page.
    _report("From the large page on", hits[large + 1 :])


def _report(stretch: str, hits: list[Hit]) -> None:
    gaps = [1000 * (later.at - earlier.at) for earlier, later in pairwise(hits)]
    print(f"| {stretch} | {fmean(gaps):.0f} | {max(gaps):.0f} |")


if __name__ == "__main__":
    main()
