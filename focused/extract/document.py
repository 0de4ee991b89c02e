"""What the crawler keeps of a page, whatever its format was."""

from dataclasses import dataclass, field


class Unreadable(Exception):
    """The bytes are no page. The message is a short reason, under which such pages are counted."""


@dataclass(slots=True)
class Link:
    """A link of a page. Several links to one URL are merged into one."""

    url: str
    anchor: str = ""
    context: str = ""
    """The text on either side of the link, without its anchor."""
    in_content: bool = True
    """False for a link that stands only in menus, sidebars or footers."""
    place: str = ""
    """The elements around the link, outermost first: `div.toc ul li`."""
    group: int = 0
    """Links of one list, table or paragraph share this number."""
    nofollow: bool = False
    heading: str = ""
    """The nearest heading above a link of the page's content."""


@dataclass(slots=True)
class Document:
    """A page's own content and its outward links."""

    url: str = ""
    title: str = ""
    h1: list[str] = field(default_factory=list)
    h2: list[str] = field(default_factory=list)
    text: str = ""
    """One line for each block (paragraph, heading, cell). It holds the headings, not the title."""
    links: list[Link] = field(default_factory=list)
    content_type: str = "text/html"
    language: str = ""
    """The language that the page declares, as it declares it."""
    canonical: str = ""
    robots: frozenset[str] = frozenset()
    """The directives of the page's robots meta tags: `noindex`, `nofollow`."""
    refresh: str = ""
    """Where a meta refresh sends a browser at once."""
    title_is_given: bool = True
    """False if the title is only the text's first line, so that it earns no extra weight."""
    bad_links: int = 0
    looks_scripted: bool = False
    """True if the page is nearly empty and has scripts that could fill it."""
