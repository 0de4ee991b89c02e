"""How a crawl that is shared through PostgreSQL scales, and what it costs the database.

    python -m benchmarks.workers

Needs Linux, psycopg and PostgreSQL's programs. It starts a server of its own on loopback.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.web import QUERY, Hit, Running, Web, serving
from tests.support.postgres import Cluster, find_binaries

ROOT = Path(__file__).parents[1]
REQUESTS_PER_WORKER = 2
POLITE_PAGES_A_SECOND = 16
"""What a worker with the default settings fetches when each reply takes a second."""
_LONGEST_RUN = 600


@dataclass
class Outcome:
    hits: list[Hit]
    """The requests for pages."""
    pages_a_second: float
    stored: list[str]
    waiting: set[str]
    server_cpu: float
    locked: float
    """The seconds spent in the two functions that hold the job's lock."""
    size: int


class Bench:
    def __init__(self, site: Running, cluster: Cluster, pages: int) -> None:
        self.site, self.cluster, self.pages = site, cluster, pages
        self._admin = psycopg.connect(cluster.url, autocommit=True)
        self._admin.execute("ALTER DATABASE postgres SET track_functions = 'pl'")

    def crawl(self, count: int, *, kills_one: bool = False) -> Outcome:
        job = self.cluster.new_job()
        schema = job.rpartition("=")[2]
        began, cpu_before = time.monotonic(), cpu_seconds(self.cluster.pid)
        with self._workers(job, count) as workers:
            wait_until(lambda: self._count(f"{schema}.workers") == count, workers)
            all_joined = time.monotonic()
            if kills_one:
                wait_until(lambda: self._count(f"{schema}.pages") >= self.pages // 2, workers)
                workers.pop().kill()
            for worker in workers:
                if worker.wait(_LONGEST_RUN):
                    sys.exit("a worker failed")
        time.sleep(1)  # a server process reports its figures as it ends
        server_cpu = cpu_seconds(self.cluster.pid) - cpu_before
        hits = [hit for hit in self.site.hits() if hit.at > began and hit.answer == "page"]
        timed = [hit.at for hit in hits if hit.at > all_joined]
        [(locked,)] = self._ask(
            "SELECT sum(total_time) / 1000 FROM pg_stat_user_functions "
            f"WHERE schemaname = '{schema}' AND funcname IN ('take_turn', 'count_change')"
        )
        [(size,)] = self._ask(
            "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables "
            f"WHERE schemaname = '{schema}'"
        )
        stored = [url for (url,) in self._ask(f"SELECT url FROM {schema}.pages")]
        waiting = {url for (url,) in self._ask(f"SELECT url FROM {schema}.links WHERE state = 0")}
        rate = (len(timed) - 1) / (timed[-1] - timed[0])
        return Outcome(hits, rate, stored, waiting, server_cpu, locked, size)

    def harvest(self, outcome: Outcome) -> float:
        on_topic = sum(self.site.web.is_on_topic(hit.host, hit.path) for hit in outcome.hits)
        return on_topic / len(outcome.hits)

    def url_of(self, hit: Hit) -> str:
        return f"http://{self.site.web.address(hit.host)}:{self.site.port}{hit.path}"

    @contextmanager
    def _workers(self, job: str, count: int) -> Iterator[list[subprocess.Popen[bytes]]]:
        command = [sys.executable, "-m", "scrapy", "crawl", "focused", "-L", "WARNING"]
        for pair in (f"query={QUERY}", f"seeds={self.site.seeds_file()}"):
            command += ["-a", pair]
        command += ["-a", f"max_pages={self.pages}", "-s", f"FOCUSED_STORE={job}"]
        command += ["-s", f"CONCURRENT_REQUESTS={REQUESTS_PER_WORKER}", "-s", "DOWNLOAD_DELAY=0"]
        workers = [subprocess.Popen(command, cwd=ROOT) for _ in range(count)]
        try:
            yield [*workers]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()

    def _ask(self, query: str) -> list[Any]:
        return self._admin.execute(query).fetchall()

    def _count(self, table: str) -> int:
        try:
            return int(self._ask(f"SELECT count(*) FROM {table}")[0][0])
        except psycopg.errors.UndefinedTable:
            return 0


def wait_until(condition: Callable[[], bool], workers: list[subprocess.Popen[bytes]]) -> None:
    while not condition():
        if any(worker.poll() is not None for worker in workers):
            sys.exit("a worker ended too early")
        time.sleep(0.2)


def cpu_seconds(pid: int) -> float:
    """Return the CPU time of a process and its children, living or ended."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if pid in (int(path.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def show_scaling(bench: Bench, outcomes: dict[int, Outcome]) -> None:
    print("| Workers | Pages a second | Speed-up | Harvest | Database CPU for a page |")
    print("|---|---|---|---|---|")
    for count, outcome in outcomes.items():
        print(
            f"| {count} | {outcome.pages_a_second:.1f} "
            f"| {outcome.pages_a_second / outcomes[1].pages_a_second:.2f} "
            f"| {bench.harvest(outcome):.3f} | {1000 * outcome.server_cpu / bench.pages:.1f} ms |"
        )


def show_capacity(bench: Bench, outcomes: dict[int, Outcome]) -> None:
    cpu = max(outcome.server_cpu for outcome in outcomes.values()) / bench.pages
    # One worker never waits for the lock, so its time in those functions is the time held.
    held = outcomes[1].locked / bench.pages
    print(f"\nA page takes {outcomes[1].size / bench.pages / 1000:.0f} kB, its links included.")
    print(f"It holds the job's lock for {1000 * held:.1f} ms.")
    for what, seconds in (("One core of the server", cpu), ("One job's lock", held)):
        workers = 1 / seconds / POLITE_PAGES_A_SECOND
        print(f"{what} allows {1 / seconds:.0f} pages a second, or {workers:.0f} polite workers.")


def show_kill(bench: Bench, outcome: Outcome) -> bool:
    fetched, stored = {*map(bench.url_of, outcome.hits)}, {*outcome.stored}
    lost, doubled = len(fetched - stored - outcome.waiting), len(outcome.stored) - len(stored)
    print(
        f"\nOne of 4 workers killed: {len(stored)} of {bench.pages} pages stored, {lost} lost, "
        f"{doubled} doubled, {len(outcome.hits) - len(fetched)} fetched again, "
        f"{len(fetched & outcome.waiting)} back in the frontier."
    )
    return len(stored) == bench.pages and not lost and not doubled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=400)
    parser.add_argument("--latency", type=float, default=0.6, help="seconds for each reply")
    options = parser.parse_args()
    if not find_binaries():
        sys.exit("this benchmark needs a PostgreSQL server's programs (initdb, pg_ctl)")
    web = Web(hosts=40, pages_per_host=1000, random_links=40, latency=options.latency)
    with serving(web) as site, Cluster(is_durable=True) as cluster:
        bench = Bench(site, cluster, options.pages)
        outcomes = {count: bench.crawl(count) for count in (1, 2, 4)}
        show_scaling(bench, outcomes)
        show_capacity(bench, outcomes)
        is_whole = show_kill(bench, bench.crawl(4, kills_one=True))
    scales = outcomes[4].pages_a_second >= 3 * outcomes[1].pages_a_second
    keeps_focus = bench.harvest(outcomes[4]) >= bench.harvest(outcomes[1]) - 0.05
    sys.exit(0 if scales and keeps_focus and is_whole else "a target was missed")


if __name__ == "__main__":
    main()
