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
_WRITTEN_AT_THE_END = ("xlsx", "parquet", "xml")


class Draft:
    """A file beside a path that takes its place in one step, so that no kill leaves half of it."""

    def __init__(self, path: Path, keep: int = 0) -> None:
        """It starts with the first `keep` bytes of the file that it is to replace."""
        self._target = path.resolve()
        self._target.parent.mkdir(parents=True, exist_ok=True)
        # One name for each path, so that the next try clears away what a kill has left.
        self.path = self._target.with_name(
            f".partial-{_digest(os.fsencode(path.name))}{path.suffix}"
        )
        self.path.unlink(missing_ok=True)
        self.file: IO[bytes] = self.path.open("xb")
        self._stat = self.path.stat()
        if self._target.exists():
            shutil.copymode(self._target, self.path)
            if keep:
                with self._target.open("rb") as earlier:
                    shutil.copyfileobj(earlier, self.file)
                self.file.truncate(self.file.seek(keep))

    def publish(self) -> None:
        if not _is_at(self.path, self._stat):
            raise OSError("it was removed or replaced meanwhile")
        self.path = self.path.replace(self._target)

    def discard(self) -> None:
        with suppress(OSError):
            self.file.close()
        if self.path != self._target and _is_at(self.path, self._stat):
            self.path.unlink()


class LocalStorage(FileFeedStorage):
    """A feed on this machine: a file, or a folder for Markdown.

    An earlier file stands until `publish` or `store`. Where there is none, or the feed adds to it,
    each page is in the file as soon as it is written, if the format allows.
    """

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._feed = {} if feed_options is None else feed_options
        self._draft: Draft | None = None
        self._opened: os.stat_result | None = None
        self.keep: int | None = None
        """If this is set, the feed replaces all but so many bytes of the file, and only whole."""
        self.earlier_size = 0
        """The bytes that the file held before this feed added to it."""

    def open(self, spider: Spider) -> IO[bytes]:
        path, overwrite = Path(self.path), bool(self._feed.get("overwrite"))
        if self._feed.get("format") == "markdown" and "postprocessing" not in self._feed:
            file = cast(IO[bytes], Folder(path, overwrite))
        elif is_stream(path):
            return path.open("wb")
        elif self.keep is None and not overwrite and holds_something(path):
            file, self.earlier_size = path.open("ab"), path.stat().st_size
        else:
            self._draft = draft = Draft(path, self.keep or 0)
            self._opened = draft.path.stat()
            if self.keep is None and not holds_something(path):
                self.publish()
            return draft.file
        self._opened = path.stat()
        return file

    def publish(self) -> None:
        """Let what is written so far replace the earlier file, if the format can be read so."""
        if self._draft and self._feed.get("format") not in _WRITTEN_AT_THE_END:
            self._draft.file.flush()
            with suppress(PermissionError):  # Windows moves no open file
                self._draft.publish()
                self._draft = None

    def check(self) -> None:
        """Raise `OSError` if the feed is no longer at its path. Writing does not notice that."""
        path = self._draft.path if self._draft else Path(self.path)
        if self._opened and not _is_at(path, self._opened):
            raise OSError("it was removed or replaced during the crawl")

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self._draft:
            self._draft.publish()
            self._draft = None

    def discard(self) -> None:
        """Give up what has not been published."""
        if self._draft:
            self._draft.discard()


class Folder:
    """A feed that is a folder, which it may share with the user's own files.

    It notes each file that it writes, so that it can later tell which are its own to remove.
    """

    def __init__(self, path: Path, overwrite: bool) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._overwrite = overwrite
        self._ledger = self._own(LEDGER)
        self._ledger.touch()
        self._written: set[str] = set()

    def put(self, name: str, content: bytes) -> None:
        # Noted first, so that a kill leaves no file that a later run would take for the user's.
        with self._ledger.open("a", encoding="utf-8") as ledger:
            ledger.write(f"{_digest(content)} {name}\n")
        with replacing(self._own(name)) as file:
            file.write(content)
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
        with replacing(self._ledger) as shorter:
            shorter.writelines(f"{digest} {name}\n".encode() for name, digest in digests.items())

    def _own(self, name: str) -> Path:
        """Return a path to write. The folder may be someone else's, so a link there is removed."""
        if (path := self._path / name).is_symlink():
            path.unlink()
        return path

    def _remove(self, name: str, digest: str) -> None:
        file = self._path / name
        with suppress(OSError, ValueError):
            if file.name == name and _digest(file.read_bytes()) == digest:
                file.unlink()


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def _is_at(path: Path, stat: os.stat_result) -> bool:
    return path.exists() and os.path.samestat(stat, path.stat())


def is_stream(path: Path) -> bool:
    """Whether a path is a pipe or a device, which must stay what it is."""
    return path.exists() and not (path.is_file() or path.is_dir())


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
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the path's place once all is written to it."""
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    draft = Draft(path)
    try:
        with draft.file:
            yield draft.file
        draft.publish()
    finally:
        draft.discard()
