"""A Markdown file as a document: its headings count as headings, its link targets not as words."""

import re

from focused.extract import Document
from focused.extract.plain import tidy

_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6}) (.*)")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*(?: [^()]*)?\)")
_EMPHASIS = re.compile(r"[*`]+|^[>+-] ")


def read_markdown(source: str) -> Document:
    """Return the text of a Markdown source, with the title that its front matter gives."""
    document = Document(content_type="text/markdown")
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        if title := _TITLE.search(front[1]):
            document.title = tidy(title[1]).strip("\"'")
    lines: list[str] = []
    in_code = False
    for line in map(tidy, source.split("\n")):
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        elif in_code:
            lines.append(line)
        elif line and set(line) in ({"="}, {"-"}):
            if lines and lines[-1]:
                (document.h1 if line[0] == "=" else document.h2).append(lines[-1])
        else:
            line = _EMPHASIS.sub("", _LINK.sub(r"\1", line))
            if heading := _HEADING.fullmatch(line):
                line = re.sub(r" #+$", "", heading[2])
                {"#": document.h1, "##": document.h2}.get(heading[1], []).append(line)
            lines.append(line)
    document.text = "\n".join(filter(None, lines))
    document.headline = next(iter(document.h1), document.title)
    return document
