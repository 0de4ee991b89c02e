"""What the servers sent for a job's pages, compressed. Only those who need it read it."""

import sys
from dataclasses import dataclass
from functools import cached_property

import msgpack

from focused.store.database import Database

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@dataclass
class Reply:
    """A response, after decompression and without cookies."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes
    is_rendered: bool = False
    """True if the body is what a browser made of the server's."""

    @property
    def content_type(self) -> str:
        return self.header("content-type")

    @cached_property
    def packed(self) -> bytes:
        """The reply as it is stored."""
        packer = msgpack.Packer(autoreset=False)  # which saves a copy of the body
        packer.pack((self.status, self.headers, self.body, self.is_rendered))
        return zstd.compress(packer.getbuffer(), 1)

    def header(self, wanted: str) -> str:
        return next((value for name, value in self.headers if name.lower() == wanted), "")


class Bodies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: int) -> Reply | None:
        for (packed,) in self._database.run("SELECT reply FROM bodies WHERE key = ?", [key]):
            status, headers, *rest = msgpack.unpackb(zstd.decompress(packed))
            return Reply(status, [(name, value) for name, value in headers], *rest)
        return None

    def has(self, key: int) -> bool:
        return bool(self._database.run("SELECT 1 FROM bodies WHERE key = ?", [key]))

    def has_any(self) -> bool:
        return bool(self._database.run("SELECT 1 FROM bodies LIMIT 1"))

    def put(self, key: int, reply: Reply) -> None:
        """Keep a page's body, unless it has one."""
        insert = "INSERT INTO bodies VALUES (?, ?) ON CONFLICT DO NOTHING"
        self._database.run(insert, [key, reply.packed])
