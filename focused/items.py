"""The item that the crawl exports for each page."""

from typing import Any, Self

from scrapy import Field, Item

from focused.store import Record, Reply


class PageItem(Item):
    """A scored page. docs/output.md describes the fields."""

    url = Field()
    score = Field()
    relevant = Field()
    title = Field()
    snippet = Field()
    matched = Field()
    depth = Field()
    parent = Field()
    anchor = Field()
    status = Field()
    fetched_at = Field()
    changed_at = Field()
    content_type = Field()
    language = Field()
    h1 = Field()
    h2 = Field()
    text = Field()
    links = Field()

    _reply: Reply | None = None

    @classmethod
    def of(cls, record: Record) -> Self:
        # Lists are copied, so that a pipeline's changes can be told from what is stored.
        fields = record.fields().items()
        item = cls({name: [*value] if isinstance(value, list) else value for name, value in fields})
        item._reply = record.reply
        return item


class _OwnFields(dict[str, Any]):
    """A page that a pipeline has made a dict of, which is how fields are added."""

    _reply: Reply | None = None


def item_of(record: Record) -> object:
    """Return a stored page as an item. One to which a pipeline added fields is a dict."""
    if record.amended is None or record.amended.keys() <= PageItem.fields.keys():
        return PageItem.of(record)
    return with_reply(record.amended, record.reply)


def with_reply(item: object, reply: Reply | None) -> object:
    """Give a page's body back to the copy or the dict that a pipeline made of its item."""
    if reply and type(item) is dict:
        item = _OwnFields(item)
    if isinstance(item, PageItem | _OwnFields):
        item._reply = reply
    return item


def reply_of(item: object) -> Reply | None:
    """Return what the server sent for an item's page, if bodies are kept."""
    return item._reply if isinstance(item, PageItem | _OwnFields) else None
