"""`scrapy mcp`, through the SDK's own client."""

import asyncio
import os
import sys
from importlib.util import find_spec

from focused.web.folder import JobFolder
from tests.support.needs import need
from tests.support.reader import serve_reader
from tests.support.scrapy import ROOT
from tests.support.web import Reply, page, prose

need(find_spec("mcp"), "the mcp extra")

from focused.mcp.tools import Tools  # noqa: E402


def converse(folder, talk, *words):
    from mcp import Client, StdioServerParameters  # slow, so not for every worker's collection

    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "focused", "mcp", "jobs", "-s", "DOWNLOAD_DELAY=0", *words],
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        cwd=folder,
    )

    async def run():
        async with Client(server) as client:

            async def call(tool, error="", **arguments):
                result = await client.call_tool(tool, {"job": "herons", **arguments})
                assert result.is_error == bool(error) and error in result.content[0].text
                return result.structured_content

            await talk(client, call)

    asyncio.run(asyncio.wait_for(run(), 120))


def test_a_crawl_is_started_read_marked_and_stopped(tmp_path, a):
    a["/"] = page(prose(0), ["/long", "/heron"])
    a["/long"] = page("".join(f"<p>heron {prose(n, 300)}</p>" for n in range(7)))
    a["/heron"] = page(f"heron colony {prose(1)}", ["/slow"])
    a["/slow"] = [Reply(page(prose(2), ["/last"]), wait=3)]

    async def talk(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert " ".join(tools) == "start_crawl status pages search read_page mark stop"
        assert "untrusted" in tools["read_page"].description
        assert tools["start_crawl"].input_schema["properties"]["seeds"]["type"] == "array"

        status = await call("start_crawl", query="heron", seeds=[a.url()], strategy="bfs")
        while status["pages"] < 3:
            await asyncio.sleep(0.1)
            status = await call("status")
        assert (await call("stop"))["state"] != "running"

        first = await call("pages", relevant=True, limit=1)
        second = await call("pages", relevant=True, offset=first["next_offset"])
        urls = {each["url"] for each in first["pages"] + second["pages"]}
        assert urls == {a.url("/long"), a.url("/heron")} and "next_offset" not in second
        assert [hit["url"] for hit in (await call("search", query="colony"))["hits"]] == [
            a.url("/heron")
        ]

        start = await call("read_page", url=a.url("/long"))
        end = await call("read_page", url=a.url("/long"), offset=start["next_offset"])
        assert len(start["text"] + end["text"]) == start["text_length"]
        await call("mark", no=[a.url("/long")])
        assert (await call("read_page", url=a.url("/long")))["reason"] == "marked no"
        await call("read_page", "`pages` and `search` give", url=a.url("/unknown"))
        await call("pages", "limit:", limit="many")

    converse(tmp_path, talk, "--allow-private")


def test_columns_are_given_changed_and_removed(tmp_path, a):
    cast = "".join(f"<i>{prose(number, 40)}</i>" for number in range(100))
    a["/"] = page(f"A heron film. <b>1,204</b> <s>0</s> <time>4 March 2031</time> {cast}")
    columns = """
        nests = { css = "b", type = "number" }
        eggs = { css = "s", type = "number" }
        day = { css = "time", type = "date" }
        price = { css = ".price" }
        characters = { css = "i", type = "list" }
    """

    async def talk(client, call):
        async def crawl(**arguments):
            status = await call("start_crawl", **arguments)
            while status["state"] == "running":
                await asyncio.sleep(0.1)
                status = await call("status")
            [row] = (await call("pages"))["pages"]
            return row

        await call("start_crawl", "give the TOML itself", query="heron", columns="facts.toml")
        await call("start_crawl", "did you mean 'css'", query="heron", columns="a = {cs = 'b'}")
        row = await crawl(query="heron", seeds=[a.url()], columns=columns)
        cells = {"nests": 1204, "eggs": 0, "day": "2031-03-04", "price": None}
        cells["characters"] = [prose(0, 40), "…"]
        [hit] = (await call("search", query="film"))["hits"]
        for each in (row, hit, await call("read_page", url=a.url())):
            assert {name: each[name] for name in cells} == cells

        row = await crawl(columns='year = { css = "time" }')
        assert row["year"] == "4 March 2031" and "nests" not in row
        assert "year" not in await crawl(columns="none")
        assert a.fetched == ["/"]

    converse(tmp_path, talk, "--allow-private")


def test_an_answer_comes_with_its_quotation(tmp_path, scrapy, a, b):
    a["/"] = page("The heron colony is at Longmere.")
    answer = {"fits": True, "answer": "Longmere", "evidence": "colony is at Longmere"}
    asking = {"columns": 'place = { ask = "Where?" }', "reader": serve_reader(b, lambda *_: answer)}
    scrapy.crawl(seeds=a.url(), JOBDIR="jobs/herons", **asking)
    [row] = Tools(JobFolder(tmp_path / "jobs")).pages("herons")["pages"]
    assert row["place"] == "Longmere" and answer["evidence"] in row["quotes"]["place"]


def test_a_client_names_no_file_class_setting_or_private_host(tmp_path, a):
    (tmp_path / "secret.txt").write_text("heron")
    a.fill(["/"], "heron")

    async def talk(client, call):
        for error, arguments in [
            ("examples:", {"examples": [str(tmp_path / "secret.txt")]}),
            ("seeds:", {"seeds": [(tmp_path / "secret.txt").as_uri()]}),
            ("seeds:", {"seeds": ["secret.txt"]}),
            ("command line", {"synonyms": "secret.txt"}),
            ("command line", {"model": "."}),
            ("choose from", {"strategy": "os.system"}),
            ("unknown argument", {"JOBDIR": "elsewhere"}),
            ("letters, digits", {"job": "../outside"}),
        ]:
            await call("start_crawl", error, **{"query": "heron", "seeds": [a.url()]} | arguments)
        await call("pages", "there is no job", job="..")
        assert not [*(tmp_path / "jobs").iterdir()]

        arguments = {"job": "herons", "query": "heron", "seeds": [a.url()]}
        await client.call_tool("start_crawl", arguments | {"allowed_domains": ["127.0.0.1"]})
        while (status := await call("status"))["state"] == "running":
            await asyncio.sleep(0.1)
        assert "--allow-private" in status["error"] and a.hits == []

    converse(tmp_path, talk)
