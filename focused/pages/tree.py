"""Parse HTML into a tree that has lost nothing, however malformed the page is."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import TreeBuilder

from lxml import etree
from parsel import Selector

# libxml2 drops whatever follows </html>, where browsers read on.
_END_OF_PAGE = re.compile(r"</(?:[hH][tT][mM][lL]|[bB][oO][dD][yY])\s*>")
_STYLING = ("span", "code", "em", "strong", "b", "i", "tt", "font", "var", "cite", "wbr")
_SHALLOW = 150
_NEVER_EMPTIED = frozenset({"a", "script", "style", "title", "textarea"})


def parse(html: str) -> Any:
    """Return the root, or None if the page is nested so deeply that libxml2 gave up on it."""
    # Without the type, parsel takes XHTML for XML and finds no links in it.
    root = Selector(text=_END_OF_PAGE.sub("", html), type="html").root
    parser = root.getroottree().parser
    if parser.error_log.filter_from_fatals():
        return None
    parser.set_element_class_lookup()  # lxml.html's own costs a Python call for each element
    # These are half of a page's elements and say nothing, and lxml drops them faster than a walk.
    etree.strip_tags(root, *_STYLING)
    return root


def parse_shallow(html: str) -> Any:
    """Return the root of a tree in which what is nested too deeply follows its parent instead."""
    builder: Any = _ShallowBuilder()
    parser = etree.HTMLParser(target=builder, huge_tree=True, encoding="utf-8")
    etree.fromstring(_END_OF_PAGE.sub("", html).encode(errors="replace"), parser)
    return builder.root


class _ShallowBuilder:
    """Fed straight from the parser, which then has no limit on depth."""

    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self.root = self._builder.start("div", {})
        self._is_kept_open: list[bool] = []
        self._depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._builder.start(tag, dict(attributes))
        is_kept_open = self._depth < _SHALLOW + 10 * (tag in _NEVER_EMPTIED)
        self._is_kept_open.append(is_kept_open)
        self._depth += is_kept_open
        if not is_kept_open:
            self._builder.end(tag)

    def end(self, tag: str) -> None:
        if self._is_kept_open.pop():
            self._depth -= 1
        else:
            self._builder.start(tag, {})  # so that a block still ends its line
        self._builder.end(tag)

    def data(self, text: str) -> None:
        self._builder.data(text)

    def close(self) -> None:
        self._builder.end("div")
