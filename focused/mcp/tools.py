"""The tools. A method's name, signature and docstring are what the client sees."""

import time
from itertools import accumulate
from typing import Annotated, Any

from pydantic import Field

from focused.api.jobs import Job
from focused.errors import FocusedError, WrongCall, did_you_mean
from focused.job.options import STATING_ARGUMENTS
from focused.job.topic import check_topic
from focused.mcp.arguments import checked
from focused.results.hits import search
from focused.results.kept_job import KeptJob
from focused.results.optional_fields import OptionalFields
from focused.results.selection import Selection, read_filter
from focused.results.status import status_of
from focused.store import open_store
from focused.store.record import FIELDS, Record
from focused.web.crawls import FolderCrawl
from focused.web.folder import JobFolder

Name = Annotated[str, Field(description="The job's name, which is that of its folder.")]
Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the last answer.")]
Limit = Annotated[int, Field(ge=1, description="How many to return, up to 50.")]
Answer = dict[str, Any]

_MOST_ROWS, _LONGEST_VALUE, _CHARACTERS_IN_AN_ANSWER = 50, 400, 12_000
_START_SECONDS, _STOP_SECONDS, _POLL_SECONDS = 10, 20, 0.1
_ROW = ("url", "title", "relevant", "reason", "evidence", "score", "status", "published", "snippet")


class Tools:
    def __init__(self, folder: JobFolder) -> None:
        self._folder = folder

    def start_crawl(self, job: Name, **arguments: Any) -> Answer:
        """Start a crawl for pages on a topic, or resume a job. It goes on in the background.

        A new job needs `about`, `query` or `examples`. Without `seeds` it starts from a search.
        A job remembers its arguments: to go on, raise `max_pages`. Follow it with `status`.
        """
        given = checked(arguments)
        if job not in self._folder.crawls():
            if not job or given.keys().isdisjoint(STATING_ARGUMENTS):
                raise WrongCall("a new job needs a name, and a topic: about, query or examples")
            check_topic(given)
            self._folder.create(job, "").begin(given)
        elif (crawl := self._crawl(job)).is_running:
            raise WrongCall(f"{job} is running; call `status` to follow it, or `stop` first")
        else:
            crawl.start(given)
        crawl, deadline = self._crawl(job), time.monotonic() + _START_SECONDS
        while crawl.is_running and not _has_begun(crawl) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        if not crawl.is_running and (error := crawl.error()):
            raise FocusedError(f"{error}\nCorrect this, and call `start_crawl` again.")
        return self.status(job)

    def status(self, job: Name) -> Answer:
        """Tell a job's state, what it has found, what more it is likely to find, and problems."""
        crawl = self._crawl(job)
        is_running = crawl.is_running
        if _has_begun(crawl):
            with open_store(crawl.job) as store:
                status = status_of(store, is_running=is_running)
        else:
            status = {"pages": 0, "relevant": 0, "waiting": 0, "unread": 0, "problems": []}
            status["state"] = "running" if is_running else "failed"
        error = "" if is_running else crawl.error()
        return status | ({"error": error} if error else {})

    def pages(
        self, job: Name, relevant: bool | None = None, offset: Offset = 0, limit: Limit = 20
    ) -> Answer:
        """List a job's pages, best first, each with its verdict, its reason and its columns."""
        with open_store(self._crawl(job).job) as store:
            kept = KeptJob(store)
            ids = Selection(kept, read_filter(kept, relevant=relevant)).ids
            found = store.pages.by_ids(ids[offset : offset + min(limit, _MOST_ROWS)])
            rows = [*map(_row, found)]
        return {"total": len(ids), **_stretch("pages", rows, offset, len(ids))}

    def search(self, job: Name, query: str, offset: Offset = 0, limit: Limit = 10) -> Answer:
        """Search the text of a job's pages for all these words. (a b) is either, -c excludes."""
        end = offset + min(limit, _MOST_ROWS)
        with open_store(self._crawl(job).job) as store:
            kept = KeptJob(store)
            hits = search(kept, kept.read_query(query), end + 1)
            rows = [_row(hit.page) | {"snippet": hit.snippet.text} for hit in hits[offset:end]]
            kept.annotator.finish()
        return _stretch("hits", rows, offset, len(hits))

    def read_page(self, job: Name, url: str, offset: Offset = 0) -> Answer:
        """Return a stored page's content as Markdown, a part at a time. Nothing is fetched."""
        with open_store(self._crawl(job).job) as store:
            page = _page_at(KeptJob(store), url)
            text = OptionalFields(KeptJob(store), ["markdown"]).of(page, page.fields())["markdown"]
        end = offset + _CHARACTERS_IN_AN_ANSWER
        rest = {"next_offset": end} if end < len(text) else {}
        return _row(page) | {"text": text[offset:end], "text_length": len(text)} | rest

    def mark(
        self,
        job: Name,
        yes: tuple[str, ...] = (),
        no: tuple[str, ...] = (),
        clear: tuple[str, ...] = (),
    ) -> Answer:
        """Mark pages, by URL, as wanted or not, or take marks back. The crawl learns from it."""
        if not (yes or no or clear):
            raise WrongCall("give the URLs of some pages as `yes`, `no` or `clear`")
        Job(self._crawl(job).job).mark(yes=yes, no=no, clear=clear)
        return {"marked": len({*yes, *no, *clear})}

    def stop(self, job: Name) -> Answer:
        """Stop a job's crawl. Nothing is lost, and `start_crawl` resumes it."""
        crawl, deadline = self._crawl(job), time.monotonic() + _STOP_SECONDS
        while crawl.is_running and time.monotonic() < deadline:
            crawl.pause()
            time.sleep(_POLL_SECONDS)
        return self.status(job)

    def _crawl(self, job: str) -> FolderCrawl:
        """Find a job among those of the folder. A name never becomes a path."""
        crawls = self._folder.crawls()
        if not isinstance(crawl := crawls.get(job), FolderCrawl):
            known = did_you_mean(job, [*crawls]) if crawls else "`start_crawl` makes one"
            raise WrongCall(f"there is no job {job!r}; {known}")
        return crawl


