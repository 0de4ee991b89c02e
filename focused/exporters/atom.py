"""An Atom feed (RFC 4287), for feed readers."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from itemadapter import ItemAdapter

from focused.exporters.exporter import EnclosedExporter, as_text
from focused.results.diffs import differences_in
from focused.results.views import render
from focused.store.record import FIELDS, timestamp

_ALWAYS_ADDED = ("score", "relevant", "status")
# Browsers leave some characters in a URL that an IRI may not hold.
_NOT_IN_AN_IRI = re.compile(r'[ "<>\\^`{|}\[\]]|%(?![0-9a-fA-F]{2})')


class AtomExporter(EnclosedExporter):
    """A page's id is its URL, so a reader shows a changed page as an update of the same entry."""

    closing = b"</feed>\n"

    def start_exporting(self) -> None:
        title = self.job.title if self.job else "Pages"
        identity = uuid5(NAMESPACE_URL, f"focused:{self.job.identity if self.job else ''}").urn
        self.write(render("feed.atom", title=title, id=identity, updated=timestamp()).encode())

    def export_item(self, item: Any) -> None:
        page, fields = ItemAdapter(item), self.fields_of(item)
        if self.fields_to_export is None:
            fields = {n: fields[n] for n in fields if n in _ALWAYS_ADDED or n not in FIELDS}
        text = {name: as_text(page.get(name)) for name in (*FIELDS, "diff") if name != "links"}
        content = render("entry.html", page=text, changes=[*differences_in(text["diff"])])
        entry = render(
            "entry.atom",
            page=text,
            url=_iri(text["url"]),
            id=_iri(text["url"]) or uuid5(NAMESPACE_URL, ascii(dict(page))).urn,
            updated=_moment(text["changed_at"]) or timestamp(),
            published=_moment(text["published"]),
            tags=page.get("tags") or (),
            content=content,
            fields={name: as_text(value) for name, value in fields.items()},
        )
        self.write(entry.encode())


def _iri(url: str) -> str:
    path_start = url.find("/", len("https://"))  # an IPv6 host keeps its brackets
    if path_start < 0:
        return url
    path = _NOT_IN_AN_IRI.sub(lambda found: f"%{ord(found[0]):02X}", url[path_start:])
    return url[:path_start] + path


def _moment(value: str) -> str:
    """Return a date or a time in the one form that Atom allows, or else nothing."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat().replace("+00:00", "Z")
    return ""
