"""From bytes to a `Document`. Nothing here needs a running crawl."""

from focused.extract.document import Document, Link, Unreadable
from focused.extract.formats import read_page

__all__ = ["Document", "Link", "Unreadable", "read_page"]