def _has_begun(crawl: FolderCrawl) -> bool:
    """Whether the job has a run, and one since this server last started it."""
    try:
        with open_store(crawl.job) as store:
            runs = store.runs.all()
    except WrongCall:
        return False
    return bool(runs) and (runs[-1].begun >= crawl.started_at or not crawl.is_running)


def _page_at(job: KeptJob, url: str) -> Record:
    key = job.store.pages.keys_at([url]).get(url)
    if not (page := job.store.pages.get(key) if key else None):
        raise WrongCall(f"{url} is no page of this job; `pages` and `search` give their URLs")
    if page.hidden:
        raise WrongCall(f"{url} is left out of the job's pages: {page.reason}")
    return page


def _row(page: Record) -> Answer:
    """Return a page's main fields, and the user's own. Only its URL is never cut short."""
    fields = page.fields()
    row = {name: fields[name] for name in _ROW if fields.get(name) not in (None, "")}
    row |= {name: value for name, value in fields.items() if name not in FIELDS}
    row = {name: value if name == "url" else _short(value) for name, value in row.items()}
    quotes = {name: _short(cell.quote) for name, cell in page.cells.items() if cell.quote}
    return row | ({"quotes": quotes} if quotes else {})


def _short(value: Any) -> Any:
    """Cut a long text or list, and end it with an ellipsis."""
    if isinstance(value, str) and len(value) > _LONGEST_VALUE:
        return f"{value[:_LONGEST_VALUE]}…"
    if isinstance(value, list):
        lengths = accumulate(len(str(each)) for each in value)
        count = max(sum(length <= _LONGEST_VALUE for length in lengths), 1)
        return [*map(_short, value[:count]), *["…"] * (count < len(value))]
    return value


def _stretch(name: str, rows: list[Answer], offset: int, total: int) -> Answer:
    """Return as many of the rows as fit an answer, and where the next ones begin."""
    while len(rows) > 1 and len(str(rows)) > _CHARACTERS_IN_AN_ANSWER:
        rows.pop()
    end = offset + len(rows)
    return {name: rows} | ({"next_offset": end} if end < total else {})
