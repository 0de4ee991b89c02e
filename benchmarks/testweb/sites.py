"""Labelled sites on disk, built on first use from Debian's packages and from public data."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.testweb.blog import blog_pages
from benchmarks.testweb.dictionary import dictionary_pages
from benchmarks.testweb.encyclopedia import encyclopedia_pages
from benchmarks.testweb.manual import manual_pages
from benchmarks.testweb.page import LabelledPage, digest

CACHE = Path(os.environ.get("TESTWEB_CACHE") or Path.home() / ".cache" / "testweb")

_LINK_TARGET = re.compile(rb"""\shref=["'](/[^"'#]*)""")


@dataclass(frozen=True, eq=False)
class Site:
    folder: Path
    labels: dict[str, list[str]]
    """For each path that is served, what the page's authors filed it under."""
    start: str = "/"

    @property
    def origin(self) -> str:
        """The origin by which tasks and offline walks name the site's pages."""
        return f"http://{self.folder.name}.test"

    @cached_property
    def links(self) -> dict[str, list[str]]:
        """For each path, the paths that its page links to."""
        file = self.folder / "links.json"
        if not file.exists():
            file.write_text(json.dumps({path: self._read_links(path) for path in self.labels}))
        return dict(json.loads(file.read_text()))

    def file(self, path: str) -> Path:
        return self.folder / digest(path, 16)

    def read(self, path: str) -> bytes | None:
        return self.file(path).read_bytes() if path in self.labels else None

    def labelled(self, pattern: str) -> set[str]:
        """Return the paths that have a label which begins with this regular expression."""
        fits = re.compile(pattern).match
        return {path for path, labels in self.labels.items() if any(map(fits, labels))}

    def reachable_from(self, seed: str) -> set[str]:
        reached, edge = {seed}, {seed}
        while edge:
            edge = {link for path in edge for link in self.links[path]} - reached
            reached |= edge
        return reached

    def _read_links(self, path: str) -> list[str]:
        found = {link.decode() for link in _LINK_TARGET.findall(self.read(path) or b"")}
        return sorted(found & self.labels.keys())


@cache
def load_site(name: str, *, is_open: bool = False) -> Site:
    """An open blog keeps its links to real hosts, so it is for offline walks only."""
    specs = tomllib.loads(Path(__file__).with_name("sites.toml").read_text("utf-8"))
    if name not in specs:
        raise SystemExit(f"there is no site {name!r}; choose from {', '.join(specs)}")
    site = Site(CACHE / (f"open-{name}" if is_open else name), {}, specs[name].get("start", "/"))
    index = site.folder / "labels.json"
    if not index.exists():
        site.folder.mkdir(parents=True, exist_ok=True)
        for page in _pages(specs[name], is_open):
            site.labels[page.path] = page.labels
            site.file(page.path).write_text(page.html, "utf-8")
        index.write_text(json.dumps(site.labels))
    site.labels.update(json.loads(index.read_text()))
    return site


def _pages(spec: Mapping[str, str], is_open: bool) -> Iterator[LabelledPage]:
    if spec["kind"] == "blog":
        yield from blog_pages(_public_data(spec["repository"].replace("/", "+")), spec, is_open)
    elif spec["kind"] == "encyclopedia":
        yield from encyclopedia_pages(_public_data(spec["file"]))
    else:
        with TemporaryDirectory() as scratch:
            root = _unpack(spec["package"], Path(scratch)) / spec["root"]
            is_dictionary = spec["kind"] == "dictionary"
            yield from dictionary_pages(root) if is_dictionary else manual_pages(root, spec)


def _public_data(name: str) -> Path:
    for folder in os.environ.get("TESTWEB_DATA", "").split(os.pathsep):
        if Path(folder, name).exists():
            return Path(folder, name)
    raise SystemExit(f"{name} is in no folder of TESTWEB_DATA; see benchmarks/README.md")


def _unpack(package: str, scratch: Path) -> Path:
    if not shutil.which("apt-get"):
        raise SystemExit("the test sites are built from Debian packages, which needs apt-get")
    download = ["apt-get", "download", package]
    if subprocess.run(download, cwd=scratch, capture_output=True, check=False).returncode:
        raise SystemExit(f"cannot download {package}; run 'apt-get update' and try again")
    (archive,) = scratch.glob("*.deb")
    subprocess.run(["dpkg", "--extract", archive, scratch / "files"], check=True)
    return scratch / "files"
