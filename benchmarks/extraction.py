"""How well pages are read: their main content, metadata and kind. README.md has the figures.

articles  FOLDER is a checkout of github.com/scrapinghub/article-extraction-benchmark
wcxb      FOLDER is `dev` or `test` in github.com/Murrough-Foley/web-content-extraction-benchmark
kinds     FOLDER is a static site, whose pages --posts and --listings label

With trafilatura installed, `articles` runs it on each page in turn, to compare quality and CPU.
"""

import argparse
import gzip
import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import mean

from focused.extract import Document, read_page
from focused.net.urls import resolve

_SAMPLE = 200


def overlap(truth: str, text: str) -> tuple[float, float]:
    """Return the precision and the recall of a text, in runs of four words."""
    true, found = _word_runs(truth), _word_runs(text)
    shared = (true & found).total()
    return shared / (found.total() or 1), shared / true.total() if true else 1


def summary(overlaps: list[tuple[float, float]]) -> str:
    precision, recall = map(mean, zip(*overlaps, strict=True))
    f1 = 2 * precision * recall / (precision + recall)
    return f"{len(overlaps):4} pages  precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}"


def articles(folder: Path) -> None:
    readers: dict[str, Callable[[bytes, str], str]] = {
        "focused": lambda body, url: _read(body, url).text
    }
    if find_spec("trafilatura"):
        extract = import_module("trafilatura").extract
        readers["trafilatura, text alone"] = lambda b, _: extract(b, include_comments=False) or ""
        readers["trafilatura, with metadata"] = lambda b, _: json.loads(
            extract(b, include_comments=False, with_metadata=True, output_format="json") or "{}"
        ).get("text", "")
    overlaps, seconds = defaultdict(list), dict.fromkeys(readers, 0.0)
    for name, page in json.loads((folder / "ground-truth.json").read_bytes()).items():
        body = gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes())
        for reader, read in readers.items():
            start = time.process_time()
            text = read(body, page["url"])
            seconds[reader] += time.process_time() - start
            overlaps[reader].append(overlap(page["articleBody"], text))
    for reader, found in overlaps.items():
        print(f"{reader:28}{summary(found)}  CPU {seconds[reader] / seconds['focused']:.1f}")


def wcxb(folder: Path) -> None:
    overlaps, listings, fields = defaultdict(list), defaultdict(list), defaultdict(list)
    for file in sorted((folder / "ground-truth").glob("*.json")):
        page = json.loads(file.read_bytes())
        truth, kind = page["ground_truth"], page["_internal"]["page_type"]["primary"]
        if not truth.get("main_content"):
            continue
        body = gzip.decompress((folder / "html" / f"{file.stem}.html.gz").read_bytes())
        document = _read(body, page.get("url") or "")
        overlaps[kind].append(overlap(truth["main_content"], document.text))
        listings[kind].append(document.kind == "listing")
        for field, true, found in (
            ("headline", truth.get("title"), document.headline),
            ("published", (truth.get("publish_date") or "")[:10], document.published),
            ("author", truth.get("author"), document.author),
        ):
            if true and kind == "article":
                fields[field].append(_words(str(true).lower()) == _words(found.lower()))
    for kind, scores in sorted(overlaps.items()):
        print(f"{kind:14}{summary(scores)}  called listings {mean(listings[kind]):.0%}")
    for field, are_right in fields.items():
        print(f"{field:14}{len(are_right):4} articles  right {mean(are_right):.0%}")


def kinds(folder: Path, posts: str, listings: str) -> None:
    """The patterns label pages by their paths, which the extractor makes no use of."""
    paths = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.html"))
    random.Random(0).shuffle(paths)
    are_right: dict[str, list[bool]] = defaultdict(list)
    for path in paths:
        kind = "listing" if re.match(listings, path) else "content" if re.match(posts, path) else ""
        if not kind or len(are_right[kind]) == _SAMPLE:
            continue
        body = (folder / path).read_bytes()
        host = re.search(rb'(?:canonical"? href|og:url"? content)="?(https?://[^/" >]+)', body)
        origin = host[1].decode() if host else f"https://{folder.name}"
        document = _read(body, f"{origin}/{path.removesuffix('index.html')}")
        if not document.refresh:
            are_right[kind].append(document.kind == kind)
    for kind, verdicts in sorted(are_right.items()):
        print(f"{kind:8}{len(verdicts):4} pages  right {mean(verdicts):.0%}")


def _read(body: bytes, url: str) -> Document:
    return read_page(body, resolve(url) or "", "text/html; charset=utf-8")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _word_runs(text: str) -> Counter[tuple[str, ...]]:
    words = _words(text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=["articles", "wcxb", "kinds"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", default=r"posts?/.+/", help="how the paths of posts begin")
    parser.add_argument("--listings", default=r"(tags?|categor\w+|(.*/)?page)/")
    options = parser.parse_args()
    if options.measure == "kinds":
        kinds(options.folder, options.posts, options.listings)
    else:
        {"articles": articles, "wcxb": wcxb}[options.measure](options.folder)


if __name__ == "__main__":
    main()
