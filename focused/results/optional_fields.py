"""The fields that cost too much to make for every page, so that a feed must name them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any

from w3lib.encoding import html_to_unicode

from focused.columns.cells import Markup
from focused.errors import WrongCall, did_you_mean
from focused.extract.chunks import Chunk, chunks_of
from focused.extract.markdown import LARGEST_BODY, markdown_of
from focused.inputs.values import split_list
from focused.results.diffs import unified, versions
from focused.results.kept_job import KeptJob
from focused.store import Record, Reply
from focused.store.record import FIELDS, OPTIONAL_FIELDS

ANALYSED_FIELDS = frozenset({"entities", "statements"})
"""spaCy gives these, too slowly to keep up with a crawl."""
HOW_TO_GET_BODIES = "to fetch their bodies, resume with -a revisit=0 -s FOCUSED_KEEP_BODIES=true"
REPLY = "_reply"
"""What the server sent, if that is kept. Only the WARC format asks for it."""


class OptionalFields:
    """Makes the optional fields that are among some names. Call `finish` at the end."""

    def __init__(self, job: KeptJob, names: Iterable[str]) -> None:
        self._job = job
        self.names = {*names} & {*OPTIONAL_FIELDS, REPLY}
        self._without_body: set[int] = set()
        self._without_data: set[int] = set()

    def of(self, record: Record, page: Mapping[str, Any]) -> dict[str, Any]:
        """Return the fields of a stored page. `page` is its item, as the pipelines left it."""
        fields: dict[str, Any] = {}
        if REPLY in self.names:
            fields[REPLY] = self._reply(record)
        if "markdown" in self.names:
            fields["markdown"] = self._markdown(record, page)
        if "diff" in self.names:
            fields["diff"] = unified(*versions(self._job.store, record))
        if "data" in self.names:  # through JSON, so that it holds plain types alone
            markup = Markup.of(record, self._reply(record))
            fields["data"] = (
                None if markup.is_missing else json.loads(json.dumps(markup.data.items))
            )
            self._without_data |= {record.key} if markup.is_missing else set()
        if "quotes" in self.names:
            asked = (column.name for column in self._job.columns if column.ask)
            fields["quotes"] = {name: record.cell(name).quote or None for name in asked}
        if "hash" in self.names:
            fields["hash"] = sha256(
                page.get("text", record.text).encode(errors="replace")
            ).hexdigest()
        if "chunks" in self.names:
            fields["chunks"] = self._chunks(record, page)
        if self.names & ANALYSED_FIELDS:
            fields |= self._job.annotator.annotate(record)._asdict()
        return fields

    def rows(self, record: Record, names: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
        """Yield the named or the usual fields, once for each item that a spider made of a page."""
        for own_fields in record.items or [{}]:
            row = record.fields() | own_fields
            if names is not None:
                row = self.of(record, row) | row
                row = {name: row.get(name) for name in names}
            yield row

    def finish(self) -> list[str]:
        """Keep spaCy's results in the job, and return a line for each thing that pages lack."""
        notices = self._job.annotator.finish() if self.names & ANALYSED_FIELDS else []
        if self._without_body:
            notices.append(
                "Pages whose Markdown comes from their text alone, without links, lists or tables: "
                f"{len(self._without_body):,}; {HOW_TO_GET_BODIES}."
            )
        if count := len(self._without_data):
            notices.append(f"Pages with no body for their data: {count:,}; {HOW_TO_GET_BODIES}.")
        return notices

    def _markdown(self, record: Record, page: Mapping[str, Any]) -> str:
        if (reply := self._reply(record)) is None:
            if "html" in record.content_type:
                self._without_body.add(record.key)
            return markdown_of(page)
        return markdown_of(page, reply.body, reply.content_type, self._job.options.content_options)

    def _chunks(self, record: Record, page: Mapping[str, Any]) -> list[Chunk]:
        document, html = record.document(), ""
        document.text = page.get("text", record.text)
        reply = self._reply(record) if "html" in record.content_type else None
        if reply and len(reply.body) <= LARGEST_BODY:
            html = html_to_unicode(reply.content_type, reply.body)[1]
        return chunks_of(document, html)

    def _reply(self, record: Record) -> Reply | None:
        return record.reply or self._job.store.bodies.get(record.key)


def read_fields(job: KeptJob, listed: str) -> list[str]:
    """Return the fields that a user has listed, each once. Refuse any that no page has."""
    names = list(dict.fromkeys(split_list(listed)))
    if not names:
        raise WrongCall(f"the list of fields names no field; {did_you_mean('', FIELDS)}")
    known = [*FIELDS, *OPTIONAL_FIELDS, *(column.name for column in job.columns)]
    if not {*names} <= {*known}:
        known += job.catalog.added_fields()
    for name in names:
        if name not in known:
            raise WrongCall(f"unknown field {name!r}; {did_you_mean(name, known)}")
    return names
