"""A task as a real `scrapy crawl focused`, judged by the servers' log."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harvest.run import Run
from benchmarks.testweb import Task, serve
from benchmarks.testweb.tasks import PORTAL
from focused.net.urls import host_of, origin_of, path_of

_PROJECT = Path(__file__).parents[2]


def crawl(task: Task, mode: str, strategy: str) -> Run:
    """Crawl the task's sites, each on a loopback address of its own."""
    log: list[str] = []
    served: dict[str, str] = {}
    with ExitStack() as stack:
        for number, site in enumerate(task.starts, 2):
            server = stack.enter_context(serve(site.read, f"127.0.0.{number}", log=log))
            served[site.origin] = server.origin
        portal = task.read(PORTAL)
        for name, origin in served.items():
            portal = portal.replace(name.encode(), origin.encode())
        served[origin_of(PORTAL)] = stack.enter_context(serve({"/": portal}.get, log=log)).origin
        arguments = {
            "strategy": strategy,
            "seeds": served[origin_of(task.seed_url)] + task.seed,
            "allowed_domains": ",".join(host_of(f"{origin}/") for origin in served.values()),
            "max_pages": str(task.budget),
        }
        relevant = _run(task, mode, arguments)
    names = {origin: name for name, origin in served.items()}
    fetched, relevant = (
        [names[origin_of(u)] + path_of(u) for u in urls] for urls in (log, relevant)
    )
    return Run(task, fetched, set(relevant))


def _run(task: Task, mode: str, arguments: dict[str, str]) -> list[str]:
    """Return the URLs that the crawl finds relevant."""
    with TemporaryDirectory() as examples, TemporaryDirectory() as output:
        for number, page in enumerate(task.examples()):
            Path(examples, f"example{number}.html").write_text(page, "utf-8")
        topic = {
            "query": f"query={task.query}",
            "sentence": f"about={task.sentence}",
            "examples": f"examples={examples}",
        }[mode]
        feed = Path(output, "pages.jsonl")
        command = [sys.executable, "-m", "scrapy", "crawl", "focused", "-O", str(feed), "-a", topic]
        command += [f"-a{name}={value}" for name, value in arguments.items()]
        command += ["-sDOWNLOAD_DELAY=0", "-sAUTOTHROTTLE_ENABLED=0"]
        done = subprocess.run(
            command, cwd=_PROJECT, capture_output=True, text=True, timeout=600, check=False
        )
        if done.returncode:
            sys.exit(f"{done.stderr[-2000:]}\n{task.name} by {mode}: exit {done.returncode}")
        with feed.open(encoding="utf-8") as lines:
            return [page["url"] for page in map(json.loads, lines) if page["relevant"]]
