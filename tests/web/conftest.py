"""A site about herons, one job that has crawled it, and real servers for the web page."""

import json
import os
import shutil
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from jinja2 import BytecodeCache
from parsel import Selector

from focused.store.locks import is_in_use
from focused.web import crawls
from focused.web.app import create_app
from focused.web.folder import JobFolder
from tests.support.scrapy import Running, Scrapy, wait_until
from tests.support.web import Reply, Site, page, prose

HERONS, STORKS = 30, 5


def hostile(site):
    return f'<script>document.title="run"</script><img src="{site.url("/pixel")}">'


def fill(site, other):
    """Give `site` pages on herons and storks, one of them hostile, and `other` one on herons."""
    herons = [f"/heron/{number}" for number in range(HERONS)]
    storks = [f"/stork/{number}" for number in range(STORKS)]
    for path in herons:
        data = json.dumps({"@type": "Event", "attendeeCount": int(path[7:])})
        head = f'<script type="application/ld+json">{data}</script>'
        site[path] = page(f"A heron on its nest. {prose(path)}", (), f"Heron {path[7:]}", head)
    for path in storks:
        site[path] = page(f"A stork on a roof. {prose(path)}", title=f"Stork {path[7:]}")
    noted = "Charles Darwin wrote that this heron was sitting on its nest for the whole morning."
    site[herons[0]] = page(noted, title="Heron 0")
    text = hostile(site).replace("<", "&lt;")
    site["/hostile"] = page(f"A heron, a villain. {text} {prose(1)}{hostile(site)}", title=text)
    far = "Charles Darwin saw a heron far away, when he was travelling through Brazil."
    other["/far"] = page(far, title="Far heron")
    links = [("/hostile", text), other.url("/far"), *storks, *herons]
    site["/"] = page(prose(0), links, "Start")


@pytest.fixture(scope="session")
def crawled(tmp_path_factory):
    """The job `birds`, whose second run found one page changed and one gone, and its site."""
    folder = tmp_path_factory.mktemp("web")
    scrapy = Scrapy(folder, tmp_path_factory.mktemp("output"))
    site, other = Site(), Site("localhost")
    fill(site, other)
    seeds = f"{site.url()} {other.url('/far')}"
    scrapy.crawl(seeds=seeds, allowed_domains="seeds", strategy="bfs", JOBDIR="birds")
    site["/stork/0"] = page(f"A stork on a chimney. {prose('/stork/0')}", title="Stork 0")
    site["/stork/1"] = Reply(status=404)
    scrapy.crawl(query=None, revisit=0, JOBDIR="birds")
    site.close()
    other.close()
    return folder / "birds", site


@pytest.fixture
def jobs(tmp_path, crawled):
    """A folder with a copy of that job."""
    shutil.copytree(crawled[0], tmp_path / "jobs" / "birds")
    return tmp_path / "jobs"


class Page(Selector):
    url = ""


class CompiledTemplates(BytecodeCache):
    """Every test has an app of its own, which would compile the same templates again."""

    def __init__(self):
        self._codes = {}

    def load_bytecode(self, bucket):
        bucket.code = self._codes.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._codes[bucket.key, bucket.checksum] = bucket.code


TEMPLATES = CompiledTemplates()


