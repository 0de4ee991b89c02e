"""Deploy to a real scrapyd on loopback, and schedule, cancel and resume jobs there."""

import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

import pytest

from tests.support.installs import Environment, check_main_job, serve_main_job
from tests.support.needs import need
from tests.support.pdf import make_pdf
from tests.support.scrapy import ROOT, wait_until
from tests.support.web import Reply, page


class Scrapyd:
    def __init__(self, folder, port):
        self.folder, self.url = folder, f"http://127.0.0.1:{port}/"

    def ask(self, path, fields=None):
        data = urlencode(fields, doseq=True).encode() if fields else None
        with build_opener(ProxyHandler({})).open(self.url + path, data) as reply:
            return json.load(reply)

    def is_up(self):
        with suppress(OSError):
            return self.ask("daemonstatus.json")

    def schedule(self, *settings, **arguments):
        fields = {"project": "focused", "spider": "focused", **arguments}
        return self.ask("schedule.json", {**fields, "setting": ["DOWNLOAD_DELAY=0", *settings]})[
            "jobid"
        ]

    def log_of(self, job):
        wait_until(lambda: self.ask(f"status.json?job={job}")["currstate"] == "finished")
        return (self.folder / f"logs/focused/focused/{job}.log").read_text()

    def feed_of(self, job):
        return (self.folder / f"items/focused/focused/{job}.jl").read_text().splitlines()


@pytest.fixture
def scrapyd(checkout, tmp_path_factory):
    need(find_spec("scrapyd") and find_spec("scrapyd_client"), "scrapyd")
    folder = tmp_path_factory.mktemp("scrapyd")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Scrapyd(folder, port := probe.getsockname()[1])
    (folder / "scrapyd.conf").write_text(
        f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\n"
        "poll_interval = 0.1\nitems_dir = items\nmax_proc = 2\n"
    )
    # An environment with the dependencies but not the project, which must come from the egg.
    environment = Environment(folder / "environment", "scrapyd")
    command = [environment.python, "-m", "scrapyd", "--pidfile=", "--logfile=own.log"]
    with subprocess.Popen(command, cwd=folder, env=environment.variables) as process:
        try:
            wait_until(server.is_up)
            config = checkout / "scrapy.cfg"
            config.write_text(config.read_text().replace("http://127.0.0.1:6800/", server.url))
            deploy = Path(sys.executable).with_name("scrapyd-deploy")
            done = subprocess.run([deploy], cwd=checkout, capture_output=True, text=True)
            assert '"status": "ok"' in done.stdout, done.stdout + done.stderr
            yield server
        finally:
            process.terminate()


def test_a_deployed_project(scrapyd, scrapy, birds, b, serve):
    """One test, since a deployment is slow."""
    job = scrapyd.schedule(**serve_main_job(site := serve("127.0.0.1"), serve("127.0.0.1")))
    assert "Traceback" not in scrapyd.log_of(job)
    check_main_job(site, scrapyd.feed_of(job))
    check_the_life_of_a_job(scrapyd, scrapy, birds)
    check_the_nightly_job_of_the_manual(scrapyd, scrapy, b)


def check_the_life_of_a_job(scrapyd, scrapy, birds):
    misspelt = scrapyd.schedule(qurey="heron", seeds=birds.url())
    assert "unknown argument 'qurey'; did you mean 'query'?" in scrapyd.log_of(misspelt)

    birds["/tax"] = Reply(page("Taxes are due.", ["/paper"]), wait=1.5)
    birds["/paper"] = Reply(make_pdf("Herons near water"), content_type="application/pdf")
    call = {"examples": birds.url("/example"), "seeds": birds.url()}
    kept = f"JOBDIR={scrapyd.folder / 'job'}"
    cancelled = scrapyd.schedule(kept, **call)
    wait_until(lambda: "/tax" in birds.fetched)
    scrapyd.ask("cancel.json", {"project": "focused", "job": cancelled})
    assert "it was asked to stop" in scrapyd.log_of(cancelled)
    assert "/paper" not in birds.fetched

    resumed = scrapyd.schedule(kept, **call)
    log = scrapyd.log_of(resumed)
    assert "Resuming the job" in log and "Traceback" not in log
    assert sorted(birds.fetched) == ["/", "/example", "/nests", "/paper", "/tax"]
    items = map(json.loads, scrapyd.feed_of(resumed))
    scores = sorted((item["url"], item["score"]) for item in items)
    assert scores == sorted((item["url"], item["score"]) for item in scrapy.crawl(**call).items)


def check_the_nightly_job_of_the_manual(scrapyd, scrapy, a):
    need(shutil.which("curl"), "curl")
    backlog = a.fill((f"/old/{number}" for number in range(52)), "heron")
    a["/"] = page("Herons", backlog)
    job = f"JOBDIR={scrapyd.folder}/jobs/herons"
    scrapyd.log_of(scrapyd.schedule(job, query="heron", seeds=a.url(), max_pages=3))
    a["/"] = page("Herons", [(*a.fill(["/post"], "heron"), "A heron is back"), *backlog])

    manual = (ROOT / "docs/watching.md").read_text("utf-8")
    manual = manual.replace("http://127.0.0.1:6800/", scrapyd.url)
    manual = manual.replace("/srv/focused", str(scrapyd.folder))
    schedule, export = map(shlex.split, re.findall(r"(?m)^0 \d \* \* \* +(.*)", manual))
    answer = subprocess.check_output([*schedule, "--noproxy", "127.0.0.1"])
    assert "This run: 1 new, 0 changed" in scrapyd.log_of(json.loads(answer)["jobid"])
    assert scrapy(*export[1:]).status == 0
    links = ElementTree.parse(scrapyd.folder / "news.atom").findall("{*}entry/{*}link")
    assert [link.get("href") for link in links] == [a.url("/post")]
