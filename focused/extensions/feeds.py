"""Feeds that hold the whole job, each page once, however often the crawl was stopped."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, StdoutFeedStorage
from scrapy.http import Response
from scrapy.settings import BaseSettings

from focused.components import executor_of, is_focused, job_of, job_started, outcome_of
from focused.errors import FocusedError, WrongCall
from focused.exporters.exporter import notices_of
from focused.exporters.storage import (
    APPENDABLE,
    WITH_BODIES,
    LocalStorage,
    check_encoding,
    holds_something,
    true_format,
)
from focused.frontier.frontier import Frontier
from focused.items import item_of, with_reply
from focused.messages import plural
from focused.responses import record_of
from focused.steps import pause
from focused.store import Record, Store

_PLAIN_OPTIONS = ("format", "fields", "encoding", "indent")
_OTHER_OPTIONS = ("postprocessing", "item_filter", "item_classes", "item_export_kwargs")
_REPLAYED_AT_ONCE = 200


class JobFeeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        self._job, self._outcome = job_of(crawler), outcome_of(crawler)
        self._executor = executor_of(crawler)
        self._run = 0
        try:
            super().__init__(crawler)
        except NotConfigured:
            if crawler.settings.getdict("FEEDS"):
                raise WrongCall("FEEDS cannot be used; the lines above say why") from None
            raise
        if self._job.store.is_shared:
            self._outcome.notes.append("No feed was written: a shared job's come from `export`.")
            raise NotConfigured
        for uri, feed in self.feeds.items():
            check_encoding(feed["encoding"])
            feed["format"] = true_format(uri, feed["format"])
        for scheme, storage in self.storages.items():
            if storage is FileFeedStorage:
                self.storages[scheme] = LocalStorage
        self._is_open = self._is_closing = False
        self._replay: asyncio.Task[None] | None = None
        crawler.signals.connect(self._on_job_started, job_started)
        crawler.signals.connect(self._on_slot_closed, signals.feed_slot_closed)

    def open_spider(self, spider: Spider) -> None:
        """Check the files, but leave them as they are until the call has proved right."""
        super().open_spider(spider)
        store = self._job.store
        written = store.fact("feed_files") or []
        for slot, path in self._files():
            if not slot.feed_options.get("overwrite") and holds_something(path):
                if store.name and str(path) not in written:
                    self._refuse(f"{path} holds something that this job did not write")
                if not store.name and slot.format not in APPENDABLE:
                    self._refuse(f"{path} exists, and adding to it would break its {slot.format}")

    def item_scraped(self, item: Any, spider: Spider, response: Response | None = None) -> None:
        if is_focused(spider) and (record := record_of(response)):
            item = with_reply(item, record.reply)
        with self._writing():
            super().item_scraped(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        if not self._is_open:
            return
        self._is_closing = True
        await (self._replay or self._replay_earlier_runs())
        for slot in [*self.slots]:
            if slot.itemcount:
                with self._writing(slot):
                    slot.finish_exporting()
                    slot.file.flush()  # type: ignore[union-attr]
        await super().close_spider(spider)
        stats = self.crawler.stats.get_stats()
        if any(name.startswith("feedexport/failed_count") for name in stats):
            self._outcome.note_failure(FocusedError("a feed could not be stored"))
        if self._outcome.error is None:
            marks = {str(path): _mark(path) for _, path in self._files()}
            self._executor.submit(lambda: self._job.store.set_fact("feed_marks", marks))

    def _on_slot_closed(self, slot: FeedSlot) -> None:
        notes = self._outcome.notes
        if not isinstance(slot.storage, StdoutFeedStorage):
            notes.append(f"Wrote {plural(slot.itemcount, 'page')} to {slot.uri}")
        notes += notices_of(slot.exporter)

    def _on_job_started(self, frontier: Frontier) -> None:
        self._run = frontier.run
        store = self._job.store
        if store.name:
            # Noted first, so that a kill at any moment leaves no file that the job would disown.
            written = {*(store.fact("feed_files") or []), *(str(path) for _, path in self._files())}
            store.set_fact("feed_files", sorted(written))
            store.set_fact("feeds", self._plain_feeds())
            store.set_fact("feed_marks", None)
            store.database.commit()
            for feed in self.feeds.values():
                feed["overwrite"] = True
        for slot, _ in self._files():
            if store.name:
                slot.storage.write_mode = "wb"  # type: ignore[attr-defined]
            if slot.store_empty:
                with self._writing(slot):
                    slot.start_exporting()
        self._is_open = True
        # A page that is about to be checked again must not be written in its old state first.
        if not store.links.has_revisits():
            self._replay = asyncio.create_task(self._replay_earlier_runs())

    async def _replay_earlier_runs(self) -> None:
        """Write the pages that this run did not fetch, a few at a time beside the crawl."""
        job, spider = self._job, self.crawler.spider
        assert spider is not None
        with suppress(FocusedError):  # the outcome has it
            ids = await self._executor.call(job.store.pages.exported_ids, self._run)
            for start in range(0, len(ids), _REPLAYED_AT_ONCE):
                batch = ids[start : start + _REPLAYED_AT_ONCE]
                records: list[Record] = await self._executor.call(
                    list, job.store.pages.by_ids(batch)
                )
                # What went to standard output cannot be taken back, so it is not said again.
                streams = [s for s in self.slots if isinstance(s.storage, StdoutFeedStorage)]
                self.slots = [slot for slot in self.slots if slot not in streams]
                for record in records:
                    if job.options.exports(record):
                        self.item_scraped(item_of(record), spider)
                self.slots += streams
                await (asyncio.sleep(0) if self._is_closing else pause())

    def _files(self) -> list[tuple[FeedSlot, Path]]:
        return [
            (slot, Path(slot.storage.path).resolve())
            for slot in self.slots
            if isinstance(slot.storage, FileFeedStorage)
        ]

    def _plain_feeds(self) -> dict[str, dict[str, Any]]:
        """Return the feeds that a later run can write again without being told how."""
        return {
            str(path): {name: slot.feed_options[name] for name in _PLAIN_OPTIONS}
            for slot, path in self._files()
            if slot.uri == slot.uri_template and not any(map(slot.feed_options.get, _OTHER_OPTIONS))
        }

    def _refuse(self, problem: str) -> None:
        advice = "use -O to overwrite it, or name another file"
        self._outcome.note_failure(WrongCall(f"{problem}; {advice}"))
        raise CloseSpider("error")

    @contextmanager
    def _writing(self, slot: FeedSlot | None = None) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError) as error:
            names = slot.uri if slot else ", ".join(each.uri for each in self.slots)
            self.slots = [each for each in self.slots if slot and each is not slot]
            self._outcome.fail(FocusedError(f"cannot write the feed {names}: {error}"))


def configure_feeds(settings: BaseSettings, store: Store) -> None:
    """Take up the last run's feeds if none is named, and keep bodies if a feed needs them."""
    if not settings.getdict("FEEDS"):
        settings.set("FEEDS", _remembered_feeds(store), priority="spider")
    if any(
        feed.get("format") in (*WITH_BODIES, "gz") for feed in settings.getdict("FEEDS").values()
    ):
        settings.set("FOCUSED_KEEP_BODIES", True, priority="cmdline")


def _remembered_feeds(store: Store) -> dict[str, dict[str, Any]]:
    """Return the last run's file feeds, less those that the user has touched since."""
    marks = store.fact("feed_marks")
    return {
        path: options
        for path, options in (store.fact("feeds") or {}).items()
        if Path(path).exists() and (marks is None or marks.get(path) == _mark(Path(path)))
    }


def _mark(path: Path) -> list[int] | None:
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.exists() else None
