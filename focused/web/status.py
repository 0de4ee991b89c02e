"""How a job stands, in the words that the page uses for it. The facts are `scrapy status`'s."""

import hashlib
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from focused.errors import FocusedError
from focused.job.forecast import Forecast
from focused.job.problems import NETWORK_DOWN
from focused.results.kept_job import KeptJob
from focused.results.status import standing_of
from focused.store import Store, open_store
from focused.store.browsing import Browsing
from focused.store.files import LOG_FILE
from focused.web import wording
from focused.web.crawls import Crawl
from focused.web.seeds import seeds_of
from focused.web.wording import Trouble

_GOES_ON = "It will go on from where it stopped."
_STATES = {
    "starting": ("Starting", "Reading the topic and finding pages to start from."),
    "running": ("Crawling", "You can close this page; the crawl goes on."),
    "pausing": ("Pausing", "Finishing the pages that are on their way."),
    "shutdown": ("Paused", _GOES_ON),
    "interrupted": ("Interrupted", "What it had stored is safe, and it can go on from there."),
    "failed": ("Failed", ""),
    "unavailable": ("Unavailable", ""),
    "finished": ("Finished", "No link is left to fetch. More start pages or sites would help."),
    "down": ("Site down", "The links that are left lead to a site that is down. Resume later."),
    NETWORK_DOWN: ("No connection", "No site answered. Resume when you are online again."),
    "max_pages": ("Budget used", "Give it more to go on."),
    "max_relevant": ("Found enough", "It has the relevant pages that were asked for."),
    "max_time": ("Time is up", _GOES_ON),
    "patience": ("Stopped", "Many pages in a row were not relevant."),
    "coverage": ("Stopped", "The share that was asked for is covered."),
    "max_failures": ("Stopped", "Too many fetches failed. Are you online?"),
    "looking": ("Looking for news", "You can close this page; the crawl goes on."),
    "looked": ("Looked for news", "What it found is under News."),
    "not looked": ("Could not look for news", "No page could be fetched. Look again later."),
}
_BAD = ("failed", "unavailable", "down", NETWORK_DOWN, "not looked")
_FRESH_SECONDS = 30

# The latest curve of each job, with what it was drawn from. Drawing one reads every page.
CURVES: dict[str, tuple[str, list[tuple[int, int]]]] = {}


