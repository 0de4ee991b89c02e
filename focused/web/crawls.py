"""A job, and the processes that work on it."""

import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import RLock, Thread
from typing import IO, Any

from focused.errors import FocusedError
from focused.job.steering import learn_from_marks
from focused.store import open_store
from focused.store.files import (
    DATABASE_FILE,
    EDIT_FILE,
    FILL_LOG_FILE,
    FORM_FILE,
    LOG_FILE,
    PAUSE_FILE,
    refuse_links,
)
from focused.store.locks import is_in_use
from focused.store.record import timestamp

logger = logging.getLogger(__name__)

RENDER = "FOCUSED_RENDER"
"""The one setting that a call may hold among its arguments."""

_LOG_TAIL_BYTES = 8000
_STOP_SECONDS = 90


class Crawl:
    """A job that the page shows and steers. Only one in a folder can be started from here."""

    is_shared = True
    started_at = ""
    """When this server last started the crawl."""

    def __init__(self, job: str, name: str) -> None:
        """`job` is a folder or a PostgreSQL URL."""
        self.job, self.name = job, name
        self._learner = ThreadPoolExecutor(1)
        self._has_lessons = False

    @property
    def is_running(self) -> bool:
        """Whether a crawl works on the job, whoever started it."""
        with suppress(FocusedError), open_store(self.job) as store:
            return store.is_being_crawled()
        return False

    @property
    def is_asked_to_pause(self) -> bool:
        return False

    @property
    def is_filling(self) -> bool:
        return False

    def filling_error(self) -> str:
        return ""

    @property
    def written_at(self) -> float:
        return 0

    def first_call(self) -> dict[str, str]:
        """Return the arguments with which the page's form started the job, if it did."""
        return {}

    def unsaved_edit(self, runs: int) -> dict[str, str]:
        """Return the arguments of an edit that none of the job's so many runs has taken up."""
        return {}

    def error(self, since: str = "") -> str:
        """Return the error that ended the last run from here, unless it came before this moment."""
        return ""

    def learn(self) -> None:
        """Have a stopped job learn from its marks, in the background. A running one does anyway."""
        self._has_lessons = True
        self._learner.submit(self._learn)

    def _learn(self) -> None:
        if not self._has_lessons:  # marks that come in a rush are learned together
            return
        self._has_lessons = False
        try:
            learn_from_marks(self.job)
        except FocusedError as error:
            logger.warning("The next crawl of %s will learn from its marks: %s", self.name, error)


