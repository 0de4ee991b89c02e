"""Kill a crawl of a faulty web again and again, then judge it by its feed and the servers' log."""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import ROOT, crawl_command
from benchmarks.web import FAULTS, QUERY, RETRY_AFTER, Hit, Running, Web, serving

DELAY = 0.02
_MOST_FINAL_RUNS = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=50)
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--kills", type=int, default=20)
    args = parser.parse_args()
    web = Web(
        args.hosts, args.pages // args.hosts, fault_share=0.2, crawl_delay=0.1, has_detours=True
    )
    with serving(web) as running, TemporaryDirectory() as folder:
        feed = Path(folder, "pages.json")
        command = crawl_command(
            *("-o", feed),
            query=QUERY,
            seeds=running.seeds_file(),
            max_pages=0,
            JOBDIR=Path(folder, "job"),
            DOWNLOAD_DELAY=DELAY,
            DOWNLOAD_TIMEOUT=3,
        )
        _kill_repeatedly(command, running, args.kills, args.pages)
        final_runs = _finish(command)
        exported = Counter(item["url"] for item in json.loads(feed.read_text()))
        hits = running.hits()
        faults = _faults(running, exported, hits)

    served = Counter((hit.host, hit.path) for hit in hits if hit.answer == "page")
    print(
        f"{len(hits):,} requests, {sum(hit.answer in FAULTS for hit in hits):,} with faulty replies"
    )
    print(f"{args.kills} kills, then {final_runs} runs until no link was put off")
    print(f"{len(exported):,} pages exported; {served.total() - len(served):,} were fetched again")
    for name, count in faults.items():
        print(f"{count:>6,} {name}")
    sys.exit(any(faults.values()))


def _kill_repeatedly(command: list[str], running: Running, kills: int, pages: int) -> None:
    chance = random.Random(1)
    for goal in sorted(chance.sample(range(pages * 9 // 10), kills)):
        with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as crawl:
            try:
                while sum(hit.answer == "page" for hit in running.hits()) < goal:
                    if crawl.poll() is not None:
                        raise SystemExit(f"the crawl ended early, with status {crawl.returncode}")
                    time.sleep(0.5)
                time.sleep(chance.uniform(0, 1.5))
            finally:
                crawl.kill()


def _finish(command: list[str]) -> int:
    """A link that fails three times is put off to the job's next run."""
    for runs in range(1, _MOST_FINAL_RUNS + 1):
        log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
        if "Traceback" in log:
            raise SystemExit(log)
        if "put off" not in log:
            return runs
    return _MOST_FINAL_RUNS


def _faults(running: Running, exported: Counter[str], hits: list[Hit]) -> dict[str, int]:
    web = running.web
    pages = range(web.pages_per_host)
    every_url = {running.url(host, page) for host in range(web.hosts) for page in pages}
    broken_delays = 0
    for host in range(web.hosts):
        delay = DELAY
        for earlier, later in pairwise(hit for hit in hits if hit.host == host):
            if earlier.answer == "robots":
                delay = max(delay, web.delay_of(host))
            owed = RETRY_AFTER if earlier.answer in ("429", "503") else delay
            broken_delays += later.at - earlier.at < owed
    return {
        "pages lost": len(every_url - exported.keys()),
        "pages doubled": exported.total() - len(exported.keys() & every_url),
        "disallowed fetches": sum(hit.answer == "disallowed" for hit in hits),
        "broken delays": broken_delays,
    }


if __name__ == "__main__":
    main()
