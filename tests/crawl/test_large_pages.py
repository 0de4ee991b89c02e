"""A page with very many links is dealt with in steps, between other pages."""

from focused.net.urls import key_of
from focused.store import open_store
from focused.store.index import Match
from focused.utils.steps import LINKS_IN_A_STEP
from tests.support.scrapy import wait_until
from tests.support.web import page, prose

MANY = 3 * LINKS_IN_A_STEP


def test_each_link_waits_once_and_the_best_goes_first(scrapy, a):
    dull = [(f"/t{number}", "tax") for number in range(MANY)]
    respelt = [(f"{path}?utm_source=x", anchor) for path, anchor in dull[:10]]
    a["/"] = page("start", [*dull, *respelt, ("/?utm_source=x", "heron"), ("/h", "heron nests")])
    a.fill(["/h"], "heron")
    done = scrapy.crawl(seeds=a.url(), max_pages=2)
    assert a.fetched == ["/", "/h"]
    assert f"{MANY:,} links left" in done.log


def test_other_hosts_are_crawled_while_a_strategy_prepares_for_a_page(scrapy, a, b):
    (scrapy.folder / "patient.py").write_text(
        "from focused.strategies import Strategy\n"
        "class Patient(Strategy):\n"
        "    ends = 0\n"
        "    def prepare(self, visit):\n"
        "        title = visit.page.document.title\n"
        "        self.ends += title == 'end'\n"
        "        for _ in range(500):\n"
        "            if title == 'slow' and not self.ends:\n"
        "                yield\n"
        "    def priority(self, page, link):\n"
        "        return 1\n"
    )
    a["/"] = page("start", a.fill(["/next"]), title="slow")
    for number in range(10):
        b[f"/{number}"] = page(prose(number), [f"/{number + 1}"])
    b["/10"] = page(prose(10), title="end")
    done = scrapy.crawl(seeds=f"{a.url()},{b.url('/0')}", strategy="patient.Patient")
    assert [item["url"] for item in done.items[-3:]] == [b.url("/10"), a.url(), a.url("/next")]


def test_a_huge_page_is_kept_whole_and_holds_no_request_back(scrapy, a, b):
    (scrapy.folder / "lingering.py").write_text(
        "import asyncio\n"
        "class Lingering:\n"
        "    pages = 0\n"
        "    async def process_spider_output(self, response, result):\n"
        "        self.pages += 1\n"
        "        async with asyncio.timeout(20):\n"
        "            while len(response.body) > 10**6 and self.pages < 5:\n"
        "                open('lingers', 'w').close()\n"
        "                await asyncio.sleep(0.01)\n"
        "        async for output in result:\n"
        "            yield output\n"
    )
    onward = b.fill(["/1", "/2", "/3"])
    text = f"heron … {'waders wading ' * 400_000}egret"
    a["/"] = page(text, [f"/{number}" for number in range(4500)], title="heron")
    b["/"] = lambda hit: wait_until((scrapy.folder / "lingers").exists) or page("start", onward)
    done = scrapy.crawl(
        seeds=f"{a.url()},{b.url()}",
        max_pages=5,
        strategy="bfs",
        language="en",
        JOBDIR="job",
        SPIDER_MIDDLEWARES='{"lingering.Lingering": 500}',
    )
    [item] = [item for item in done.items if item["url"] == a.url()]
    assert item["text"].startswith(text)
    with open_store(str(scrapy.folder / "job")) as store:
        assert len(store.links.get(map(key_of, item["links"]))) == 4500
        assert len(store.index.search(Match([[["heron"]], [["wade", "egret"]]]))) == 1
