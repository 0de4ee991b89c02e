"""What `layout=true` gains on pages whose tags and class names give nothing away.

    python -m benchmarks.layout FOLDER --content SELECTOR --posts PATTERN --listings PATTERN

FOLDER is a static site with its style sheets. Each page is opened in Chromium, which is answered
from that folder alone. Then every element becomes a `div` or a `span` that looks as it did, and
the head is cut to the title. A post's true text is what SELECTOR matched before.
"""

import argparse
import random
import re
from collections import defaultdict
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Route, sync_playwright
from scrapy.settings import Settings

from benchmarks.extraction import overlap, summary
from focused.extract import ContentOptions, read_page
from focused.extract.visual_blocks import LOOK
from focused.rendering.browser import LOOKS_SCRIPT
from focused.rendering.launching import find_browser, launch_options

_ORIGIN = "http://site.invalid"
_SCRAMBLE = """() => {
    const KEPT = `display position float clear top left right bottom width height box-sizing order
        font-size font-weight font-family line-height color background-color white-space-collapse
        margin-top margin-left margin-right margin-bottom padding-top padding-left padding-right
        padding-bottom flex- grid- row-gap column-gap overflow-`.split(/\\s+/);
    const names = [...getComputedStyle(document.body)].filter(
        name => KEPT.some(kept => kept.endsWith("-") ? name.startsWith(kept) : name === kept));
    const copy = node => {
        if (node.nodeType === Node.TEXT_NODE) return node.cloneNode();
        if (!node.matches?.(":not(script, style, noscript, svg, select, iframe, link)")) return "";
        const style = getComputedStyle(node);
        const isKept = node.matches("a, br, body");
        const tag = isKept ? node.localName : style.display === "inline" ? "span" : "div";
        const element = document.createElement(tag);
        if (node.matches("a[href]")) element.href = node.getAttribute("href");
        for (const name of names) element.style.setProperty(name, style.getPropertyValue(name));
        element.append(...[...node.childNodes].map(copy));
        return element;
    };
    document.body = copy(document.body);
    document.head.querySelectorAll(":not(title)").forEach(element => element.remove());
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--content", default=".entry-title, .entry-content")
    parser.add_argument("--posts", default=r"posts?/.+/")
    parser.add_argument("--listings", default=r"(tags?|categor\w+|(.*/)?page)/")
    parser.add_argument("--pages", type=int, default=10, help="of each kind")
    options = parser.parse_args()
    folder = options.folder.resolve()

    def answer(route: Route) -> None:
        file = (folder / unquote(urlsplit(route.request.url).path).lstrip("/")).resolve()
        file = file / "index.html" if file.is_dir() else file
        is_wanted = route.request.resource_type in ("document", "stylesheet")
        if is_wanted and file.is_relative_to(folder) and file.is_file():
            route.fulfill(path=file)
        else:
            route.abort()

    paths = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("index.html"))
    paths = [path for path in paths if b'refresh"' not in (folder / path).read_bytes()[:2000]]
    random.Random(0).shuffle(paths)
    listings = [path for path in paths if re.match(options.listings, path)]
    posts = [path for path in paths if re.match(options.posts, path) and path not in listings]
    overlaps, kinds = defaultdict(list), defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options(find_browser(None), Settings()))
        page = browser.new_page(java_script_enabled=False)
        page.route("**", answer)
        for path in posts[: options.pages] + listings[: options.pages]:
            body = (folder / path).read_bytes()
            host = re.search(rb'(?:canonical"? href|og:url"? content)="?(https?://[^/" >]+)', body)
            url = f"{host[1].decode() if host else _ORIGIN}/{path.removesuffix('index.html')}"
            page.goto(url)
            truth = read_page(body, url, "text/html", ContentOptions(options.content)).text
            page.evaluate(_SCRAMBLE)
            page.evaluate(LOOKS_SCRIPT, LOOK)
            html = page.content()
            for way, markup in ("default", html.replace(LOOK, "data-unused")), ("layout", html):
                document = read_page(markup.encode(), url, "text/html; charset=utf-8")
                kinds[way].append((document.kind == "listing") == (path in listings))
                if path not in listings:
                    overlaps[way].append(overlap(truth, document.text))
    for way, found in overlaps.items():
        print(f"{way:8}{summary(found)}  kind right {mean(kinds[way]):.0%} of {len(kinds[way])}")


if __name__ == "__main__":
    main()
