"""Run real `scrapy` commands, each in a process of its own."""

import json
import multiprocessing
import os
import resource
import signal
import socket
import sys
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

ROOT = Path(__file__).parents[2]

# A test that gives no seeds must never reach Wikipedia. Every process that the tests start
# inherits a search service on a port that is ours and takes no connection.
_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))
os.environ["FOCUSED_SEARCH_URL"] = f"http://127.0.0.1:{_closed.getsockname()[1]}/w/api.php"

# Nor may a test download a model. One that serves a hub of its own turns this off.
os.environ["HF_HUB_OFFLINE"] = "1"

# Where this is set, as in many containers, every new process would compile the whole project.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# Forking from a process that has done the imports saves seconds on each command. Pools of threads
# would not survive the fork.
os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([__name__, "tests.support.warm_up"])


@dataclass
class Outcome:
    status: int
    out: str
    log: str
    feed: Path | None = None

    @property
    def items(self):
        return [json.loads(line) for line in self.feed.read_text("utf-8").splitlines()]

    @property
    def paths(self):
        """The exported pages' paths, sorted."""
        return sorted("/" + item["url"].split("/", 3)[3] for item in self.items)

    def skipped(self, reason):
        """Return the number that the summary gives for a reason."""
        summary = self.log.partition("Skipped:")[2].splitlines()
        lines = [line.partition("INFO:")[2].split(maxsplit=1) for line in summary]
        counted = [words for words in lines if words and words[0].replace(",", "").isdigit()]
        return sum(int(n.replace(",", "")) for n, why in counted if why.startswith(reason))


class Running:
    def __init__(self, words, folder, outputs, env, limits):
        self._outputs = outputs
        self.process = _processes.Process(target=_main, args=(words, folder, outputs, env, limits))
        self.process.start()

    @property
    def log(self):
        return self._outputs[1].read_text("utf-8") if self._outputs[1].exists() else ""

    def signal(self, number):
        os.kill(self.process.pid, number)

    def wait(self, feed=None):
        self.process.join(120)
        if self.process.exitcode is None:
            self.process.kill()
            self.process.join()
        out, log = (path.read_text("utf-8") if path.exists() else "" for path in self._outputs)
        return Outcome(self.process.exitcode, out, log, feed)


class Scrapy:
    """Runs commands in one folder, with the project's settings."""

    def __init__(self, folder, scratch):
        self.folder = folder
        self.env = {"SCRAPY_SETTINGS_MODULE": "focused.settings"}
        self.largest_file = self.open_files = None
        self._scratch = scratch
        self._numbers = count()
        self._started = []

    def start(self, *words):
        number = next(self._numbers)
        outputs = [self._scratch / f"{number}.{stream}" for stream in ("out", "log")]
        limits = {resource.RLIMIT_FSIZE: self.largest_file, resource.RLIMIT_NOFILE: self.open_files}
        running = Running([*map(str, words)], self.folder, outputs, self.env, limits)
        self._started.append(running)
        return running

    def __call__(self, *words):
        return self.start(*words).wait()

    def crawl(self, *words, status=0, **arguments):
        """Crawl to the end. Unless the words name a feed, the outcome has the items."""
        feed = None
        if not {"-o", "-O"} & {*words} and "FOCUSED_STORE" not in arguments:
            feed = self._scratch / f"{next(self._numbers)}.jsonl"
            words = (*words, "-O", feed)
        outcome = self.start(*crawl_words(**arguments), *words).wait(feed)
        assert outcome.status == status, outcome.log
        assert "Traceback" not in outcome.log, outcome.log
        return outcome

    def end_all(self):
        for running in self._started:
            running.process.kill()


def crawl_words(**arguments):
    """Upper-case names are settings. The topic is `heron`, and there is no delay, unless given."""
    defaults = {"DOWNLOAD_DELAY": 0} | ({} if "examples" in arguments else {"query": "heron"})
    words = ["crawl", "focused"]
    for name, value in (defaults | arguments).items():
        if value is not None:
            words += ["-s" if name.isupper() else "-a", f"{name}={value}"]
    return words


def wait_until(condition):
    """Ask less and less often, since asking may itself be work."""
    began = time.monotonic()
    while not condition():
        waited = time.monotonic() - began
        assert waited < 60, "the condition never came true"
        time.sleep(min(0.005 + waited / 50, 0.1))


def _main(words, folder, outputs, env, limits):
    from scrapy.cmdline import execute

    # A shell's background job hands down an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(folder)
    os.environ.update(env)
    sys.path[:0] = [str(folder), str(ROOT)]
    for descriptor, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    for kind, limit in limits.items():
        if limit:
            resource.setrlimit(kind, (limit, limit))
    execute(["scrapy", *words])
