"""Prepare example pages, and recognise them when they are read again."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from focused.extract import Document

_TITLE_SEPARATOR = re.compile(r"\s+(?:[|\-–—·•»«~/]|::)\s+")
_SHORTEST_TEMPLATE_LINE = 3  # words: a heading such as "Ingredients" belongs to the topic
_SHARED_WORDS = 0.8


def without_template(documents: Sequence[Document]) -> list[Document]:
    """Return web pages without their site's name, and without the lines that their site repeats."""
    pages = [each for each in documents if each.content_type == "text/html"]
    names = Counter(name for each in pages for name in _outer_parts(each.title))
    lines = Counter(line for each in pages for line in set(each.text.splitlines()))

    def strip(page: Document) -> Document:
        parts = _TITLE_SEPARATOR.split(page.title)
        if page.headline and len(parts) > 1 and page.headline in page.title:
            title = page.headline
        else:
            title = " - ".join(part for part in parts if names[part] < 2) or page.title
        site_names = set(parts) - set(_TITLE_SEPARATOR.split(title))
        kept = [
            line
            for line in page.text.splitlines()
            if line not in site_names
            and (lines[line] < 2 or len(line.split()) < _SHORTEST_TEMPLATE_LINE)
        ]
        if 5 * sum(map(len, kept)) < len(page.text):
            return replace(page, title=title)  # a copy of another example, which is no template
        h1, h2 = ([line for line in level if line in kept] for level in (page.h1, page.h2))
        return replace(page, title=title, h1=h1, h2=h2, text="\n".join(kept))

    return [strip(each) if each.content_type == "text/html" else each for each in documents]


def are_same_pages(first: Sequence[Document], second: Sequence[Document]) -> bool:
    """Whether two lists hold the same pages, even if one has more of the text around them."""
    ones, others = ([_words(each) for each in documents] for documents in (first, second))
    return (
        len(ones) == len(others)
        and all(any(_overlap(one, other) for other in others) for one in ones)
        and all(any(_overlap(one, other) for one in ones) for other in others)
    )


def _outer_parts(title: str) -> set[str]:
    parts = _TITLE_SEPARATOR.split(title)
    return {parts[0], parts[-1]} if len(parts) > 1 else set()


def _words(document: Document) -> set[str]:
    return set(re.findall(r"\w+", document.text or document.title))


def _overlap(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= _SHARED_WORDS * min(len(one), len(other))
