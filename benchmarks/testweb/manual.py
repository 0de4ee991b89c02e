"""A manual's own HTML as a closed site. A page's label is the path that its authors gave it."""

import html
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from benchmarks.testweb.page import REFERENCE, LabelledPage, digest


def manual_pages(root: Path, spec: Mapping[str, str]) -> Iterator[LabelledPage]:
    names = sorted(
        file.relative_to(root).as_posix() for file in root.rglob("*.html") if file.is_file()
    )
    # Paths are hashed unless the spec says otherwise, since they would give the label away.
    paths = {
        name: f"/{quote(name)}" if spec.get("urls") == "readable" else f"/{digest(name, 10)}.html"
        for name in names
        if not ("skip" in spec and re.search(spec["skip"], name))
    }
    paths[spec["home"]] = "/"
    for name, path in paths.items():
        source = (root / name).read_text("utf-8", "replace")
        rewrite = partial(_rewrite, posixpath.dirname(name), paths)
        yield LabelledPage(path, [name], REFERENCE.sub(rewrite, source))


def _rewrite(folder: str, paths: Mapping[str, str], reference: re.Match[str]) -> str:
    """Point a link at the served page, and drop every reference to anything else."""
    attribute, value = reference.groups()
    target, mark, fragment = html.unescape(value.strip("\"'")).partition("#")
    if not target:
        return reference[0]
    name = posixpath.normpath(posixpath.join(folder, unquote(target.partition("?")[0])))
    if attribute.lower() == "href" and name in paths:
        return f' href="{paths[name]}{mark}{html.escape(fragment)}"'
    return ""
