"""The downloader middleware that goes on searching while the crawl runs."""

from datetime import datetime
from itertools import cycle
from typing import Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response

from focused.core.components import (
    console_of,
    executor_of,
    frontier_of,
    is_focused,
    job_of,
    job_started,
    outcome_of,
)
from focused.core.meta import FINDINGS, NOT_A_PAGE, PAGE
from focused.discovery.search_client import SearchClient
from focused.discovery.search_plan import Query, SearchPlan
from focused.discovery.search_services import MediaWiki, SearchFailed
from focused.discovery.search_settings import SearchSettings
from focused.discovery.seed_search import MOST_SITES
from focused.errors import WrongCall
from focused.extract import Document, Link
from focused.frontier.frontier import Findings
from focused.job.run import Run
from focused.middlewares.actions import ActionMiddleware
from focused.middlewares.guard import GuardMiddleware
from focused.net.addresses import is_public
from focused.net.urls import hash_of, host_of
from focused.store import Entry, LinkKind, State, Turn
from focused.store.searches import Search
from focused.store.sources import Sources
from focused.strategies import TOP_PRIORITY
from focused.utils.messages import plural


class SearchMiddleware:
    """A search waits in the frontier like a link, so that it keeps to its host's delay.

    The entry's URL only names the search. The real request is made in the entry's turn.
    """

    _run: Run
    _client: SearchClient

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._job, self._frontier = crawler, job_of(crawler), frontier_of(crawler)
        self._executor, self._say = executor_of(crawler), console_of(crawler).say
        self._plan: SearchPlan | None = None
        self._last_key = 0
        self._searches = self._new_links = 0
        if self._job.options.search == "always":
            SearchSettings.given(crawler.settings).key()  # a wrong call fetches nothing
        crawler.signals.connect(self._on_start, job_started)
        crawler.signals.connect(self._on_idle, signals.spider_idle)
        crawler.signals.connect(self._on_close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        turn = self._frontier.turn_of(request)
        if turn is None or turn.entry.kind is not LinkKind.SEARCH:
            return None
        request.meta.update({NOT_A_PAGE: True, "dont_cache": True})
        if self._plan:  # an earlier run may have left the entry
            request.meta[FINDINGS] = await self._search(turn, self._plan)
        return Response(request.url, status=204)

    def process_response(self, request: Request, response: Response) -> Response:
        turn, page = self._frontier.turn_of(request), request.meta.get(PAGE)
        if self._plan and turn and page and not turn.entry.revisit:
            is_shown = "noindex" not in page.document.robots
            is_public = is_shown and self._is_public(request, response)
            self._plan.note_page(turn.entry, page, is_public=is_public)
            self._schedule(self._plan)
        return response

    async def _on_start(self, run: Run) -> None:
        if is_focused(self._crawler.spider):
            self._run = run
            try:
                self._plan = await self._executor.call(self._make_plan)
            except WrongCall as error:
                self._say(f"This run does not search: {error}")

    def _on_idle(self) -> None:
        may_go_on = self._plan and not outcome_of(self._crawler).error
        if self._plan and may_go_on and self._schedule(self._plan, is_idle=True):
            raise DontCloseSpider

    def _on_close(self) -> None:
        if self._searches:
            outcome_of(self._crawler).notes.append(
                f"Searched {plural(self._searches, 'more time')} while crawling, "
                f"and found {plural(self._new_links, 'new link')}."
            )

    def _make_plan(self) -> SearchPlan | None:
        """Return None if this run does not search."""
        store, options, topic = self._job.store, self._job.options, self._run.topic
        is_wanted = options.search == "always" or store.fact("began_with_search")
        if not is_wanted or options.search == "once" or options.limits.is_too_deep(1):
            return None
        settings = SearchSettings.given(self._crawler.settings).or_remembered(store.fact)
        self._client = SearchClient(self._crawler, settings, topic.language)
        service, scope = self._client.service, self._run.frontier.scope
        if isinstance(service, MediaWiki) and not scope.has_host(host_of(service.url)):
            raise WrongCall(f"{host_of(service.url)} is outside allowed_domains")
        if not settings.is_remembered:
            store.set_facts(settings.facts())
        self._sites = cycle(sorted(scope.domains)[: MOST_SITES * service.knows_sites] or [""])
        searches, self._topic_id = store.searches.all(), topic.fingerprint()
        times = (datetime.fromisoformat(each.asked_at).timestamp() for each in searches)
        self._client.note_requests(times)
        answered = {each.service for each in searches if not each.failure}
        known = [each for each in self._client.services if each.url in answered]
        self._client.services = known or self._client.services
        finds = {host: 0 for host, *_ in store.hosts()} | Sources(store.database).relevant_by_site()
        earlier = [each for each in searches if each.topic == self._topic_id]
        is_watch = self._run.watch is not None
        return SearchPlan(topic, earlier, finds, service.last_page, is_watch=is_watch)

    def _schedule(self, plan: SearchPlan, *, is_idle: bool = False) -> bool:
        """Let the next search wait in the frontier, if one is due. Return whether it is."""
        last = self._frontier.entry(self._last_key, None)
        if (last and last.state in (State.WAITING, State.TAKEN)) or self._frontier.limit_reached():
            return False
        if self._client.pause() and not is_idle:
            return False
        if (query := plan.next_query(is_idle=is_idle)) is None:
            return False
        text = query.text
        if " site:" not in text and (site := next(self._sites)):
            text += f" site:{site}"
        url = f"{self._client.service.url}?{urlencode({'q': text, 'pageno': query.page})}"
        # Workers that think of the same search make it once.
        self._last_key = hash_of(f"{self._run.number} {url}")
        self._frontier.add(Entry(self._last_key, url, host_of(url), kind=LinkKind.SEARCH), None)
        self._frontier.flush()
        return True

    async def _search(self, turn: Turn, plan: SearchPlan) -> Findings:
        asked = dict(parse_qsl(urlsplit(turn.entry.url).query))
        query, findings = Query(asked["q"], int(asked["pageno"])), Findings()
        search = Search(self._run.number, self._topic_id, self._client.service.url, *query)
        try:
            results = await self._client.search(*query)
        except SearchFailed as failure:
            self._plan, search.failure = None, str(failure)
            self._say(f"The crawl goes on without searching. No answer from {failure}")
        else:
            search.service, search.results = self._client.service.url, len(results)
            new = await self._rate(turn, results, findings)
            search.links = [entry.key for entry in new]
            findings.change.added = plan.note_results(query, results, new)
            for entry in findings.change.added:
                entry.offset = TOP_PRIORITY
                del findings.links[entry.key]  # a request for it would set its rank anew
            self._searches += 1
            self._new_links += len(search.links)
        await self._executor.call(self._job.store.searches.add, search)
        return findings

    async def _rate(self, turn: Turn, results: list[Link], findings: Findings) -> list[Entry]:
        """Have the results rated as a sitemap's links are. Return the new ones."""
        service = self._client.service
        if isinstance(service, MediaWiki):
            hosts = {host_of(link.url) for link in results}
            await self._executor.call(self._run.frontier.note_wikis, hosts)
        listing = Document(turn.entry.url, links=results, content_type="application/xml")
        listing.kind = "listing"
        await self._frontier.survey(turn, self._frontier.topic.assess(listing), findings)
        new = [entry for entry in findings.links.values() if entry.state is State.NEW]
        for entry in () if service.may_be_stored else (*new, *findings.change.shortened):
            entry.anchor = ""
        return new

    def _is_public(self, request: Request, response: Response) -> bool:
        """Whether anyone could have fetched this page. In doubt, it is private."""
        crawler, url = self._crawler, response.url
        actions = crawler.get_downloader_middleware(ActionMiddleware)
        if actions is None or actions.is_signed_in(request, url):
            return False
        if response.ip_address and not request.meta.get("proxy"):
            return is_public(str(response.ip_address))
        guard = crawler.get_downloader_middleware(GuardMiddleware)
        return guard is not None and not guard.may_be_private(url)
