import json

from tests.support.web import page, prose


def test_every_reader_works_on_a_shared_job(scrapy, postgres, a, b):
    job, still = postgres.new_job(), prose(1)
    a["/"] = page(f"3 herons came. {still}", [b.url()], "Home")
    b["/"] = page(f"A heron. {prose(2)}", title="Other")
    scrapy.crawl(seeds=f"{a.url()},{b.url()}", FOCUSED_STORE=job)
    a["/"] = page(f"4 herons came and stayed for the night. {still}", [b.url()], "Home")
    scrapy.crawl(revisit=0, FOCUSED_STORE=job)

    fields = ("--fields", "title,diff")
    [news] = json.loads(scrapy("export", job, "--last-run", "-O", "-:json", *fields).out)
    assert news["title"] == "Home" and "\n+4 herons came" in news["diff"]
    assert scrapy("export", job, "-O", "-:csv").out.count("http://") == 2
    assert '<edge id="1" source="127.0.0.1" target="localhost" weight="1"/>' in (
        scrapy("sites", job, "-O", "-:gexf").out
    )
    assert "Other (localhost)" in scrapy("search", job, "heron").out
    assert "<del>3 </del><ins>4 </ins>" in scrapy("report", job, "-o", "-", "--no-entities").out
