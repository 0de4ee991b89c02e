"""The fields that cost too much to make for every page, so that a feed must name them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from focused.extract.markdown import markdown_of
from focused.results.diffs import previous_text, unified
from focused.results.kept_job import KeptJob
from focused.store import Record


def _markdown(job: KeptJob, record: Record, page: Mapping[str, Any]) -> str:
    if record.reply is None:
        return markdown_of(page)
    headers = {name.lower(): value for name, value in record.reply.headers}
    return markdown_of(page, record.reply.body, headers.get("content-type", ""), job.content)


def _diff(job: KeptJob, record: Record, page: Mapping[str, Any]) -> str:
    before = previous_text(job.store, record)
    return "" if before is None else unified(before, record.text)


OPTIONAL_FIELDS: dict[str, Callable[[KeptJob, Record, Mapping[str, Any]], Any]] = {
    "markdown": _markdown,
    "diff": _diff,
}
"""Each function gets the job, the stored page, and the page as the user's pipelines left it."""


class OptionalFields:
    """Makes the optional fields that are among some names."""

    def __init__(self, job: KeptJob, names: Iterable[str]) -> None:
        self._job = job
        self.names = OPTIONAL_FIELDS.keys() & names
        self._without_body: set[int] = set()

    def of(self, record: Record, page: Mapping[str, Any]) -> dict[str, Any]:
        if "markdown" in self.names and record.reply is None and "html" in record.content_type:
            self._without_body.add(record.key)
        return {name: OPTIONAL_FIELDS[name](self._job, record, page) for name in self.names}

    def notices(self) -> list[str]:
        if not self._without_body:
            return []
        return [
            "Pages whose Markdown comes from their text alone, without links, lists or tables: "
            f"{len(self._without_body):,}; a crawl keeps those with -s FOCUSED_KEEP_BODIES=true."
        ]
