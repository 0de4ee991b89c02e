"""Crawl the same sites with this crawler and with others, and compare what a page costs."""

import argparse
import random
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import ROOT, Cost, crawl_command, measure
from benchmarks.testweb import Site, load_tasks, serve

TASKS = {"linux": "linux-filesystems", "jdk": "jdk-concurrency"}
CRAWLERS = ("focused", "ordinary", "empty", "crawlee", "crawl4ai")
PEERS = {"crawlee": "crawlee[parsel]==1.11.0", "crawl4ai": "crawl4ai==0.9.5"}
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "CRAWL4AI_TELEMETRY": "0",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}
_HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--sites", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--crawlers", nargs="+", choices=CRAWLERS, default=CRAWLERS)
    parser.add_argument(
        "--peers", type=Path, default=ROOT / ".venv-peers", help="their environment"
    )
    args = parser.parse_args()
    if PEERS.keys() & {*args.crawlers} and not args.peers.exists():
        venv.create(args.peers, with_pip=True)
        subprocess.run([args.peers / "bin/pip", "install", "--quiet", *PEERS.values()], check=True)

    print("| Site | Crawler | Pages | MB | CPU s | CPU ms a page | Pages a second | Peak MB |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name in args.sites:
        [task] = load_tasks(only=TASKS[name])
        for crawler in args.crawlers:
            cost, sizes = _run(crawler, task.site, task.query, args.pages, args.peers)
            pages = len(sizes)
            print(
                f"| {name} | {crawler} | {pages:,} | {sum(sizes) / 1e6:.0f} "
                f"| {cost.cpu_seconds:.1f} | {1000 * cost.cpu_seconds / pages:.1f} "
                f"| {pages / cost.seconds:.0f} | {cost.peak_megabytes:.0f} |",
                flush=True,
            )


def _run(crawler: str, site: Site, query: str, pages: int, peers: Path) -> tuple[Cost, list[int]]:
    """Return the cost of a crawl, and the size of each page that it fetched."""
    with serve(site.read) as served, TemporaryDirectory() as scratch:
        feed, url_list = Path(scratch, "pages.jsonl"), Path(scratch, "urls")
        paths = ["/", *random.Random(1).sample(sorted(site.labels), pages - 1)]
        url_list.write_text("\n".join(served.origin + path for path in paths))
        if crawler == "focused":
            cost = measure(
                crawl_command(
                    *("-O", feed),
                    query=query,
                    seeds=f"{served.origin}/",
                    max_pages=pages,
                    JOBDIR=Path(scratch, "job"),
                    DOWNLOAD_DELAY=0,
                    CONCURRENT_REQUESTS_PER_DOMAIN=16,
                )
            )
        else:
            python = peers.absolute() / "bin/python" if crawler in PEERS else sys.executable
            script = _HERE / ("peers.py" if crawler in PEERS else "spiders.py")
            command = [python, script, crawler, url_list, pages, feed]
            env = {**_NO_TELEMETRY, "CRAWL4_AI_BASE_DIRECTORY": scratch}
            cost = measure([*map(str, command)], env, Path(scratch))
    bodies = (site.read(url.removeprefix(served.origin)) for url in served.log)
    return cost, [len(body) for body in bodies if body is not None]


if __name__ == "__main__":
    main()
