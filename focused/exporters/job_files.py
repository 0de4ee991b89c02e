"""What a kept job remembers of its feeds' files, so that it can write them again."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage

from focused.errors import WrongCall
from focused.exporters.storage import holds_something
from focused.exporters.target import APPENDABLE
from focused.store import Store
from focused.store.files import WRITTEN_FILE

logger = logging.getLogger(__name__)

_PLAIN_OPTIONS = ("format", "fields", "encoding", "indent")
_OTHER_OPTIONS = ("postprocessing", "item_filter", "item_classes", "item_export_kwargs")


def local_files(slots: Iterable[FeedSlot]) -> list[tuple[FeedSlot, Path]]:
    return [
        (slot, Path(slot.storage.path).resolve())
        for slot in slots
        if isinstance(slot.storage, FileFeedStorage)
    ]


def check_files(store: Store, slots: Iterable[FeedSlot]) -> None:
    """Refuse to add to a file that this would break, or that a rebuilt feed would overwrite."""
    own_files = store.fact("feed_files") or []
    advice = "use -O to overwrite it, or name another file"
    for slot, path in local_files(slots):
        if slot.feed_options.get("overwrite") or not holds_something(path):
            continue
        if store.name and str(path) not in own_files:
            raise WrongCall(f"{path} holds something that this job did not write; {advice}")
        if not store.name and slot.format not in APPENDABLE:
            problem = f"adding to it would break its {slot.format}"
            raise WrongCall(f"{path} exists, and {problem}; {advice}")


def claim_files(store: Store, slots: Iterable[FeedSlot]) -> None:
    """Note the files before they are written, so that no kill leaves one that the job disowns."""
    files = local_files(slots)
    own_files = {*(store.fact("feed_files") or []), *(str(path) for _, path in files)}
    # A later run can write these again without being told how.
    plain_feeds = {
        str(path): {name: slot.feed_options[name] for name in _PLAIN_OPTIONS}
        for slot, path in files
        if slot.uri == slot.uri_template and not any(map(slot.feed_options.get, _OTHER_OPTIONS))
    }
    facts = {"feed_files": sorted(own_files), "feeds": plain_feeds, "folder": _identity(store)}
    store.set_facts(facts)
    store.database.commit()


def note_writing(store: Store) -> None:
    """Note the moment up to which any change to the feeds' files was the job's own."""
    if store.name:
        Path(store.name, WRITTEN_FILE).touch()


def remembered_feeds(store: Store) -> dict[str, dict[str, Any]]:
    """Return the last run's file feeds that this same job wrote, and nobody has changed since.

    The job may be someone else's. Other options than the plain ones can name code, and a relative
    path can be a URI.
    """
    feeds = {}
    for name, options in (store.fact("feeds") or {}).items():
        if not (path := Path(name)).is_absolute() or not path.exists():
            continue
        if _is_own(store, path):
            feeds[name] = {
                option: options[option] for option in _PLAIN_OPTIONS if option in options
            }
        else:
            logger.info("%s may not be this job's work, so only -O will write it anew.", path)
    return feeds


def _is_own(store: Store, path: Path) -> bool:
    written, stat = Path(store.name, WRITTEN_FILE), path.stat()
    return (
        written.exists()
        and store.fact("folder") == _identity(store)
        and max(stat.st_mtime_ns, stat.st_ctime_ns) <= written.stat().st_mtime_ns
    )


def _identity(store: Store) -> int:
    """Return what stays the same if a job's folder is renamed, but not if it is copied."""
    return Path(store.name).stat().st_ino
