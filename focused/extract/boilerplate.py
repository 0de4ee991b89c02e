"""What an element's tag, role and names say of it: menus, notices, share bars, comments."""

import re
from enum import Enum, auto
from functools import lru_cache

from turbohtml import Element


class Part(Enum):
    MAIN = auto()
    """Declared to be the page's content."""
    ARTICLE = auto()
    HEADER = auto()
    """The site's, unless it heads an article."""
    BOILERPLATE = auto()
    """Declared not to be content."""
    SUSPECT = auto()
    """Named like boilerplate, which the wrappers of a layout often are too."""
    COMMENTS = auto()


_BY_TAG = {
    "main": Part.MAIN,
    "article": Part.ARTICLE,
    "header": Part.HEADER,
    **dict.fromkeys(("nav", "aside", "footer", "dialog"), Part.BOILERPLATE),
    "noscript": Part.SUSPECT,  # mostly a plea to turn scripts on, at times the whole page
}
_BY_ROLE = {
    "main": Part.MAIN,
    "banner": Part.HEADER,
    "comment": Part.COMMENTS,
    **dict.fromkeys(("note", "doc-footnote"), None),
    **dict.fromkeys(
        [
            "navigation",
            "contentinfo",
            "complementary",
            "search",
            "menu",
            "menubar",
            "dialog",
            "alertdialog",
        ],
        Part.BOILERPLATE,
    ),
}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONSENT = _words("consent gdpr onetrust cookiebot cybot didomi usercentrics borlabs cmplz cky")
_COMMENTS = _words(
    """comment comments commentlist disqus kommentar kommentare commentaire commentaires
    comentario comentarios commenti commento reacties komentarze kommentarer"""
)
_SUSPECT = _words(
    """nav navi navbar navigation navbox navheader navfooter subnav topnav sidenav mainnav leftnav
    menu menubar submenu mainmenu megamenu breadcrumb breadcrumbs topbar toolbar offcanvas skip
    footer sidebar sphinxsidebar seitenleiste pagination pager paging pagenavi
    cookie cookies modal popup popover tooltip newsletter subscribe subscription signup optin login
    share shares sharing sharedaddy shariff addthis addtoany social socials sociable likes feedback
    related relatedposts yarpp recommended recommendations recirc trending popular upsells outbrain
    taboola ad ads advert adverts advertisement advertising werbung anzeige sponsored promo cta
    byline author authors autor bio meta metadata postmeta postmetadata postinfo dateline timestamp
    tags tagcloud taglist categories catlinks copyright credit credits disclaimer disclosure
    respond commentform nocontent noprint printfooter"""
)
# After one of these, a name tells a state or a subject: `has-sidebar`, `tag-cookies`.
_QUALIFIER = re.compile(
    r"(?:^|[-_])(?:has|with|without|no|is|show|hide|enable|food|restaurant|drinks?|lunch|dinner)"
    r"[-_].*|^(?:tag|category|topic|type|format|language|lang|highlight)-.*|.*[:\[].*",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_NAMES = 300
_FIELDS = "input:is(:not([type]), [type=text], [type=email], [type=password], [type=search])"


def part_of(element: Element, tag: str) -> Part | None:
    """Return the part that markup gives to a block, if any."""
    attr = element.attr
    classes, name = attr("class"), attr("id")
    if name and _names_a_subject(element, tag, name):
        name = None
    part = _part_by_names(tag, attr("role"), classes, name)
    if part is None and tag == "form" and element.select_one(f"textarea, {_FIELDS}"):
        return Part.SUSPECT
    if part is None and tag == "button" and not element.attr("aria-controls"):
        return None if element.text.strip().endswith("?") else Part.SUSPECT
    return part


def _names_a_subject(element: Element, tag: str, name: str) -> bool:
    """Whether an id is there to be linked to, as that of a manual's section on "Comments" is."""
    if tag in ("dt", "dd", "li", "pre") or (tag[0] == "h" and len(tag) == 2):
        return True
    if _part_by_names("div", None, None, name) is None:
        return False
    classes = element.attr("class") or ""
    if len(_WORD.findall(name)) > 3 or name.isupper() or classes.startswith(("sect", "refsect")):
        return True
    if tag != "section":
        return False
    return element.matches("section section[id]:not([class]), :has(> h1), .detail")


@lru_cache(maxsize=16_384)
def _part_by_names(
    tag: str, role: str | None, classes: str | None, name: str | None
) -> Part | None:
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    names = f"{name or ''} {classes or ''}"[:_MAX_NAMES].split()
    words = {word.lower() for each in names for word in _WORD.findall(_QUALIFIER.sub("", each))}
    if tag in ("main", "body", "pre") or (tag == "aside" and "footnote" in words):
        return Part.MAIN if tag == "main" else None
    if words & _CONSENT or _BY_TAG.get(tag) is Part.BOILERPLATE:
        return Part.BOILERPLATE
    if words & _COMMENTS and not words & {"form", "respond", "count"}:
        return Part.COMMENTS
    if tag not in _BY_TAG and words & (_SUSPECT | _COMMENTS):
        return Part.SUSPECT
    if tag == "div" and "signature" in names:  # of a forum's member; a function's has a longer name
        return Part.SUSPECT
    if tag == "div" and {"header", "masthead", "site-header"} & set(names):
        return Part.HEADER
    return _BY_TAG.get(tag)