class FolderCrawl(Crawl):
    """A job's folder. Its crawl is a process of its own, which outlives this one."""

    is_shared = False

    def __init__(self, path: Path, settings: Sequence[str]) -> None:
        super().__init__(str(path), path.name)
        self.path, self._settings = path, settings
        self._process: subprocess.Popen[bytes] | None = None
        self._filler: subprocess.Popen[bytes] | None = None
        self.lock = RLock()
        """Held while the crawl is started or stopped."""

    @property
    def is_running(self) -> bool:
        return bool(self._process and self._process.poll() is None) or is_in_use(self.path)

    @property
    def is_asked_to_pause(self) -> bool:
        return (self.path / PAUSE_FILE).exists()

    @property
    def written_at(self) -> float:
        return max((file.stat().st_mtime for file in job_files(self.path)), default=0)

    def begin(self, arguments: Mapping[str, str]) -> None:
        """Start the job's first run."""
        self._to_write(FORM_FILE).write_text(json.dumps(arguments), "utf-8")
        self.start(arguments)

    def first_call(self) -> dict[str, str]:
        return _read_json(self.path / FORM_FILE)

    def edit(self, arguments: Mapping[str, str], runs: int) -> None:
        """Start a run with changed arguments, which are kept in case it cannot begin."""
        self._to_write(EDIT_FILE).write_text(json.dumps({runs: arguments}), "utf-8")
        self.start(arguments)

    def unsaved_edit(self, runs: int) -> dict[str, str]:
        return dict(_read_json(self.path / EDIT_FILE).get(str(runs), {}))

    def start(self, arguments: Mapping[str, str]) -> None:
        """Start a run with these arguments. One that is under way is paused first."""
        words = [
            word
            for name, value in arguments.items()
            for word in ("-s" if name == RENDER else "-a", f"{name}={value}")
        ]
        settings = (*self._settings, f"JOBDIR={self.path}", "FOCUSED_STORE=")
        log_file = self._to_write(LOG_FILE)
        with self.lock:
            self.stop()
            self.stop_filling()  # the crawl goes on with that
            self.started_at = timestamp()
            with log_file.open("wb") as log:
                self._process = _scrapy(["crawl", "focused", *words], settings, log)

    def pause(self) -> None:
        if self.is_running:
            (self.path / PAUSE_FILE).touch()
            if self._process:
                Thread(target=self._insist, args=[self._process], daemon=True).start()

    def error(self, since: str = "") -> str:
        try:
            with (self.path / LOG_FILE).open("rb") as log:
                facts = os.fstat(log.fileno())
                return _error_in(log) if timestamp(facts.st_mtime) >= since else ""
        except FileNotFoundError:
            return ""

    def stop(self) -> None:
        """Pause the crawl, and wait until it has ended."""
        deadline = time.monotonic() + _STOP_SECONDS
        while self.is_running:
            if time.monotonic() > deadline:
                raise FocusedError("the crawl is still finishing a page; try again in a moment")
            (self.path / PAUSE_FILE).touch()
            time.sleep(0.1)
        (self.path / PAUSE_FILE).unlink(missing_ok=True)

    def fill(self, columns: str) -> None:
        """Have an export fill the relevant pages' cells, which the job keeps."""
        words = ["export", self.job, "--relevant", "--min-score=0", f"--columns={columns}"]
        with self._to_write(FILL_LOG_FILE).open("wb") as log:
            self._filler = _scrapy([*words, "--fields=url", "-O-:jsonl"], self._settings, log)

    @property
    def is_filling(self) -> bool:
        return bool(self._filler and self._filler.poll() is None)

    def filling_error(self) -> str:
        if not (self._filler and self._filler.poll()):
            return ""
        with (self.path / FILL_LOG_FILE).open("rb") as log:
            return _error_in(log)

    def stop_filling(self) -> None:
        filler, self._filler = self._filler, None
        if filler:
            filler.terminate()
            filler.wait()

    def close(self) -> None:
        """End all work on the job, so that its files can be moved."""
        self.stop()
        self.stop_filling()
        self._learner.submit(lambda: None).result()  # waits for what was submitted before

    def _to_write(self, name: str) -> Path:
        refuse_links(self.path)
        return self.path / name

    def _insist(self, process: "subprocess.Popen[bytes]") -> None:
        """A crawl that is just starting takes the file for an earlier run's, and removes it."""
        with suppress(OSError):
            while process.poll() is None:
                (self.path / PAUSE_FILE).touch()
                time.sleep(0.1)


def job_files(folder: Path) -> list[Path]:
    # Path.is_file would raise in a folder that may not be read.
    return list(filter(os.path.isfile, (folder / DATABASE_FILE, folder / FORM_FILE)))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return {}


def _scrapy(
    words: Sequence[str], settings: Sequence[str], log: IO[bytes]
) -> "subprocess.Popen[bytes]":
    """Start a command that imports what this process does, and that its Ctrl-C does not reach."""
    apart: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return subprocess.Popen(
        [sys.executable, "-m", "scrapy", *words, *(f"--set={each}" for each in settings)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=log,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8"},
        **apart,
    )


def _error_in(log: IO[bytes]) -> str:
    """Return the message with which a command's output ends, if it failed."""
    log.seek(max(log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
    _, found, message = f"\n{log.read().decode(errors='replace')}".rpartition("\nerror: ")
    return message.strip() if found else ""
