"""Which of a MediaWiki's URLs are its own machinery, and not its articles."""

import re
from urllib.parse import parse_qs, unquote, urlsplit

_TOOL_PARAMETERS = frozenset(
    ("action", "veaction", "oldid", "diff", "printable", "redlink", "mobileaction", "search")
)
_ARTICLE_PATH = re.compile(r"/(?:wiki|index\.php)/(.+)")
# Each language has its own names for the namespaces, so they are told by their form. In an
# article's title a space follows the colon, as in "Star_Wars:_Andor".
_NAMESPACE = re.compile(r"([^\W\d][^\d:/]+):[^_ ]")
_CATEGORY = re.compile(
    r"(?:[ck]at[eé]g|катег|κατηγ)[^_ ]*|luokka|분류|分[类類]|تصنيف|رده|קטגוריה|thể.loại"
)
# Namespaces that hold content, on Wikipedia and its sister projects.
_CONTENT = frozenset(("anexo", "appendix", "cookbook", "manual", "extension", "api", "author"))


def is_wiki_tool(url: str) -> bool:
    """Whether a URL is for editing, history, talk, a file, a user or the like.

    A category is none of these: it lists the articles on a subject.
    """
    parts = urlsplit(url)
    parameters = parse_qs(parts.query)
    if parameters.keys() & _TOOL_PARAMETERS and parameters.get("action") != ["view"]:
        return True
    in_path = _ARTICLE_PATH.search(parts.path)
    title = unquote(in_path[1]) if in_path else parameters.get("title", [""])[0]
    namespace = _NAMESPACE.match(title.casefold())
    return namespace is not None and not (
        _CATEGORY.fullmatch(namespace[1]) or namespace[1] in _CONTENT
    )
