"""A static copy of a blog or a news site, from a git clone, with its authors' categories as labels.

Pages keep their own HTML and URLs. Only posts have labels.
"""

import html
import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from benchmarks.testweb.page import REFERENCE, LabelledPage

_PAGE_FILE = re.compile(r"(?!wp-|.*\b(feed|amp|embed)/)([\w./-]+/)?index\.html", re.ASCII)
_REDIRECT = re.compile(r"""http-equiv=["']?refresh""", re.IGNORECASE)
_CANONICAL_HOST = re.compile(r"""rel=["']?canonical["']? href=["']?https?://([^/"' ]+)""")
_BASE = re.compile(r"""<base\s[^>]*?href=["']([^"']*)[^>]*>""", re.IGNORECASE)
_LINK = re.compile(r' href="(/[^"#]*)')
_CATEGORY = re.compile(r"/categor(?:y|ies)/(?:[^/]+/)*?([^/]+)/(?:(?:page/)?\d+/)?$")
_ARCHIVE = re.compile(r"/(categor(y|ies)|tags?|author|page)/|^[\d/]+$")


def blog_pages(clone: Path, spec: Mapping[str, str], is_open: bool) -> Iterator[LabelledPage]:
    sources = _read_pages(clone, spec.get("root", ""))
    hosts = {host for source in sources.values() for host in _CANONICAL_HOST.findall(source)}
    hosts.update(spec.get("hosts", "").split())
    pages = {path: _relinked(path, sources, hosts, is_open) for path in sources}
    labels = {path: _classes_of_post(page) for path, page in pages.items()}
    if not any(labels.values()):
        labels = _categories_listing(pages)
    return (LabelledPage(path, labels.get(path, []), page) for path, page in pages.items())


def _read_pages(clone: Path, root: str) -> dict[str, str]:
    git = ["git", "-C", str(clone / "repo" if (clone / "repo").is_dir() else clone)]
    names = subprocess.check_output([*git, "ls-tree", "-r", "--name-only", f"HEAD:{root}"])
    pages = {}
    pipe = subprocess.PIPE
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=pipe, stdout=pipe) as blobs:
        assert blobs.stdin
        assert blobs.stdout
        for name in filter(_PAGE_FILE.fullmatch, names.decode().splitlines()):
            blobs.stdin.write(f"HEAD:{root}{name}\n".encode())
            blobs.stdin.flush()
            if (size := blobs.stdout.readline().split()[-1]).isdigit():
                source = blobs.stdout.read(int(size) + 1).decode("utf-8", "replace")
                if "<body" in source and not _REDIRECT.search(source):
                    pages["/" + name.removesuffix("index.html")] = source
    return pages


def _relinked(path: str, sources: Mapping[str, str], hosts: set[str], is_open: bool) -> str:
    """Return a page whose links lead to the served pages, or if it is open to other hosts."""
    base = urljoin(path, stated[1]) if (stated := _BASE.search(sources[path])) else path

    def rewrite(reference: re.Match[str]) -> str:
        value = html.unescape(reference[2].strip("\"'")).strip()
        if reference[1].lower() != "href":
            return ""
        if value.startswith("#"):
            return reference[0]
        try:
            url = urlsplit(urljoin(base, value))
        except ValueError:
            return ""
        target = unquote(url.path).removesuffix("index.html").rstrip("/") + "/"
        is_local = url.netloc in hosts or not (url.netloc or url.scheme)
        if is_open and not is_local:
            return reference[0]
        if url.query or not is_local or target not in sources:
            return ""
        return f' href="{target}{"#" if url.fragment else ""}{html.escape(url.fragment)}"'

    return REFERENCE.sub(rewrite, _BASE.sub("", sources[path]))


def _classes_of_post(page: str) -> list[str]:
    """Return the categories that WordPress names in the classes of a post's element."""
    if number := re.search(r"<body[^>]*\bpostid-(\d+)", page):
        for classes in re.findall(rf"""class=["']([^"']*\bpost-{number[1]}\b[^"']*)""", page):
            if "type-post" in classes:
                return re.findall(r"(?<!\S)category-(\S+)", classes)
    return []


def _categories_listing(pages: Mapping[str, str]) -> dict[str, list[str]]:
    """Return for each post the categories whose pages list it."""
    listings = [
        (match[1], set(_LINK.findall(page)))
        for path, page in pages.items()
        if (match := _CATEGORY.search(path))
    ]
    appearances = Counter(link for _, links in listings for link in links)
    labels: dict[str, list[str]] = {}
    for category, links in listings:
        for link in links:
            is_in_menu = appearances[link] > len(listings) / 3
            if not is_in_menu and not _ARCHIVE.search(link):
                labels.setdefault(link, []).append(category)
    return labels
