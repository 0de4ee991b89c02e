"""Parse HTML into a tree that has lost nothing, however malformed the page is."""

import re
import time
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import TreeBuilder

from lxml import etree
from parsel import Selector

from focused.extract.document import Unreadable

MAX_SECONDS = 10

# libxml2 drops whatever follows </html>, where browsers read on.
_END_OF_PAGE = re.compile(r"</(?:[hH][tT][mM][lL]|[bB][oO][dD][yY])\s*>")
# Only tags that are plainly written, so that nothing else can be mistaken for one.
_STYLING_TAG = re.compile(
    r"""<(?<!<<) /? (?: span | code | em | strong | b | i | tt | font | var | cite | wbr )
        (?: [ ] [\w-]++ = (?: "[^"<>]*+" | '[^'<>]*+' | [\w-]++ ) )*+ >""",
    re.VERBOSE,
)
_END_OF_TITLE = re.compile("</title", re.IGNORECASE)
_ENDLESS_TAG = re.compile(
    r"""<([a-zA-Z][^\s/<>]*+
         (?: [\s/]*+ [^\s/<>=]++
             (?: \s*+=\s*+ (?: "[^"]*+" | '[^']*+' | [^\s<>]*+ ) )? ){1000}+)""",
    re.VERBOSE,
)
_LARGE = 200_000
_CHUNK = 16_384
_SHALLOW = 150
_NEVER_EMPTIED = frozenset({"a", "script", "style", "title", "textarea"})


def parse(html: str) -> Any:
    """Return the root, or None if the page is nested so deeply that libxml2 gave up on it."""
    # Without the type, parsel takes XHTML for XML and finds no links in it.
    root = Selector(text=_prepared(html), type="html").root
    parser = root.getroottree().parser
    if parser.error_log.filter_from_fatals():
        return None
    parser.set_element_class_lookup()  # lxml.html's own costs a Python call for each element
    return root


def parse_shallow(html: str) -> Any:
    """Return the root of a tree in which what is nested too deeply follows its parent instead."""
    builder: Any = _ShallowBuilder()
    parser = etree.HTMLParser(target=builder, huge_tree=True, encoding="utf-8")
    source, deadline = _prepared(html).encode(errors="replace"), time.thread_time() + MAX_SECONDS
    for start in range(0, len(source), _CHUNK):
        parser.feed(source[start : start + _CHUNK])
        # For each stray end tag, libxml2 searches all open elements.
        if time.thread_time() > deadline:
            raise Unreadable("nested too deeply to read in time")
    parser.close()
    return builder.root


def _prepared(html: str) -> str:
    html = _END_OF_PAGE.sub("", _without_styling(html))
    # libxml2 compares each of a tag's attributes with all before it. Such a tag is read as text.
    return _ENDLESS_TAG.sub(r" \1", html) if len(html) >= _LARGE else html


def _without_styling(html: str) -> str:
    """Drop what makes up half of a page's elements and says nothing. In a title it is text."""
    start = found.end() if (found := _END_OF_TITLE.search(html)) else 0
    return html[:start] + _STYLING_TAG.sub("", html[start:])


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
