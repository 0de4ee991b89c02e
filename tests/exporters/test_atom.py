from xml.etree import ElementTree

import feedparser
import pytest

from focused.exporters.atom import AtomExporter
from focused.items import PageItem
from focused.results.diffs import unified
from focused.store import Record

ATOM = "{http://www.w3.org/2005/Atom}"
HOSTILE = "<script>run()</script> ]]> & \x00\x1b\ud800héron"
CLEAN = "<script>run()</script> ]]> & héron"


@pytest.fixture
def write(tmp_path):
    def write(*items):
        """Return the feed as a reader sees it before it is finished, as after a kill."""
        with (tmp_path / "a.atom").open("wb") as file:
            exporter = AtomExporter(file)
            exporter.start_exporting()
            for item in items:
                exporter.export_item(item)
            content = (tmp_path / "a.atom").read_bytes()
            exporter.finish_exporting()
        assert (tmp_path / "a.atom").read_bytes() == content
        root = ElementTree.fromstring(content)
        for element in (root, *root.iter(f"{ATOM}entry")):
            assert [len(element.findall(ATOM + n)) for n in ("id", "title", "updated")] == [1] * 3
        feed = feedparser.parse(content, sanitize_html=False)
        assert (feed.version, feed.bozo, bool(feed.feed.author)) == ("atom10", False, True)
        return feed

    return write


def page(url="http://a.test/1", **fields):
    return PageItem.of(Record(1, url, changed_at="2026-05-02T06:00:00Z", **fields))


def test_an_entry(write):
    item = page(title="T - Site", headline="T", published="2026-05-01", author="Ann", tags=["x"])
    item["mine"] = 1
    [entry] = write(item).entries
    assert (entry.id, entry.link, entry.title) == ("http://a.test/1", "http://a.test/1", "T")
    assert (entry.published, entry.updated) == ("2026-05-01T00:00:00Z", "2026-05-02T06:00:00Z")
    assert (entry.author, entry.tags[0].term, entry.focused_field) == ("Ann", "x", {"name": "mine"})


def test_page_text_stays_text(write):
    [entry] = write(page(title=HOSTILE, snippet=HOSTILE, text=HOSTILE, author=HOSTILE)).entries
    assert (entry.title, entry.summary, entry.author) == (CLEAN, CLEAN, CLEAN)
    assert entry.title_detail.type == entry.summary_detail.type == "text/plain"
    [paragraph] = ElementTree.fromstring(f"<div>{entry.content[0].value}</div>")
    assert (paragraph.text, len(paragraph)) == (CLEAN, 0)


def test_a_changed_page_keeps_its_id_and_says_what_changed(write):
    first = write(page(text="3 herons came"))
    changed = {**page(text="4 herons came"), "diff": unified("3 herons came", "4 herons came")}
    second = write(changed)
    assert (first.feed.id, first.entries[0].id) == (second.feed.id, second.entries[0].id)
    assert "<del>3 </del><ins>4 </ins>herons" in second.entries[0].content[0].value


def test_odd_items_give_valid_entries(write):
    assert write().entries == []
    odd, other = write(page("http://[::1]/a|b[]%", published="May"), {"name": "hat"}).entries
    assert (odd.id, "published" in odd) == ("http://[::1]/a%7Cb%5B%5D%25", False)
    assert other.id.startswith("urn:uuid:")
