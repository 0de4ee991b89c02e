"""Where a feed goes: a file, a folder, or a file that is written whole or not at all."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage

from focused.errors import FocusedError

LEDGER = ".focused-files"


class LocalStorage(FileFeedStorage):
    """A crawl's feed on this machine: a file, or a folder for Markdown."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._feed = {} if feed_options is None else feed_options
        self._opened: os.stat_result | None = None

    @property
    def earlier_size(self) -> int:
        """The bytes that the file held before this crawl wrote to it."""
        return self._opened.st_size if self._opened else 0

    def open(self, spider: Spider) -> IO[bytes]:
        path = Path(self.path)
        overwrite = bool(self._feed.get("overwrite"))
        if self._feed.get("format") == "markdown" and "postprocessing" not in self._feed:
            file = cast(IO[bytes], Folder(path, overwrite))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Only "wb" lets JSON and Atom write over their closing marks.
            is_enclosed = self._feed.get("format") in ("json", "atom")
            is_fresh = overwrite or (is_enclosed and not holds_something(path))
            file = path.open("wb" if is_fresh else "ab")
        self._opened = path.stat()
        return file

    def check(self) -> None:
        """Raise `OSError` if the feed is no longer at its path. Writing does not notice that."""
        path = Path(self.path)
        if self._opened and not (path.exists() and os.path.samestat(self._opened, path.stat())):
            raise OSError("it was removed or replaced during the crawl")


class Folder:
    """A feed that is a folder, which it may share with the user's own files.

    It notes each file that it writes, so that it can later tell which are its own to remove.
    """

    def __init__(self, path: Path, overwrite: bool) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._overwrite = overwrite
        self._ledger = path / LEDGER
        self._ledger.touch()
        self._written: set[str] = set()

    def put(self, name: str, content: bytes) -> None:
        # Noted first, so that a kill leaves no file that a later run would take for the user's.
        with self._ledger.open("a", encoding="utf-8") as ledger:
            ledger.write(f"{_digest(content)} {name}\n")
        (self._path / name).write_bytes(content)
        self._written.add(name)

    def withdraw(self, name: str) -> None:
        """Remove a file that this feed has written."""
        if name in self._written:
            (self._path / name).unlink(missing_ok=True)

    def flush(self) -> None:
        """Each file is whole when `put` returns."""

    def close(self) -> None:
        """When overwriting, remove the pages of earlier runs, unless they were edited since."""
        with self._ledger.open(encoding="utf-8", errors="replace") as ledger:
            entries = (line.rstrip("\n").partition(" ") for line in ledger)
            digests = {name: digest for digest, _, name in entries}
        if self._overwrite:
            for name in digests.keys() - self._written:
                self._remove(name, digests.pop(name))
        shorter = self._ledger.with_suffix(".new")
        with shorter.open("w", encoding="utf-8") as ledger:
            ledger.writelines(f"{digest} {name}\n" for name, digest in digests.items())
        shorter.replace(self._ledger)

    def _remove(self, name: str, digest: str) -> None:
        file = self._path / name
        with suppress(OSError, ValueError):
            if file.name == name and _digest(file.read_bytes()) == digest:
                file.unlink()


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def holds_something(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size > 0


@contextmanager
def writing(name: str) -> Iterator[None]:
    """Turn whatever keeps a file from being written into one line."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough
    except (OSError, UnicodeError) as error:
        raise FocusedError(
            f"cannot write {name}: {getattr(error, 'strerror', None) or error}"
        ) from None


@contextmanager
def replacing(path: Path, *, keep: int = 0) -> Iterator[IO[bytes]]:
    """Yield a file that takes the path's place once all is written to it.

    It starts with the first `keep` bytes of the file that it replaces.
    """
    if path.exists() and not path.is_file():  # a pipe or a device must stay what it is
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{os.getpid()}{path.suffix}")
    try:
        with partial.open("wb") as file:
            if target.exists():
                shutil.copymode(target, partial)
                if keep:
                    with target.open("rb") as earlier:
                        shutil.copyfileobj(earlier, file)
                    file.truncate(file.seek(keep))
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
