"""The item that the crawl exports for each page."""

from collections.abc import ItemsView, Iterator, Mapping
from types import MappingProxyType
from typing import Any, Self

from scrapy import Field, Item

from focused.results.optional_fields import OptionalFields
from focused.store import Record
from focused.store.record import FIELDS


class _OpenFields(dict[str, Field]):
    """Lists the declared fields, and allows any other."""

    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Field:
        return Field()


class PageItem(Item):
    """A scored page. docs/output.md describes the fields, and a pipeline may add its own."""

    fields = _OpenFields({name: Field() for name in FIELDS})

    _optional: Mapping[str, Any] = MappingProxyType({})

    @classmethod
    def of(cls, record: Record) -> Self:
        # Lists are copied, so that a pipeline's changes can be told from what is stored.
        item, fields = cls(), record.fields()
        item._values = fields | {name: [*it] for name, it in fields.items() if isinstance(it, list)}
        return item

    def items(self) -> ItemsView[str, Any]:
        """Scrapy's would look up the fields one by one."""
        return self._values.items()

    def __getitem__(self, name: str) -> Any:
        """Return a field. An optional one is not listed, so only a feed that names it gets it."""
        if name in self._optional and name not in self.keys():
            return self._optional[name]
        return super().__getitem__(name)


def with_optional(item: object, record: Record, optional: OptionalFields) -> object:
    """Return a page's item, or the dict that a pipeline made of it, with its optional fields."""
    if optional.names and type(item) is dict:
        item = PageItem(item)
    if isinstance(item, PageItem) and optional.names:
        item._optional = optional.of(record, item)
    return item


def stored_items(record: Record, optional: OptionalFields) -> Iterator[object]:
    """Yield a stored page for the feeds, once for each item that a user's spider made of it."""
    for row in optional.rows(record):
        yield with_optional(PageItem(row), record, optional)
