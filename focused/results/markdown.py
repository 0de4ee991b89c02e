"""A page's own content as Markdown."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import turbohtml
from lxml import etree, html
from turbohtml import Markdown
from w3lib.encoding import html_to_unicode

from focused.extract.boilerplate import Part, part_of
from focused.net.urls import resolve
from focused.store import Reply

LARGEST_BODY = 5_000_000
"""A larger page would hold up a crawl, so it is written from its stored text."""

# Markdown reads no emphasis into snake_case, and a reader wants such names as they are.
_STYLE = Markdown(
    escaping=Markdown.Escaping(underscores=False), tables=Markdown.Tables(cell_blocks="text")
)
_UNSHOWN = (
    *("title", "script", "style", "template", "svg", "select", "textarea", "iframe"),
    *("noframes", "video", "audio"),
)
_TABLE_PARTS = ("table", "thead", "tbody", "tfoot", "tr", "td", "th")
_PERMALINKS = ("", "¶", "#", "§")
_END_OF_PAGE = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
_LANGUAGE = re.compile(r"\b(?:language|highlight-source|highlight)-([\w+#]+)")
_MARKUP = re.compile(r"^[#>]|^[-=~`]{3}|<(?=[a-zA-Z/!])|\](?=\()")


def markdown_of(page: Mapping[str, Any], reply: Reply | None) -> str:
    """Convert the page's HTML if it is kept, and else set out the page's text."""
    content = ""
    if reply and "html" in page.get("content_type", "") and len(reply.body) <= LARGEST_BODY:
        with suppress(RecursionError, etree.LxmlError):
            content = _from_html(reply, page.get("url", ""))
    content = content or _from_text(page)
    if page.get("title") and not page.get("h1"):
        content = f"# {_escaped(page['title'])}\n\n{content}"
    return content.strip()


def _from_text(page: Mapping[str, Any]) -> str:
    marks = dict.fromkeys(page.get("h2", ()), "## ") | dict.fromkeys(page.get("h1", ()), "# ")
    lines = (line.removesuffix("¶").strip() for line in page.get("text", "").splitlines())
    return "\n\n".join(marks.pop(line, "") + _escaped(line) for line in lines if line)


def _escaped(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", line)


def _from_html(reply: Reply, url: str) -> str:
    declared = next((value for name, value in reply.headers if name.lower() == "content-type"), "")
    source = _END_OF_PAGE.sub("", html_to_unicode(declared, reply.body)[1])
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True)
    root: Any = html.document_fromstring(source.encode(errors="replace"), parser)
    if parser.error_log.filter_from_fatals():
        return ""  # it is nested so deeply that the tree lacks some of it
    base = resolve(root.xpath("string(//base/@href)"), url) or url
    etree.strip_elements(root, *_UNSHOWN, with_tail=False)
    _drop_furniture(root, _prose_length(root))
    _mend_links(root, base)
    _mend_tables(root)
    _name_code_languages(root)
    return turbohtml.parse(html.tostring(root, encoding="unicode")).to_markdown(_STYLE).strip()


def _drop_furniture(parent: Any, all_prose: int, is_in_main: bool = False) -> None:
    for element in list(parent.iterchildren("*")):
        if element.tag == "pre":
            continue  # highlighted code has many elements, and no menus
        names = f"{element.get('class', '')} {element.get('id', '')}"
        part = part_of(element.tag, element.get("role", ""), names)
        heads_article = part is Part.MASTHEAD and is_in_main
        if part in (Part.ORDINARY, Part.MAIN) or heads_article or _wraps(element, part, all_prose):
            _drop_furniture(element, all_prose, is_in_main or part is Part.MAIN)
            continue
        if part is Part.MASTHEAD and (heading := element.find(".//h1")) is not None:
            heading.tail = None
            element.addprevious(heading)
        element.drop_tree()


def _wraps(element: Any, part: Part, all_prose: int) -> bool:
    """Whether what looks like furniture is only a wrapper of the content, or was never closed."""
    if element.xpath(".//main | .//*[@role='main']"):
        return True
    if part is Part.FURNITURE or (prose := _prose_length(element)) * 2 <= all_prose:
        return False
    return prose > 2000 or bool(element.xpath(".//h1 | .//article"))


def _prose_length(element: Any) -> int:
    return len(element.text_content()) - sum(len(a.text_content()) for a in element.iter("a"))


def _mend_links(root: Any, base: str) -> None:
    """Make addresses absolute, and keep only the text of those that lead nowhere useful."""
    for element in list(root.iter("a", "img")):
        attribute = "href" if element.tag == "a" else "src"
        address = element.attrib.pop(attribute, "").strip()
        element.attrib.pop("title", None)
        is_local = not address or address.startswith("#")
        if not is_local and (url := resolve(address, base)):
            element.set(attribute, url)
        elif element.text_content().strip() in _PERMALINKS and not len(element):
            element.drop_tree()


def _mend_tables(root: Any) -> None:
    """A Markdown cell is one line, so a table that only lays out a page becomes plain blocks."""
    for table in root.xpath("//table[.//table or .//h1 or .//h2 or .//h3 or .//pre]"):
        for part in table.xpath(". | ./* | ./*/tr | ./tr/* | ./*/tr/*"):
            part.tag = "div" if part.tag in _TABLE_PARTS else part.tag


def _name_code_languages(root: Any) -> None:
    """Sphinx and GitHub name a block's language on a wrapper, where the converter does not look."""
    for pre in root.iter("pre"):
        named = _LANGUAGE.search(" ".join(pre.xpath("../@class | ../../@class")))
        if (
            named
            and named[1] not in ("default", "none")
            and "language-" not in pre.get("class", "")
        ):
            pre.set("class", f"language-{named[1]}")
