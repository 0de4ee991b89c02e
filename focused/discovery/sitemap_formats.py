"""Sitemaps as sitemaps.org defines them: XML or plain text, perhaps an index, perhaps gzipped."""

import zlib
from dataclasses import dataclass, field
from io import BytesIO

from lxml import etree

from focused.extract.decoding import decode
from focused.extract.document import Unreadable
from focused.net.urls import resolve

# The protocol's own limits for one file.
MAX_URLS = 50_000
MAX_BYTES = 50 * 1024 * 1024


@dataclass
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def read_sitemap(body: bytes, url: str) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        body = _unzipped(body)
    if decode(body[:1000]).lstrip().startswith("<"):
        sitemap = _read_xml(body.lstrip(), url)
    else:
        lines = decode(body).splitlines()[:MAX_URLS]
        sitemap = Sitemap([found for found in map(resolve, lines) if found])
    if not (sitemap.pages or sitemap.sitemaps):
        raise Unreadable("sitemap without links")
    return sitemap


def _unzipped(body: bytes) -> bytes:
    try:
        unzipped = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES + 1)
    except zlib.error:
        raise Unreadable("broken compression") from None
    if len(unzipped) > MAX_BYTES:
        raise Unreadable("sitemap too large")
    return unzipped


def _read_xml(body: bytes, url: str) -> Sitemap:
    sitemap = Sitemap()
    entries = etree.iterparse(
        BytesIO(body), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False
    )
    try:
        for _, (_, entry) in zip(range(MAX_URLS), entries, strict=False):
            address = entry.findtext("{*}loc", "").strip()
            if address and (found := resolve(address, url)):
                is_page = entry.tag.rpartition("}")[2] == "url"
                (sitemap.pages if is_page else sitemap.sitemaps).append(found)
            entry.clear()
    except etree.XMLSyntaxError:
        pass  # what came before the damage is still good
    return sitemap
