"""What to store of a fetched page: is it new, changed, or a copy of another?"""

from dataclasses import dataclass, replace

from focused.extract.deduplication import Fingerprint, is_unchanged
from focused.net.urls import host_of
from focused.scorers import ScoredPage
from focused.store import Change, Entry, Record, Reply, Store
from focused.store.index import Words
from focused.store.record import timestamp

_CANDIDATES = 3


@dataclass(slots=True)
class Fetched:
    """A scored page, with what its server said of it."""

    page: ScoredPage
    fingerprint: Fingerprint
    words: Words
    noindex: bool = False
    nofollow: bool = False
    etag: str = ""
    last_modified: str = ""
    reply: Reply | None = None


class Recorder:
    def __init__(self, store: Store, run: int) -> None:
        self._store = store
        self._run = run
        # Pages that are on their way to the store can be copied as well.
        self._unstored: dict[int, tuple[set[int], Record]] = {}

    def record(self, entry: Entry, fetched: Fetched) -> Change:
        """Return the page's part of a change. `release` must follow, once that is stored."""
        page, document = fetched.page, fetched.page.document
        now = timestamp()
        record = Record(
            *(entry.key, document.url, page.score, page.relevant),
            depth=entry.depth,
            parent=entry.parent,
            anchor=entry.anchor,
            fetched_at=now,
            changed_at=now,
            content_type=document.content_type,
            language=page.language,
            run=self._run,
            news_run=self._run,
            confidence=page.score,
            published=entry.published,
            site=host_of(document.url),
            canonical=document.canonical,
        )
        earlier = self._store.pages.get(entry.key) if entry.revisit else None
        if earlier:
            record.number, record.checks = earlier.number, earlier.checks + 1
            record.changes = earlier.changes
        if fetched.noindex:
            record.hidden = "noindex"
            return Change(record=record)

        record.etag, record.last_modified = fetched.etag, fetched.last_modified
        if earlier and not earlier.hidden:
            if earlier.status != "gone" and is_unchanged(earlier.title, earlier.text, document):
                earlier.url, earlier.etag = record.url, record.etag
                earlier.last_modified = record.last_modified
                return self._confirmed(earlier, "unchanged")
            record.status, record.changes = "changed", earlier.changes + 1
        elif original := self._original_of(entry, fetched.fingerprint):
            record.hidden, record.copy_of, record.title = "duplicate", original.url, document.title
            record.etag = record.last_modified = ""  # so that a revisit compares it anew
            return Change(record=record)

        record.title, record.title_is_given = document.title, document.title_is_given
        record.h1, record.h2, record.text = document.h1, document.h2, document.text
        record.snippet, record.matched = page.snippet, list(page.matched)
        record.links, record.reply = [link.url for link in document.links], fetched.reply
        bands = fetched.fingerprint.bands
        self._unstored[entry.key] = (set(bands), record)
        return Change(record=record, words=fetched.words, bands=bands)

    def release(self, entry: Entry) -> None:
        self._unstored.pop(entry.key, None)

    def recheck(self, entry: Entry, status: str) -> Change:
        """Return the change for a revisit that brought no body: `unchanged` or `gone`."""
        earlier = self._store.pages.get(entry.key)
        return self._confirmed(earlier, status) if earlier else Change()

    def _confirmed(self, earlier: Record, status: str) -> Change:
        now = timestamp()
        record = replace(earlier, status=status, fetched_at=now, run=self._run, amended=None)
        record.checks += 1
        if status == "gone":
            record.etag = record.last_modified = ""
            if earlier.status != "gone":
                record.changed_at, record.changes = now, earlier.changes + 1
                record.news_run = self._run
        return Change(record=record, is_same_content=True)

    def _original_of(self, entry: Entry, fingerprint: Fingerprint) -> Record | None:
        if not (bands := fingerprint.bands):
            return None
        candidates = [other for its, other in self._unstored.values() if not its.isdisjoint(bands)]
        for other in candidates + self._store.pages.likely_originals(bands, _CANDIDATES):
            canonical = other.canonical or other.url
            if other.key != entry.key and fingerprint.copies(canonical, other.title, other.text):
                return other
        return None
