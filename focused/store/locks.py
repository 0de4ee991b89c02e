"""The locks of a job's folder. Each ends with its process, however that ends."""

import threading
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from focused.errors import WrongCall
from focused.store.database import StoreError
from focused.store.files import CRAWL_LOCK, WRITE_LOCK

WRITER_SECONDS = 120
"""How long one writer waits for another."""

_PROBE_SECONDS, _POLL_SECONDS = 0.02, 0.002
_probing = threading.Lock()  # or one probe would take another for a crawl


def lock_for_crawl(folder: Path) -> BaseFileLock:
    """Return the held lock that keeps a second crawl out. Make the folder if it is missing."""
    lock = _lock(folder, CRAWL_LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=1)  # `is_in_use` holds it for a moment
    except Timeout:
        raise in_use(folder) from None
    except OSError as error:
        raise WrongCall(f"cannot keep a job in {folder}: {error}") from None
    return lock


def in_use(folder: Path) -> WrongCall:
    return WrongCall(f"the job {folder} is in use by another crawl")


def is_in_use(folder: Path) -> bool:
    """Whether a crawl is running on the job in a folder."""
    lock = _lock(folder, CRAWL_LOCK)
    if not (path := Path(lock.lock_file)).exists() or path.is_symlink():
        return False
    try:
        with _probing, lock.acquire(_PROBE_SECONDS, _POLL_SECONDS):
            return False
    except Timeout:
        return True
    except OSError:
        return False  # nobody crawls on a read-only disk


class Gate:
    """Every writer passes it before a transaction.

    A busy crawl begins one transaction right after the other, and SQLite would let nobody in
    between. Whoever holds the gate stops the crawl there.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = _lock(folder, WRITE_LOCK)

    def __enter__(self) -> None:
        try:
            self._lock.acquire(WRITER_SECONDS, _POLL_SECONDS)
        except Timeout:
            raise StoreError(f"another process does not stop writing {self._folder}") from None
        except OSError as error:
            raise StoreError(f"cannot write the job {self._folder}: {error}") from None

    def __exit__(self, *_: object) -> None:
        self._lock.release()


def _lock(folder: Path, name: str) -> BaseFileLock:
    return FileLock(folder / name, thread_local=False)
