"""The spider extracts, the middleware sets the priority, and the dupefilter closes URLs.

Each part is shown at work, and then switched off.
"""

import json

from tests.support.web import page, prose

OWN_SPIDER = """
from focused.extract import Link
from focused.spiders.focused import FocusedSpider

class Mine(FocusedSpider):
    name = "mine"

    def extract(self, response):
        self.logger.warning("extracting %s", response.url)
        document = super().extract(response)
        document.text = response.css("body::attr(data-text)").get(document.text)
        targets = response.css("[data-href]::attr(data-href)").getall()
        document.links = [Link(response.urljoin(target)) for target in targets]
        return document
"""

NO_PRIORITY = """
from focused.middlewares import ScoringMiddleware

class NoPriority(ScoringMiddleware):
    def set_priority(self, request):
        pass
"""


def test_what_the_spider_extracts_is_scored_followed_and_exported(scrapy, a):
    a["/"] = '<body data-text="A heron"><p data-href="/own">Taxes <a href="/usual">more</a>'
    a.fill(["/own", "/usual"])
    usual = scrapy.crawl(seeds=a.url())
    assert (usual.paths, usual.items[0]["score"]) == (["/", "/usual"], 0)

    (scrapy.folder / "mine.py").write_text(OWN_SPIDER)
    words = ["-a", "query=heron", "-a", f"seeds={a.url()}", "-s", "DOWNLOAD_DELAY=0"]
    done = scrapy("runspider", "mine.py", *words, "-O", "mine.jsonl")
    done.feed = scrapy.folder / "mine.jsonl"
    assert done.paths == ["/", "/own"]
    assert (done.items[0]["score"], done.items[0]["text"]) == (1, "A heron")
    assert done.log.count("extracting") == 2


def test_the_scheduler_ranks_by_the_priority_that_the_middleware_sets(scrapy, a):
    a["/"] = page("start", zip(a.fill(["/1", "/2", "/3"]), ["tax", "toll", "heron"], strict=True))
    scrapy.crawl(seeds=a.url(), strategy="shark")
    assert a.fetched == ["/", "/3", "/1", "/2"]

    a.hits.clear()
    (scrapy.folder / "off.py").write_text(NO_PRIORITY)
    swapped = {"focused.middlewares.ScoringMiddleware": None, "off.NoPriority": 540}
    scrapy.crawl(seeds=a.url(), strategy="shark", DOWNLOADER_MIDDLEWARES=json.dumps(swapped))
    assert a.fetched == ["/", "/1", "/2", "/3"]


def test_the_dupefilter_keeps_a_url_from_being_fetched_again(scrapy, a):
    a["/"], a["/other"] = page(prose(1), ["/other"]), page(prose(2), ["/?utm_source=x"])
    scrapy.crawl(seeds=a.url(), max_pages=4)
    assert a.fetched == ["/", "/other"]

    a.hits.clear()
    scrapy.crawl(seeds=a.url(), max_pages=4, DUPEFILTER_CLASS="scrapy.dupefilters.BaseDupeFilter")
    assert a.fetched == ["/", "/other", "/"]
