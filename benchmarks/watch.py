"""Replay blogs by their posts' own dates, and measure what `watch=true` finds and costs.

    TESTWEB_DATA=CLONES python -m benchmarks.watch [--task blogs-recipes] [--feeds]

Posts keep their own HTML, less their links to posts that are not out yet. A static copy has only
the last state of its listings, so the front page, the categories and the feed are made anew.
"""

import argparse
import json
import re
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from html import escape, unescape
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.processes import crawl_command, measure
from benchmarks.testweb.server import serve
from benchmarks.testweb.sites import Site
from benchmarks.testweb.tasks import load_tasks

PERIODS = 30
PER_PAGE = 10

_DATES = (
    re.compile(r"""published_time["'] content=["'](\d{4})-(\d\d)-(\d\d)"""),
    re.compile(r"""datePublished":\s*"(\d{4})-(\d\d)-(\d\d)"""),
    re.compile(r"""(?:<time[^>]*datetime|published time" title)=["'](\d{4})-(\d\d)-(\d\d)"""),
)
_DATE_IN_PATH = re.compile(r"/(\d{4})/(\d\d)/(\d\d)/")
_HREF = re.compile(r' href="(/[^"#]*)[^"]*"')
_TITLE = re.compile(r"<title[^>]*>(.*?)</title>", re.DOTALL)
_LISTING = re.compile(r"/(?:category/([^/]+)/)?(?:page/(\d+)/)?")


@dataclass(frozen=True)
class Post:
    path: str
    day: date
    title: str
    categories: list[str]


class Blog:
    """A blog as it was at the end of a period. In period 0 it lacks its `last` posts."""

    def __init__(self, site: Site, last: int, has_feed: bool) -> None:
        self.site, self._has_feed = site, has_feed
        posts = (self._post(path, labels) for path, labels in site.labels.items() if labels)
        self._posts = sorted(filter(None, posts), key=lambda post: post.day, reverse=True)
        if not self._posts:
            raise SystemExit(f"no post of {site.origin} has a date")
        self._start = self._posts[min(last, len(self._posts) // 2)].day
        self.out: dict[str, Post] = {}

    def advance(self, period: int) -> set[str]:
        """Go to a period, and return the paths of the posts that it adds."""
        today = self._start + (self._posts[0].day - self._start) * min(period / PERIODS, 1)
        before, self.out = self.out, {each.path: each for each in self._posts if each.day <= today}
        return self.out.keys() - before.keys()

    def read(self, path: str) -> bytes | None:
        if path in self.out:
            html = self.site.file(path).read_text("utf-8")
            return _HREF.sub(lambda link: link[0] * self._exists(link[1]), html).encode()
        if path == "/feed/" and self._has_feed:
            items = (
                f"<item><title>{post.title}</title><link>{post.path}</link>"
                f"<pubDate>{post.day:%a, %d %b %Y} 12:00:00 GMT</pubDate></item>"
                for post in [*self.out.values()][:PER_PAGE]
            )
            return f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'.encode()
        return self._listing(path)

    def _exists(self, path: str) -> bool:
        return path in self.out or self._listing(path) is not None

    def _listing(self, path: str) -> bytes | None:
        if not (match := _LISTING.fullmatch(path)):
            return None
        category, number = match[1], int(match[2] or 1)
        posts = [post for post in self.out.values() if not category or category in post.categories]
        if not (shown := posts[(number - 1) * PER_PAGE : number * PER_PAGE]):
            return None
        head = '<link rel="alternate" type="application/rss+xml" href="/feed/">' * self._has_feed
        body = "".join(
            f'<article><h2><a href="{post.path}">{post.title}</a></h2><p>{post.day}</p></article>'
            for post in shown
        )
        if posts[number * PER_PAGE :]:
            older = f"{path.partition('page/')[0]}page/{number + 1}/"
            body += f'<a rel="next" href="{older}">Older posts</a>'
        names = sorted({name for post in self.out.values() for name in post.categories})
        menu = "".join(f'<li><a href="/category/{name}/">{name}</a>' for name in names)
        title = f"<title>{category or 'Blog'}, page {number}</title>"
        return f"<html lang=en>{title}{head}<main>{body}</main><aside><ul>{menu}</ul>".encode()

    def _post(self, path: str, labels: list[str]) -> Post | None:
        html = self.site.file(path).read_text("utf-8")
        dates = (_DATE_IN_PATH.match(path), *(pattern.search(html) for pattern in _DATES))
        day, title = next(filter(None, dates), None), _TITLE.search(html)
        if not (day and title):
            return None
        return Post(path, date(*map(int, day.groups())), escape(unescape(title[1])), labels)


def news_of(job: Path) -> set[str]:
    feed = job.with_name("news.jsonl")
    measure([*crawl_command()[:3], "export", str(job), "--last-run", "-O", str(feed)])
    return {json.loads(line)["url"] for line in feed.read_text("utf-8").splitlines()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--task", default="blogs-recipes", help="a task of the suite `everyday`")
    parser.add_argument("--feeds", action="store_true", help="give each blog a feed")
    parser.add_argument("--pages", type=int, default=500, help="the first crawl's max_pages")
    parser.add_argument("--posts", type=int, default=150, help="how many of a blog's are replayed")
    options = parser.parse_args()
    [task] = load_tasks("everyday", f"^{options.task}$")
    log: list[str] = []
    with ExitStack() as stack:
        job = Path(stack.enter_context(TemporaryDirectory()), "job")
        blogs = {}
        for number, site in enumerate(task.starts, 2):
            blog = Blog(site, options.posts, options.feeds)
            blog.advance(0)
            blogs[stack.enter_context(serve(blog.read, f"127.0.0.{number}", log=log)).origin] = blog
        settings = {"JOBDIR": job, "DOWNLOAD_DELAY": 0, "max_pages": options.pages}
        call = {"query": task.query, "seeds": ",".join(blogs), "allowed_domains": "seeds"}
        measure(crawl_command(**settings, **call))
        first_cost = len(log)

        posts, on_topic, in_time, stale, quiet_costs = set(), set(), set(), set(), []
        for period in range(1, PERIODS + 4):  # the last three bring nothing
            new = set()
            for origin, blog in blogs.items():
                paths = blog.advance(period)
                new |= {origin + path for path in paths}
                on_topic |= {origin + x for x in paths if blog.site.origin + x in task.on_topic}
            log.clear()
            measure(crawl_command(watch="true", **settings))
            news = news_of(job)
            posts, in_time, stale = posts | new, in_time | (news & new), stale | (news - new)
            quiet_costs += [] if new else [len(log)]
            print(f"{period:2}: {len(new & news)} of {len(new)} posts in {len(log)} requests")
            for url in sorted(news ^ new):
                print("    missed" if url in new else "    not new", url, flush=True)

    for name, wanted in (("On-topic posts", on_topic), ("All posts", posts)):
        print(f"{name} told in the first run: {len(wanted & in_time)} of {len(wanted)}")
    print(f"Told a run late: {len(stale & posts)}. Other pages called new: {len(stale - posts)}")
    print(
        f"A run with no news: {mean(quiet_costs):.0f} requests, at most {max(quiet_costs)}; "
        f"{max(quiet_costs) / first_cost:.1%} of the first crawl's {first_cost}"
    )


if __name__ == "__main__":
    main()
