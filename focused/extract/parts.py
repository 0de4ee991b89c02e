"""What a block's tag, role, class and id say of it. These are all the rules that go by name."""

import re
from enum import Enum, auto
from functools import lru_cache

from turbohtml import Element

from focused.extract.outline import HEADINGS, Block, Outline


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


Parts = dict[Block, Part]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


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
        _words("navigation contentinfo complementary search menu menubar dialog alertdialog"),
        Part.BOILERPLATE,
    ),
}

# Words within a class or an id, as `share` is in `post-shareBar`.
_BOILERPLATE = _words(
    """consent gdpr onetrust cookiebot cybot didomi usercentrics borlabs cmplz cky cookiebar
    cookiebanner cookieconsent cookienotice related relatedposts yarpp outbrain taboola"""
)
_NOTICE = _words("banner bar notice notification law policy popup box message dialog overlay info")
_COMMENTS = _words(
    """comment comments commentlist disqus kommentar kommentare commentaire commentaires
    comentario comentarios commenti commento reacties komentarze kommentarer"""
)
_SUSPECT = _words(
    """nav navi navbar navigation navbox navheader navfooter subnav topnav sidenav mainnav leftnav
    menu menubar submenu mainmenu megamenu breadcrumb breadcrumbs topbar toolbar offcanvas
    footer sidebar sphinxsidebar seitenleiste pagination pager paging pagenavi
    modal popup popover tooltip newsletter subscribe subscription signup optin login
    share shares sharing sharedaddy shariff addthis addtoany social socials sociable likes feedback
    recommended recommendations recirc trending popular upsells
    ad ads advert adverts advertisement advertising werbung anzeige sponsored promo cta
    byline author authors autor bio meta metadata postmeta postmetadata postinfo dateline timestamp
    tags tagcloud taglist categories catlinks copyright credit credits disclaimer
    respond commentform nocontent noprint printfooter"""
)
# Whole names, whose words say too little.
_SUSPECT_NAMES = _words("signature message-signature visually-hidden sr-only widgets widget-area")
_HEADER_NAMES = _words("header masthead site-header")
_KNOWN = _BOILERPLATE | _COMMENTS | _SUSPECT | _SUSPECT_NAMES | _HEADER_NAMES
_KNOWN |= {"cookie", "cookies", "cc-window"}
# After one of these, a name tells a state or a subject: `has-sidebar`, `tag-cookies`.
_QUALIFIER = re.compile(
    r"(?:^|[-_])(?:has|with|without|no|is|show|hide|enable|food|restaurant|drinks?|lunch|dinner)"
    r"[-_A-Z].*|^(?:tag|category|topic|type|format|language|lang|highlight)-.*|.*(?:[:\[]|embed).*"
    r"|[a-f]*\d[\da-f]{5,}"  # and a hash spells `ad` by chance
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_NAMES = 300
_FIELDS = "textarea, input:not([type]), [type=text], [type=email], [type=password], [type=search]"
_CHAPTERS = """.section, .sect1, .sect2, .refsect1, section.detail, section section:not([class]),
    section:has(> h1), main > section:not([class], [id*=comment], [id*=related]):has(> p)"""


def parts_of(outline: Outline) -> Parts:
    """Return the blocks to which the markup gives a part, in page order."""
    parts = {}
    identified = set(outline.tree.select("[id], [role], [aria-modal], [itemprop=comment]"))
    for block in outline.blocks:
        element, tag = block.element, block.tag
        role, name = _role_and_id(element, tag) if element in identified else (None, None)
        if element in outline.menus:
            parts[block] = Part.BOILERPLATE
        elif part := _part_by_names(tag, role, element.attr("class"), name):
            if part is not Part.SUSPECT or not _is_cleared(block):
                parts[block] = part
        elif tag in ("form", "button") and _is_control(element, tag):
            parts[block] = Part.SUSPECT
    return parts


def _role_and_id(element: Element, tag: str) -> tuple[str | None, str | None]:
    """An id that is there to be linked to, as of a manual's section on "Comments", is left out."""
    attr = element.attr
    role = "dialog" if attr("aria-modal") == "true" else attr("role") or attr("itemprop")
    name = attr("id")
    if not name or tag in HEADINGS or tag in ("dt", "dd", "li") or name.isupper():
        return role, None
    is_telling = _is_telling(name) and len(_WORD.findall(name)) <= 4
    return role, name if is_telling and not element.matches(_CHAPTERS) else None


@lru_cache(maxsize=16_384)
def _part_by_names(
    tag: str, role: str | None, classes: str | None, name: str | None
) -> Part | None:
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    names = set(f"{name or ''} {classes or ''}"[:_MAX_NAMES].split())
    if tag not in _BY_TAG and not any(map(_is_telling, names)):
        return None
    words = {word.lower() for each in names for word in _WORD.findall(_QUALIFIER.sub("", each))}
    if tag in ("html", "main", "body", "pre") or (tag == "aside" and "footnote" in words):
        return Part.MAIN if tag == "main" else None
    if words & _BOILERPLATE or _BY_TAG.get(tag) is Part.BOILERPLATE or "cc-window" in names:
        return Part.BOILERPLATE
    if words & {"cookie", "cookies"} and (words & _NOTICE or len(words) == 1):
        return Part.BOILERPLATE
    if words & _COMMENTS and not words & {"form", "respond", "count"}:
        return Part.COMMENTS
    if tag not in _BY_TAG and (words & (_SUSPECT | _COMMENTS) or names & _SUSPECT_NAMES):
        return Part.SUSPECT
    return Part.HEADER if tag == "div" and names & _HEADER_NAMES else _BY_TAG.get(tag)


@lru_cache(maxsize=16_384)
def _is_telling(name: str) -> bool:
    """Whether any rule knows a name. Most are not known, and this is the quick way to find out."""
    return name in _KNOWN or not _KNOWN.isdisjoint(map(str.lower, _WORD.findall(name)))


def _is_cleared(suspect: Block) -> bool:
    """Whether a suspect is a script's stand-in for a picture, or a restaurant's menu."""
    lines = suspect.last - suspect.first
    if suspect.tag == "noscript":
        return not lines
    return lines > 1 and suspect.element.matches(":is(.menu, #menu):not(:has(a))")


def _is_control(element: Element, tag: str) -> bool:
    """Tell a form to fill in from a shop's, and a button from the heading of a folded answer."""
    if tag == "form":
        return element.select_one(_FIELDS) is not None
    return not element.attr("aria-controls") and not element.text.strip().endswith("?")
