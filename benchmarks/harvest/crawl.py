"""A task as a real `scrapy crawl focused`, judged by the servers' log."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harvest.run import Run
from benchmarks.testweb import Served, Task, load_site, serve

_PROJECT = Path(__file__).parents[2]
_PORTAL_LINKS = {"foldoc": "/wiki/computer", "linux": "/", "jdk": "/", "postgres": "/"}


def crawl(task: Task, mode: str, strategy: str) -> Run:
    with serve(task.site.read) as served:
        return _run(task, mode, served, {"strategy": strategy, "seeds": served.origin + task.seed})


def crawl_from_portal(task: Task, mode: str, strategy: str) -> Run:
    """Start at a page that links to all four sites, each on its own address, by number alone."""
    log: list[str] = []
    with ExitStack() as stack:
        links, addresses = [], ["127.0.0.1"]
        for number, (name, start) in enumerate(_PORTAL_LINKS.items(), 1):
            site = load_site(name)
            addresses.append(f"127.0.0.{number + 1}")
            served = stack.enter_context(serve(site.read, addresses[-1], log=log))
            if site.folder == task.site.folder:
                wanted, start = served, task.seed
            links.append(f'<li><a href="{served.origin}{start}">Site {number}</a>')
        page = f"<title>Portal</title><ul>{''.join(links)}</ul>".encode()
        portal = stack.enter_context(serve({"/": page}.get, addresses[0], log=log))
        scope = {"seeds": f"{portal.origin}/", "allowed_domains": ",".join(addresses)}
        return _run(task, mode, wanted, {"strategy": strategy, **scope})


def _run(task: Task, mode: str, served: Served, arguments: dict[str, str]) -> Run:
    with TemporaryDirectory() as examples, TemporaryDirectory() as output:
        feed = Path(output, "pages.jsonl")
        arguments |= task.topic_arguments(mode, Path(examples)) | {"max_pages": str(task.budget)}
        command = [sys.executable, "-m", "scrapy", "crawl", "focused", "-O", str(feed)]
        command += [f"-a{name}={value}" for name, value in arguments.items()]
        command += ["-sDOWNLOAD_DELAY=0", "-sAUTOTHROTTLE_ENABLED=0"]
        done = subprocess.run(
            command, cwd=_PROJECT, capture_output=True, text=True, timeout=600, check=False
        )
        if done.returncode:
            sys.exit(f"{done.stderr[-2000:]}\n{task.name} by {mode}: exit {done.returncode}")
        with feed.open(encoding="utf-8") as lines:
            relevant = [page["url"] for page in map(json.loads, lines) if page["relevant"]]
    # A page of another host keeps its whole URL, so it is never taken for an on-topic path.
    return Run(
        task,
        [url.removeprefix(served.origin) for url in served.log],
        {url.removeprefix(served.origin) for url in relevant},
    )
