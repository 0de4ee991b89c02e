"""A feed that is a folder, which it may share with the user's own files."""

import hashlib
from contextlib import suppress
from pathlib import Path

LEDGER = ".focused-files"


class Folder:
    """Notes each file that it writes, so that it can later tell which are its own to remove."""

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
