"""Sites on disk, built from Debian packages on first use."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.testweb.dictionary import dictionary_pages
from benchmarks.testweb.manual import manual_pages
from benchmarks.testweb.page import digest

CACHE = Path(os.environ.get("TESTWEB_CACHE") or Path.home() / ".cache" / "testweb")

_LINK_TARGET = re.compile(rb"""\shref=["'](/[^"'#]*)""")


@dataclass(frozen=True, eq=False)
class Site:
    folder: Path
    labels: dict[str, list[str]]
    """For each path that is served, what the page's authors filed it under."""

    def file(self, path: str) -> Path:
        return self.folder / digest(path, 16)

    def read(self, path: str) -> bytes | None:
        return self.file(path).read_bytes() if path in self.labels else None

    def labelled(self, pattern: str) -> set[str]:
        """Return the paths that have a label which begins with this regular expression."""
        fits = re.compile(pattern).match
        return {path for path, labels in self.labels.items() if any(map(fits, labels))}

    def links(self, path: str) -> set[str]:
        return {link.decode() for link in _LINK_TARGET.findall(self.read(path) or b"")}

    def reachable_from(self, seed: str) -> set[str]:
        reached, edge = {seed}, {seed}
        while edge:
            edge = {link for path in edge for link in self.links(path)} - reached
            reached |= edge
        return reached


def open_site(folder: Path, spec: Mapping[str, str]) -> Site:
    index = folder / "labels.json"
    if not index.exists():
        index.write_text(json.dumps(_build(folder, spec).labels))
    return Site(folder, json.loads(index.read_text()))


def _build(folder: Path, spec: Mapping[str, str]) -> Site:
    folder.mkdir(parents=True, exist_ok=True)
    site = Site(folder, {})
    with TemporaryDirectory() as scratch:
        root = _unpack(spec["package"], Path(scratch)) / spec["root"]
        is_dictionary = spec["kind"] == "dictionary"
        for page in dictionary_pages(root) if is_dictionary else manual_pages(root, spec):
            site.labels[page.path] = page.labels
            site.file(page.path).write_text(page.html, "utf-8")
    return site


def _unpack(package: str, scratch: Path) -> Path:
    if not shutil.which("apt-get"):
        raise SystemExit("the test sites are built from Debian packages, which needs apt-get")
    download = ["apt-get", "download", package]
    if subprocess.run(download, cwd=scratch, capture_output=True, check=False).returncode:
        raise SystemExit(f"cannot download {package}; run 'apt-get update' and try again")
    (archive,) = scratch.glob("*.deb")
    subprocess.run(["dpkg", "--extract", archive, scratch / "files"], check=True)
    return scratch / "files"
