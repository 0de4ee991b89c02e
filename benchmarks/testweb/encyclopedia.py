"""The 2007 Wikipedia Selection for Schools as a wiki, with its editors' subjects as labels.

The data file has a line of JSON for each article: `name`, `subjects`, `blocks` of text, and `links`
as line numbers. It does not say where a link stood, so each goes on its title's first mention.
"""

import html
import json
import lzma
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from benchmarks.testweb.page import LabelledPage

_QUALIFIER = re.compile(r" \(.*\)$|, .*")
_CREDIT = "From the English Wikipedia, under the GNU Free Documentation License."


def encyclopedia_pages(file: Path) -> Iterator[LabelledPage]:
    articles = [json.loads(line) for line in lzma.decompress(file.read_bytes()).splitlines()]
    titles = [article["name"].replace("_", " ") for article in articles]
    for title, article in zip(titles, articles, strict=True):
        body = _body(article["blocks"], [titles[number] for number in article["links"]])
        name = html.escape(title)
        head = f"<!DOCTYPE html>\n<html lang='en'><head><title>{name}</title></head>\n"
        page = f"{head}<body><h1>{name}</h1>\n{body}\n<footer>{_CREDIT}</footer></body></html>\n"
        yield LabelledPage(_path(title), article["subjects"], page)


def _body(blocks: list[str], targets: list[str]) -> str:
    # Text and finished links alternate, so that no link is set inside another.
    pieces, unmentioned = [html.escape("\n".join(blocks), quote=False)], []
    for title in sorted(targets, key=len, reverse=True):
        words = re.escape(html.escape(_QUALIFIER.sub("", title), quote=False))
        mention = re.compile(rf"\b({words}s?)\b", re.IGNORECASE)
        for place in range(0, len(pieces), 2):
            if len(parts := mention.split(pieces[place], 1)) == 3:
                pieces[place : place + 1] = parts[0], _link(title, parts[1]), parts[2]
                break
        else:
            unmentioned.append(f"<li>{_link(title, html.escape(title))}</li>")
    lines = "".join(pieces).split("\n")
    body = [f"<h2>{each[2:]}</h2>" if each.startswith("= ") else f"<p>{each}</p>" for each in lines]
    if unmentioned:
        body.append(f"<h2>See also</h2><ul>{''.join(sorted(unmentioned))}</ul>")
    return "\n".join(body)


def _link(title: str, words: str) -> str:
    return f'<a href="{_path(title)}">{words}</a>'


def _path(title: str) -> str:
    """Return a path that no client encodes anew, so that the server's log matches the labels."""
    plain = re.sub(r"[^\w.,()\-\x80-\U0010ffff]", "_", title)
    return "/wiki/" + quote(plain, safe=",()")
