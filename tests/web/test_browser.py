"""The whole job in a real browser, from an empty folder to a download."""

import csv
import os
import re
import shutil
import threading
from importlib.util import find_spec

import pytest

from tests.support.needs import need
from tests.web.conftest import HERONS, STORKS, Server, end_crawls, fill, hostile

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
need(find_spec("playwright") and CHROMIUM, "Playwright (the extra `render`) and Chromium")

from playwright.sync_api import expect, sync_playwright  # noqa: E402

SWITCHES = [
    "--host-resolver-rules=MAP * ^NOTFOUND, EXCLUDE 127.0.0.1",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--disable-gpu", "--no-first-run", "--no-proxy-server"),
]
PATIENCE = 60_000


@pytest.fixture
def tab():
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=SWITCHES, chromium_sandbox=not is_root
        )
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        yield page
        browser.close()


@pytest.fixture
def server(scrapy, tmp_path):
    yield Server(scrapy, "jobs", "-s", "DOWNLOAD_DELAY=0", "-s", "DOWNLOAD_TIMEOUT=300")
    end_crawls(tmp_path / "jobs")


def hold_after(site, count):
    """Make a site keep its answers back after so many, until the returned event is set."""
    released, answer = threading.Event(), site.answer

    def held(hit):
        if len(site.hits) > count:
            released.wait(300)
        return answer(hit)

    site.answer = held
    return released


def test_a_crawl_is_started_watched_steered_and_downloaded(tab, server, a, b):
    fill(a, b)
    released = hold_after(a, 12)
    requested, faults = [], []
    tab.on("request", lambda request: requested.append(request.url))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    state = tab.locator(".state")

    def press(name, role="button"):
        tab.get_by_role(role, name=name, exact=True).click()

    def hit(key):
        tab.wait_for_load_state()  # a page can be seen before its script listens for keys
        tab.keyboard.press(key)

    def go(key, view):
        with tab.expect_navigation(url=re.compile(f"/{view}\\?")):
            hit(key)

    # Start, and see finds arrive with no reload.
    tab.goto(server.url)
    tab.get_by_text("Or give keywords").click()
    tab.get_by_label("Keywords").fill("heron")
    tab.get_by_label("Start pages (optional)").fill(f"{a.url()}\n{b.url('/far')}")
    tab.get_by_label("Stay on the sites").check()
    tab.get_by_label("Budget").fill("20")
    tab.mouse.move(0, 0)
    hit("Enter")
    expect(tab.locator(".pages > li").nth(1)).to_be_visible()
    expect(state).to_have_text("Crawling")

    # Mark by key, and take the mark back.
    hit("j")
    hit("j")
    entry = tab.locator(".pages > li:focus-within")
    hit("n")
    expect(entry).to_contain_text("You marked it not relevant")
    expect(tab.locator("#marked")).to_have_text("1")
    hit("n")
    expect(tab.locator("#marked")).to_have_text("0")

    # Pause, resume, and give it more.
    press("Pause")
    expect(state).to_have_text("Pausing")
    released.set()
    expect(state).to_have_text("Paused")
    press("Resume")
    expect(state).to_have_text("Budget used")
    expect(tab.locator("#fetched")).to_have_text("20")
    press("Fetch more")
    expect(state).to_have_text("Finished")
    expect(tab.locator("#fetched")).to_have_text(str(HERONS + STORKS + 3))

    # Search, and read a hostile page.
    hit("/")
    tab.keyboard.type("villain")
    with tab.expect_navigation():
        hit("Enter")
    hit("j")
    go("Enter", r"pages/-?\d+")
    expect(tab.locator("article h2")).to_have_text(hostile(a))
    go("Escape", "")
    expect(entry).to_contain_text("villain")

    # Block a site, and change the topic.
    go("3", "sites")
    press("Block localhost")
    expect(tab.locator("#blocked")).to_contain_text("localhost")
    press("Edit", "link")
    tab.get_by_label("Keywords").fill("stork")
    press("Save and crawl")
    expect(tab.locator("h1")).to_have_text("stork")
    expect(state).to_have_text("Finished")
    expect(tab.locator("#relevant")).to_have_text(str(STORKS))

    # Review, in a narrow window.
    tab.set_viewport_size({"width": 360, "height": 700})
    for key, view in (("1", ""), ("3", "sites"), ("4", "names"), ("5", "news"), ("2", "review")):
        go(key, view)
        assert tab.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth"), view
    offered = tab.locator("article h2").text_content()
    go("y", "review")
    expect(tab.locator("article h2")).not_to_have_text(offered)

    press("Download", "link")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        rows = {row["title"]: row["mark"] for row in csv.DictReader(file)}
    assert rows[offered] == "yes"
    assert {f"Stork {number}" for number in range(STORKS)} <= rows.keys()

    assert not faults
    assert all(url.startswith(f"http://{server.host}/") for url in requested)
    assert len(a.fetched) == len({*a.fetched}) == HERONS + STORKS + 2

    tab.wait_for_load_state()
    server.running.process.kill()
    expect(tab.locator("#trouble")).to_contain_text("The server does not answer")
