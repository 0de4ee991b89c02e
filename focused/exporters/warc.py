"""A web archive (WARC 1.1, ISO 28500) of what the servers sent."""

import gzip
import hashlib
from base64 import b32encode
from collections.abc import Iterable
from http.client import responses
from typing import IO, Any
from uuid import uuid4

from itemadapter import ItemAdapter

from focused.exporters.exporter import Exporter
from focused.items import reply_of
from focused.store import Reply
from focused.store.record import timestamp

HOW_TO_KEEP_BODIES = "a crawl keeps them with -s FOCUSED_KEEP_BODIES=true, or with a warc feed"

_ABOUT = [("software", "focused"), ("format", "WARC File Format 1.1")]
# The body is kept decompressed and in one piece, so these would no longer be true of it.
_OF_THE_TRANSFER = {"content-encoding", "content-length", "transfer-encoding"}


class WarcExporter(Exporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._compresses = str(getattr(file, "name", "")).lower().endswith(".gz")
        self._without_body = 0

    def start_exporting(self) -> None:
        headers = {"WARC-Date": timestamp(), "Content-Type": "application/warc-fields"}
        self._write("warcinfo", headers, _lines(_ABOUT).encode())

    def export_item(self, item: Any) -> None:
        page, reply = ItemAdapter(item), reply_of(item)
        if page.get("status") == "gone":
            return  # an archive could only claim that it is still there
        if reply is None or "url" not in page:
            self._without_body += 1
            return
        headers = {
            "WARC-Date": page.get("changed_at") or timestamp(),
            "WARC-Target-URI": page["url"],
            "WARC-Payload-Digest": _digest(reply.body),
            "Content-Type": "application/http; msgtype=response",
        }
        self._write("response", headers, _http_message(reply))

    def notices(self) -> list[str]:
        if not self._without_body:
            return []
        return [f"Pages left out for want of bodies: {self._without_body:,}; {HOW_TO_KEEP_BODIES}."]

    def _write(self, kind: str, own_headers: dict[str, str], block: bytes) -> None:
        headers = {
            "WARC-Type": kind,
            "WARC-Record-ID": f"<{uuid4().urn}>",
            **own_headers,
            "WARC-Block-Digest": _digest(block),
            "Content-Length": str(len(block)),
        }
        record = f"WARC/1.1\r\n{_lines(headers.items())}\r\n".encode() + block + b"\r\n\r\n"
        # Each record is compressed by itself, so that a reader can go straight to it.
        self.file.write(gzip.compress(record, compresslevel=6) if self._compresses else record)
        self.file.flush()


def _http_message(reply: Reply) -> bytes:
    headers = [header for header in reply.headers if header[0].lower() not in _OF_THE_TRANSFER]
    headers.append(("Content-Length", str(len(reply.body))))
    status = f"HTTP/1.1 {reply.status} {responses.get(reply.status, 'Unknown')}"
    return f"{status}\r\n{_lines(headers)}\r\n".encode("latin-1", "replace") + reply.body


def _lines(headers: Iterable[tuple[str, str]]) -> str:
    lines = (f"{name}: {value}".replace("\r", " ").replace("\n", " ") for name, value in headers)
    return "".join(line + "\r\n" for line in lines)


def _digest(data: bytes) -> str:
    return "sha1:" + b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()
