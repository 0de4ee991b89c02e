"""The budget goes to the host with the good pages, however fast the others are."""

from urllib.parse import urlsplit

import pytest

from tests.released.sites import fetched, proxy_settings
from tests.support.web import Reply, page, prose

HOSTS = ("slow", "fast1", "fast2", "fast3")


def share_of_the_slow_host(scrapy, site, seconds, links_per_page, **arguments):
    def answer(hit):
        url = urlsplit(hit.path)
        is_slow = url.hostname == "slow.test"
        if url.path == "/robots.txt":
            return Reply(status=404, wait=seconds * is_slow)
        topic = "heron" if is_slow else "tax"
        first = int(url.path[1:]) * links_per_page + 1
        links = [(f"/{number}", topic) for number in range(first, first + links_per_page)]
        return Reply(page(f"{topic} {prose(hit.path, 80)}", links), wait=seconds * is_slow)

    site.fallback = answer
    scrapy.env |= proxy_settings(site)
    scrapy.crawl(seeds=",".join(f"http://{host}.test/0" for host in HOSTS), **arguments)
    return sum("slow.test" in url for url in fetched(site)) / len(fetched(site))


@pytest.mark.parametrize("links_per_page", [1, 6])
def test_a_slow_host_with_the_good_pages_gets_most_of_the_budget(scrapy, a, links_per_page):
    assert share_of_the_slow_host(scrapy, a, 0.15, links_per_page, max_pages=25) > 0.5