@dataclass
class Status:
    title: str
    state: str
    """One of `_STATES`, or a reason for stopping that a user's extension gave."""
    error: str = ""
    conditions: str = ""
    pages: int = 0
    relevant: int = 0
    waiting: int = 0
    unread: int = 0
    marks: int = 0
    budget: int | None = None
    harvest: list[tuple[int, int]] = field(default_factory=list)
    """Pages fetched, and how many of them were relevant, from the start to the present."""
    forecast: Forecast | None = None
    troubles: list[Trouble] = field(default_factory=list)
    holdups: list[str] = field(default_factory=list)
    run: int = 0
    is_watching: bool = False
    """Whether the latest run looks for news."""
    was_idle: bool = False
    """Whether that run has ended without a page."""
    has_unsaved_edit: bool = False
    is_filling: bool = False
    has_open_cells: bool = False
    is_shared: bool = False
    contents: str = ""
    """A digest that changes when the job's pages or marks do. Empty until the job has begun."""

    @classmethod
    def of(cls, crawl: Crawl) -> Self:
        """Read any job, be it one that has not begun or one that is damaged."""
        # Asked first, so that a run which ends meanwhile is not taken for an interrupted one.
        is_running = crawl.is_running
        try:
            with open_store(crawl.job) as store:
                status = cls._of_job(crawl, KeptJob(store), is_running)
        except FocusedError as error:
            call = crawl.first_call()
            status = cls(call.get("about") or call.get("query") or crawl.name, "starting")
            if not is_running:
                status.state = "failed" if call else "unavailable"
                see_log = f"\nSee {Path(crawl.job, LOG_FILE)}" if call else ""
                status.error = wording.error(crawl.error() or f"{error}{see_log}")
        if crawl.is_asked_to_pause and is_running:
            status.state = "pausing"
        elif crawl.is_asked_to_pause and status.state == "failed":  # before its run could begin
            status.state, status.error = "shutdown", ""
        return status

    @classmethod
    def _of_job(cls, crawl: Crawl, job: KeptJob, is_running: bool) -> Self:
        store, standing = job.store, standing_of(job.store, is_running=is_running)
        run = next(reversed(store.runs.all()), None)
        contents = _digest(run, store.counts, store.changes.end())
        status = cls(
            job.title,
            standing.state,
            conditions=job.options.must,
            pages=standing.pages,
            relevant=standing.relevant,
            waiting=standing.waiting,
            unread=standing.unread,
            marks=sum(map(bool, store.verdicts.marks().values())),
            budget=job.options.max_pages,
            harvest=_harvest(store, contents),
            forecast=standing.forecast,
            run=store.counts["runs"],
            is_watching=bool(run and run.watch),
            is_filling=crawl.is_filling,
            has_open_cells=any(each.kind == "unasked" for each in standing.problems),
            is_shared=crawl.is_shared,
            contents=contents,
        )
        # Each seed is told by itself, the table tells of its cells, and a running crawl reads on.
        left_out = ("seed", "unasked", "unread") if is_running else ("seed", "unasked")
        problems = [wording.problem(p) for p in standing.problems if p.kind not in left_out]
        seeds = [seed.trouble for seed in seeds_of(store) if seed.trouble and seed.trouble.remedy]
        status.troubles = [*problems, *seeds]
        if not is_running:
            status._note_ending(crawl, store, crawl.error(since=run.begun if run else ""))
        elif not run or run.begun < crawl.started_at:
            status.state = "starting"
        else:
            status.state = "looking" if status.is_watching else "running"
            progress = store.fact("progress") or {}
            if time.time() - progress.get("at", 0) < _FRESH_SECONDS:
                status.holdups = [*map(wording.plain, progress["holdups"])]
        return status

    def _note_ending(self, crawl: Crawl, store: Store, error: str) -> None:
        self.has_unsaved_edit = bool(crawl.unsaved_edit(self.run))
        self.was_idle = not Browsing(store.database).has_fetched(self.run)
        if error and (self.has_unsaved_edit or self.state != NETWORK_DOWN):
            is_told = self.troubles and error.startswith("no page could be fetched")
            self.state, self.error = "failed", "" if is_told else wording.error(error)
        elif self.state == "finished" and self.is_watching:
            has_failed = self.was_idle and store.news.failures(self.run, self.run)
            self.state = "not looked" if has_failed else "looked"
        elif self.state == "finished" and any(each.kind == "down" for each in self.troubles):
            self.state = "down"

    @property
    def label(self) -> str:
        return _STATES.get(self.state, ("Stopped", ""))[0]

    @property
    def advice(self) -> str:
        advice = _STATES.get(self.state, ("", ""))[1]
        is_in_vain = self.was_idle and self.state in ("finished", "max_pages", "down")
        return f"Nothing more could be fetched. {advice}" if is_in_vain else advice

    @property
    def is_active(self) -> bool:
        return self.state in ("starting", "running", "looking", "pausing")

    @property
    def is_bad(self) -> bool:
        return self.state in _BAD

    @property
    def needs_budget(self) -> bool:
        if self.state in ("looked", "not looked"):
            return 0 < (self.budget or 0) <= self.pages and bool(self.waiting)
        return self.state == "max_pages"

    @property
    def can_resume(self) -> bool:
        if self.state in ("finished", "looked", "not looked"):
            return bool(self.waiting or self.troubles) or self.has_unsaved_edit
        return self.state != "unavailable"

    @property
    def has_begun(self) -> bool:
        return bool(self.contents)

    @property
    def version(self) -> str:
        """A digest that changes whenever a page about the job would."""
        return _digest(self)


def _harvest(store: Store, contents: str) -> list[tuple[int, int]]:
    drawn_from, curve = CURVES.get(store.name, ("", []))
    if drawn_from != contents:
        curve = Browsing(store.database).harvest()
        CURVES[store.name] = contents, curve
    return curve


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