class Visitor:
    """Uses the page in this process, as a browser without scripts would."""

    def __init__(self, folder, spacy_model=None, shared_job=""):
        self.folder = JobFolder(folder, ["DOWNLOAD_DELAY=0", "RETRY_TIMES=0"], shared_job)
        app = create_app(self.folder, "secret", spacy_model)
        app.jinja_env.bytecode_cache = TEMPLATES
        self._client = app.test_client()

    def send(self, path, form=None, status=200, headers=None, **query):
        if "token=" not in path:
            path += "?" + urlencode({**query, "token": "secret"})
        method = "GET" if form is None else "POST"
        response = self._client.open(
            path, method=method, data=form, headers=headers, follow_redirects=True
        )
        assert response.status_code == status, text_of(Selector(response.text), "main")
        return response

    def __call__(self, *words, **options):
        response = self.send(*words, **options)
        found = Page(response.text)
        found.url = response.request.full_path
        return found

    def follow(self, found, link):
        return self(found.css(link).attrib["href"])

    def submit(self, found, inside, status=200, **typed):
        """Send the form that holds an element, as it is shown but for what is typed."""
        element = found.css(inside)[0].root
        form = next(element.iterancestors("form"))
        pressed = {element.get("name"): element.get("value")} if element.tag == "button" else {}
        values = {k: v for k, v in (dict(form.form_values()) | pressed | typed).items() if k}
        if form.method == "GET":
            return self(f"{found.url.partition('?')[0]}?{urlencode(values)}", status=status)
        return self(form.action or found.url, values, status)

    def crawl(self, name, **typed):
        """Start a crawl for herons that stays on its start pages' sites, and wait for its end."""
        form = {"query": "heron", "stay": "on", "name": name, **typed}
        self.submit(self("/new"), "#about", **form)
        return self.wait(name)

    def edit(self, name, **typed):
        self.submit(self(f"/jobs/{name}/edit"), "#about", **typed)
        return self.wait(name)

    def press(self, name, button, view="", **typed):
        self.submit(self(f"/jobs/{name}/{view}"), button, **typed)
        return self.wait(name)

    def wait(self, name):
        """Return the job's page once its crawl has ended."""
        crawl = self.folder.crawls()[name]
        wait_until(lambda: not crawl.is_running and not crawl.is_filling)
        return self(f"/jobs/{name}/")


@pytest.fixture
def visit(jobs, monkeypatch):
    def fork(words, settings, log):
        """Start a crawl from the process that has done the imports, which saves seconds."""
        words = [*words, *(f"--set={each}" for each in settings)]
        process = Running(words, jobs, [os.devnull, log.name], visitor.env, {}).process
        return SimpleNamespace(
            poll=lambda: process.exitcode, terminate=process.terminate, wait=process.join
        )

    monkeypatch.setattr(crawls, "_scrapy", fork)
    visitor = Visitor(jobs)
    visitor.env = {"SCRAPY_SETTINGS_MODULE": "focused.settings"}
    yield visitor
    end_crawls(jobs)


class Server:
    """A real `scrapy serve`."""

    def __init__(self, scrapy, folder, *words):
        self.running = scrapy.start("serve", folder, "--no-browser", *words)
        out, is_alive = self.running._outputs[0], self.running.process.is_alive
        wait_until(lambda: (out.exists() and out.read_text().endswith("\n")) or not is_alive())
        self.url = out.read_text().strip()
        assert self.url, self.running.wait().log
        parts = urlsplit(self.url)
        self.host, self.port, [self.token] = (
            parts.netloc,
            parts.port,
            parse_qs(parts.query)["token"],
        )

    def ask(self, target, form=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if form is None:
            connection.request("GET", target, headers=headers)
        else:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            connection.request("POST", target, urlencode(form), headers)
        with connection.getresponse() as response:
            response.text = response.read().decode()
        connection.close()
        return response


def end_crawls(folder):
    """Crawls outlive their server, so a test that fails must still stop them."""

    def has_ended(job):
        (job / "pause").touch()
        return not is_in_use(job)

    for job in filter(Path.is_dir, folder.iterdir()):
        wait_until(lambda job=job: has_ended(job))


def text_of(found, css):
    return " ".join(" ".join(found.css(f"{css} ::text".strip()).getall()).split())


def counts(found):
    """Return the relevant pages, the fetched ones and the waiting links that the head shows."""
    return [int(text_of(found, each)) for each in ("#relevant", "#fetched", "#waiting-links")]


def headlines(found):
    return found.css(".pages h3 a::text").getall()
