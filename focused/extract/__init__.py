"""From bytes to a `Document`. Nothing here needs a running crawl."""

from focused.extract.document import EXTRACTOR_VERSION, ContentOptions, Document, Link, Unreadable
from focused.extract.formats import read_page

__all__ = ["EXTRACTOR_VERSION", "ContentOptions", "Document", "Link", "Unreadable", "read_page"]
