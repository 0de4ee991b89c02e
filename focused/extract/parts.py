"""What a block's tag, role, class and id say of it. These are all the rules that go by name."""

import re
from enum import Enum, auto
from functools import lru_cache
from string import ascii_lowercase

from turbohtml import Element

from focused.extract.outline import HEADINGS, Block, Outline


class Part(Enum):
    MAIN = auto()
    """Declared to be the page's content."""
    ARTICLE = auto()
    HEADER = auto()
    """The site's header, unless it stands in an article."""
    BOILERPLATE = auto()
    """Declared not to be content."""
    SUSPECT = auto()
    """Named like boilerplate. It may still be a layout's wrapper around the content."""
    COMMENTS = auto()
    PAYWALL = auto()
    """An offer to subscribe, or the text that subscribers get."""


Parts = dict[Block, Part]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BY_TAG = {
    "main": Part.MAIN,
    "article": Part.ARTICLE,
    "header": Part.HEADER,
    **dict.fromkeys(("nav", "aside", "footer", "dialog"), Part.BOILERPLATE),
    "noscript": Part.SUSPECT,  # usually "turn on JavaScript", but at times the whole page
}
_TELLING_TAGS = {*_BY_TAG, "form", "button"}
_BY_ROLE = {
    "main": Part.MAIN,
    "banner": Part.HEADER,
    "comment": Part.COMMENTS,
    **dict.fromkeys(("note", "doc-footnote", "doc-endnote", "doc-endnotes"), None),
    **dict.fromkeys(
        word_set("navigation contentinfo complementary search menu menubar dialog alertdialog"),
        Part.BOILERPLATE,
    ),
}

# Words within a class or an id, as `share` is in `post-shareBar`.
_BOILERPLATE = word_set(
    """consent gdpr onetrust cookiebot cybot didomi usercentrics borlabs cmplz cky cookiebar
    cookiebanner cookieconsent cookienotice related relatedposts yarpp outbrain taboola"""
)
_NOTICE = word_set(
    "banner bar notice notification law policy popup box message dialog overlay info"
)
_COMMENTS = word_set(
    """comment comments commentlist disqus kommentar kommentare commentaire commentaires
    comentario comentarios commenti commento reacties komentarze kommentarer"""
)
_SUSPECT = word_set(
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
_PAYWALL = word_set("paywall regwall payblock metered bezahlschranke")
_FOOTNOTES = word_set("footnote footnotes endnote endnotes")
# Class names that count only whole, since their words are too common.
_SUSPECT_NAMES = word_set("signature message-signature visually-hidden sr-only widgets widget-area")
_HEADER_NAMES = word_set("header masthead site-header")
_KNOWN = _BOILERPLATE | _COMMENTS | _SUSPECT | _SUSPECT_NAMES | _HEADER_NAMES
_KNOWN |= _PAYWALL | _FOOTNOTES | {"cookie", "cookies", "cc-window"}
# After one of these, a name tells a state or a subject: `has-sidebar`, `tag-cookies`.
_QUALIFIER = re.compile(
    r"(?:^|[-_])(?:has|with|without|no|is|show|hide|enable|food|restaurant|drinks?|lunch|dinner)"
    r"[-_A-Z]|^(?:tag|category|topic|type|format|language|lang|highlight)-"
)
_HASH = re.compile(r"[a-f]*\d[\da-f]{5,}")  # which may spell `ad` by chance
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SEPARATORS = bytes(byte if chr(byte) in ascii_lowercase else ord(" ") for byte in range(256))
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
        if tag not in _TELLING_TAGS and element not in identified and not element.attr("class"):
            continue
        role, name = _role_and_id(element, tag) if element in identified else (None, None)
        if element in outline.menus:
            parts[block] = Part.BOILERPLATE
        elif part := _part_by_names(tag, role, element.attr("class"), name):
            if part is not Part.SUSPECT or not _is_cleared(block):
                parts[block] = part
        elif tag in ("form", "button") and _is_control(element, tag):
            parts[block] = Part.SUSPECT
    return parts


def names_a_layout(block: Block) -> bool:
    """Whether a block is named for a sidebar, but not as one is: `content-sidebar-wrap`."""
    names = f"{block.element.attr('id') or ''} {block.element.attr('class') or ''}".lower()
    if "sidebar" not in names or "sidebar" in names.split():
        return False
    return _words_of(names) & _SUSPECT <= {"sidebar"} and "widget" not in names


def _role_and_id(element: Element, tag: str) -> tuple[str | None, str | None]:
    """Return the role and the id. A chapter's id, such as `comments`, is only a link target."""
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
    both = (f"{name} {classes or ''}" if name else classes or "")[:_MAX_NAMES]
    if not _is_telling(both):
        return _BY_TAG.get(tag)
    names, words = set(both.split()), _words_of(both)
    if tag in ("html", "main", "body", "pre") or (tag == "aside" and words & _FOOTNOTES):
        return Part.MAIN if tag == "main" else None
    if words & _BOILERPLATE or _BY_TAG.get(tag) is Part.BOILERPLATE or "cc-window" in names:
        return Part.BOILERPLATE
    if words & {"cookie", "cookies"} and (words & _NOTICE or len(words) == 1):
        return Part.BOILERPLATE
    if words & _PAYWALL and tag not in _BY_TAG and not words & _SUSPECT:
        return Part.PAYWALL
    if words & _COMMENTS and not words & {"form", "respond", "count"}:
        return Part.COMMENTS
    if tag not in _BY_TAG and (words & (_SUSPECT | _COMMENTS) or names & _SUSPECT_NAMES):
        return Part.SUSPECT
    return Part.HEADER if tag == "div" and names & _HEADER_NAMES else _BY_TAG.get(tag)


def _words_of(names: str) -> frozenset[str]:
    """Return the words in some class names that say what an element is."""
    return frozenset().union(*map(_words_of_name, names[:_MAX_NAMES].split()))


@lru_cache(maxsize=16_384)
def _words_of_name(name: str) -> tuple[str, ...]:
    if ":" in name or "[" in name or "embed" in name:  # a utility class, or another site's post
        return ()
    if qualifier := _QUALIFIER.search(name):
        name = name[: qualifier.start()]
    return tuple(map(str.lower, _WORD.findall(_HASH.sub("", name))))


def words_among(block: Block, known: frozenset[str]) -> frozenset[str]:
    """Return those of some words that a block's id and classes name it by."""
    names = f"{block.element.attr('id') or ''} {block.element.attr('class') or ''}"[:_MAX_NAMES]
    return _words_of(names) & known if _is_telling(names, known) else frozenset()


@lru_cache(maxsize=16_384)
def _is_telling(names: str, known: frozenset[str] = _KNOWN) -> bool:
    """Whether any of these names has a known word. Most have none, which this finds out quickly."""
    spaced = names if names.islower() else " ".join(_WORD.findall(names)).lower()
    words = spaced.encode().translate(_SEPARATORS).decode().split()
    return not (known.isdisjoint(words) and known.isdisjoint(names.split()))


def _is_cleared(suspect: Block) -> bool:
    """Whether a suspect is harmless: a picture in `<noscript>`, or a restaurant's menu."""
    lines = suspect.last - suspect.first
    if suspect.tag == "noscript":
        return not lines
    return lines > 1 and suspect.element.matches(":is(.menu, #menu):not(:has(a))")


def _is_control(element: Element, tag: str) -> bool:
    """Whether a form has fields to type in, or a button is more than a folded answer's title."""
    if tag == "form":
        return element.select_one(_FIELDS) is not None
    return not element.attr("aria-controls") and not element.text.strip().endswith("?")
