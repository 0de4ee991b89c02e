import re

from tests.support.scrapy import ROOT
from tests.support.web import page


def test_the_docs_own_strategy_steers_a_real_crawl(scrapy, a, tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "strategies.md").read_text("utf-8")
    (tmp_path / "short_paths.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    monkeypatch.syspath_prepend(tmp_path)
    a["/"] = page("start", a.fill(["/a/long/way/down", "/near", "/further/on"]))
    outcome = scrapy.crawl(seeds=a.url(), strategy="short_paths.ShortPaths")
    assert outcome.status == 0
    assert a.fetched == ["/", "/near", "/further/on", "/a/long/way/down"]
