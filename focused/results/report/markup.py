"""Build HTML so that escaping is what happens unless something says otherwise."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias
from urllib.parse import unquote

from focused.messages import printable

_VOID = ("input", "meta")


class Html(str):
    """Markup. Any other string is text."""


Content: TypeAlias = "str | Iterable[Content] | None"


def tag(name: str, /, *content: Content, **attributes: object) -> Html:
    """`tag("p.note", data_n=1)` is `<p class="note" data-n="1"></p>`."""
    name, *classes = name.split(".")
    attributes = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{written}>" + ("" if name in _VOID else f"{_markup(content)}</{name}>"))


def link(url: str, text: str = "") -> Html:
    """Only a web address becomes a link."""
    text = text or short_url(url)
    if not url.startswith(("http://", "https://")):
        return tag("span", text)
    return tag("a", text, href=url, rel="noopener noreferrer", target="_blank")


def short_url(url: str) -> str:
    return printable(unquote(url.removeprefix("https://").removeprefix("http://")))


def _markup(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(content)
    return "".join(map(_markup, content or ()))
