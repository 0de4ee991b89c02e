"""What markup shows to be a site's furniture: menus, sidebars and footers."""

import re
from enum import Enum


class Part(Enum):
    ORDINARY = 0
    MAIN = 1  # declared to be the page's content
    FURNITURE = 2  # declared not to be
    NAMED_FURNITURE = 3  # only its class or id says so, and layout wrappers have such names too
    MASTHEAD = 4  # a header: furniture unless it heads an article, and but for its h1


_BY_TAG = {
    "main": Part.MAIN,
    "article": Part.MAIN,
    "nav": Part.FURNITURE,
    "aside": Part.FURNITURE,
    "footer": Part.FURNITURE,
    "header": Part.MASTHEAD,
    "noscript": Part.NAMED_FURNITURE,  # mostly a plea to turn scripts on, at times the whole page
}
_BY_ROLE = {
    "main": Part.MAIN,
    "note": Part.ORDINARY,
    "doc-footnote": Part.ORDINARY,
    "banner": Part.MASTHEAD,
    **dict.fromkeys(
        ("navigation", "contentinfo", "complementary", "search", "menu", "menubar"), Part.FURNITURE
    ),
}
# A section's or a heading's id is usually its subject ("navigation", "menu"), so they are not here.
_NAMED_TAGS = frozenset({"div", "ul", "ol", "table", "tr", "td", "p", "form", "menu"})
_FURNITURE_NAME = re.compile(
    r"""(?: ^ | \s ) (?! (?:has|with|no|is|show|hide|food|restaurant)[-_] )
        (?: (?: [\w-]*[-_] | main | top | site | sub | side | left | right | page | global )?
            (?: nav | navbar | navigation | menu | menubar | footer | breadcrumbs? )
            (?: [-_]? (?: bar | list | links | header | footer | wrapper | container
                        | top | main ) )?
          | [\w-]* sidebar (?: [-_]? (?: left | right | wrapper | container | \d ) )?
          | cookie [-_]? (?: banner | notice | consent | bar ) | navbox | skip[-_]?links?
        ) (?= \s | $ )""",
    re.IGNORECASE | re.VERBOSE,
)
_HINT = re.compile("nav|menu|foot|bread|sidebar|cookie|skip", re.IGNORECASE)  # far quicker
_MAX_NAMES = 300


def part_of(tag: str, role: str, names: str) -> Part:
    """Judge an element by its tag, its ARIA role, and its class and id."""
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    if tag == "aside" and "footnote" in names:
        return Part.ORDINARY
    if tag in _BY_TAG:
        return _BY_TAG[tag]
    if tag in _NAMED_TAGS and _HINT.search(names) and _FURNITURE_NAME.search(names[:_MAX_NAMES]):
        return Part.NAMED_FURNITURE
    return Part.ORDINARY
