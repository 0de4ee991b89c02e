"""The files that the crawler keeps in a job's folder. Any others there are the user's."""

import os
from pathlib import Path

from focused.store.database import StoreError

DATABASE_FILE = "job.sqlite"
CRAWL_LOCK, WRITE_LOCK = "crawl.lock", "write.lock"
PAUSE_FILE = "pause"
WRITTEN_FILE = "feeds.written"
STATE_FILE = "spider.state.msgpack"
LOG_FILE, FILL_LOG_FILE = "crawl.log", "fill.log"
FORM_FILE = "form.json"
"""The first call of a job, which its store does not know until the crawl has begun."""
EDIT_FILE = "edit.json"
"""The latest edit of a job, with the number of runs before it. The next run takes it up."""
OLD_LOCK, STEERING_FILE = "lock", "steering.sqlite"
"""Formats 1 and 2 had these."""

OWN_FILES = (
    *(name + end for name in (DATABASE_FILE, STEERING_FILE) for end in ("", "-wal", "-shm")),
    *(CRAWL_LOCK, WRITE_LOCK, OLD_LOCK, PAUSE_FILE, WRITTEN_FILE, STATE_FILE),
    *(LOG_FILE, FILL_LOG_FILE, FORM_FILE, EDIT_FILE),
)


def refuse_links(folder: Path) -> None:
    """Call this before writing to a job. It may be someone else's, and a link can lead anywhere."""
    for name in OWN_FILES:
        if os.path.islink(folder / name):  # noqa: PTH114, as Path's may raise
            raise StoreError(
                f"cannot write the job {folder}: its {name} is a symbolic link; "
                "remove it, or put the file itself there"
            )
