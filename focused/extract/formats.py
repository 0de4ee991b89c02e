"""Tell what a body is from its bytes and its declared type, and read it."""

import re

from w3lib.encoding import html_to_unicode

from focused.extract.document import ContentOptions, Document, Unreadable
from focused.extract.html import read_html
from focused.extract.plain import read_plain

_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_PLAIN_TYPES = {"text/plain", "text/markdown", "text/x-markdown", "text/x-rst"}
_PDF_TYPES = {"application/pdf", "application/x-pdf"}
_XML_TYPES = {"application/xml", "text/xml"}
_VAGUE_TYPES = {"", "application/octet-stream", "binary/octet-stream", "application/unknown"}
_READABLE_TYPES = _HTML_TYPES | _PLAIN_TYPES | _PDF_TYPES | _XML_TYPES | _VAGUE_TYPES

_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04", b"\x1f\x8b")
_BINARY_CHARACTER = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HTML_TAG = re.compile(r"<(?:!doctype html|html|head|body|title|h1|div|p|a)[\s>]", re.IGNORECASE)
_HEAD = 1024


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def may_be_page(content_type: str) -> bool:
    """Whether a body of this declared type is worth downloading."""
    return media_type(content_type) in _READABLE_TYPES


def is_pdf(body: bytes) -> bool:
    return body[:_HEAD].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-")


def read_page(
    body: bytes, url: str = "", content_type: str = "", options: ContentOptions | None = None
) -> Document:
    """Read HTML, plain text or PDF. Anything else raises `Unreadable`."""
    declared = media_type(content_type)
    if is_pdf(body):
        from focused.extract.pdf import read_pdf

        return read_pdf(body, url)
    if declared not in _READABLE_TYPES or body.startswith(_SIGNATURES):
        raise Unreadable("not text")

    encoding, text = html_to_unicode(content_type, body)
    head = text[:_HEAD]
    if len(_BINARY_CHARACTER.findall(head)) > max(len(head) // 20, 8):
        raise Unreadable("not text")
    if declared in _PLAIN_TYPES:
        return read_plain(text, url)
    if declared in _XML_TYPES and "<html" not in head.lower():
        raise Unreadable("not text")
    if declared in _HTML_TYPES or _HTML_TAG.search(head):
        return read_html(text, url, encoding, options)
    if declared in _PDF_TYPES:
        raise Unreadable("broken PDF")
    return read_plain(text, url)
