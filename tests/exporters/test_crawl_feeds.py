"""The formats as feeds of a real crawl."""

import gzip
import json

import pytest
from openpyxl import load_workbook
from warcio.archiveiterator import ArchiveIterator

from tests.support.web import Reply, page

BODY = page("heron café", ["/1", "/2"], title="=1+1").encode()


@pytest.fixture
def site(a):
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "id=secret", "X-Bird": "grey"}
    a["/"] = Reply(gzip.compress(BODY), headers=headers)
    a.fill(["/1", "/2"], "heron")
    return a


def responses_in(path):
    with path.open("rb") as file:
        return {
            record.rec_headers["WARC-Target-URI"]: (record.http_headers, record.raw_stream.read())
            for record in ArchiveIterator(file, check_digests="raise")
            if record.rec_type == "response"
        }


def test_a_kept_job_rebuilds_every_format(scrapy, site):
    names = ["out.xlsx", "out.warc", "out.warc.gz", "pages:markdown", "out.xml", "out.json"]
    feeds = [word for name in names for word in ("-o", name)]
    scrapy.crawl(*feeds, seeds=site.url(), max_pages=2, JOBDIR="job")
    resumed = scrapy("crawl", "focused", "-s", "JOBDIR=job", "-a", "max_pages=3")
    assert resumed.status == 0 and resumed.log.count("Wrote 3 pages") == len(names), resumed.log

    folder, urls = scrapy.folder, [site.url(path) for path in ("/", "/1", "/2")]
    sheet = load_workbook(folder / "out.xlsx").active
    assert sorted(cell.hyperlink.target for cell in sheet["A"][1:]) == urls
    assert sorted(item["url"] for item in json.loads((folder / "out.json").read_text())) == urls
    assert (folder / "out.xml").read_text("utf-8").count("<item>") == 3
    documents = [file.read_text("utf-8") for file in folder.glob("pages/*.md")]
    assert len(documents) == 3 and f"- [more]({urls[1]})" in "".join(documents)

    assert (folder / "out.warc.gz").read_bytes()[:2] == b"\x1f\x8b"
    for name in ("out.warc", "out.warc.gz"):
        responses = responses_in(folder / name)
        headers, body = responses[site.url()]
        assert (sorted(responses), body, headers.get_statuscode()) == (urls, BODY, "200")
        assert (headers["Content-Length"], headers["X-Bird"]) == (str(len(BODY)), "grey")
        assert headers["Content-Encoding"] is headers["Set-Cookie"] is None

    assert scrapy("export", "job", "-O", "again.warc.gz").status == 0
    assert responses_in(folder / "again.warc.gz")[site.url()][1] == BODY
    assert (folder / "again.warc.gz").read_bytes()[:2] == b"\x1f\x8b"


@pytest.mark.parametrize("returned", ["item.copy()", "{**item, 'bird': 'grey'}"])
def test_a_page_keeps_its_body_when_a_pipeline_returns_a_new_item(scrapy, site, returned):
    (scrapy.folder / "own.py").write_text(
        f"class Pipeline:\n    def process_item(self, item):\n        return {returned}\n"
    )
    pipelines = json.dumps({"own.Pipeline": 1})
    scrapy.crawl("-O", "out.warc", seeds=site.url(), JOBDIR="job", ITEM_PIPELINES=pipelines)
    assert scrapy("export", "job", "-O", "again.warc").status == 0
    for name in ("out.warc", "again.warc"):
        assert responses_in(scrapy.folder / name)[site.url()][1] == BODY


def test_pages_from_before_bodies_were_kept_are_counted(scrapy, site):
    scrapy.crawl(seeds=site.url(), max_pages=2, JOBDIR="job")
    done = scrapy.crawl("-O", "out.warc", max_pages=3, JOBDIR="job")
    assert "for want of bodies: 2;" in done.log
    assert len(responses_in(scrapy.folder / "out.warc")) == 1


def test_no_other_format_is_taken_for_a_compressed_archive(scrapy, site):
    done = scrapy.crawl("-O", "out.jsonl.gz", seeds=site.url(), status=2)
    assert "only .warc.gz" in done.log and not site.hits
