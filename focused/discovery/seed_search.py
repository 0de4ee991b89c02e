"""Finds seeds for a crawl that was given none, by asking a search service."""

from contextlib import suppress
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler

from focused.components import console_of, executor_of
from focused.discovery.search_results import NoService, SearchFailed, found_urls
from focused.discovery.search_services import (
    MOST_RESULTS,
    Endpoint,
    Service,
    endpoints_at,
    search_texts,
    wikipedia,
)
from focused.errors import FocusedError, WrongCall
from focused.failures import refusal_of, refusal_of_status
from focused.inputs.typed_urls import typed_url
from focused.job.job import Job
from focused.messages import plural
from focused.meta import NOT_A_PAGE
from focused.net.urls import host_of
from focused.scorers import Topic

_QUERY_WORDS = 10
_EXAMPLE_WORDS = 5
_MOST_SITES = 5
_GIVE_SEEDS = "Say where to start with -a seeds=URL,URL or -a seeds=FILE.txt"
_GIVE_CONTACT = '-s USER_AGENT="focusedbot/1.0 (you@example.org)"'
_WIKI_ADVICE = f"a wiki may want to know whom to contact: {_GIVE_CONTACT}"
_ADVICE = {
    (Service.MEDIAWIKI, 403): _WIKI_ADVICE,
    (Service.MEDIAWIKI, 429): f"too many requests, so try later; {_WIKI_ADVICE}",
    (Service.SEARXNG, 403): "json must be among search.formats in the instance's settings.yml",
    (Service.SEARXNG, 429): "too many requests, or the instance's limiter keeps programs out",
}


class SeedSearch:
    def __init__(self, crawler: Crawler, job: Job, topic: Topic) -> None:
        self._crawler, self._job, self._topic = crawler, job, topic
        self._say = console_of(crawler).say
        scope = job.scope()
        # With allowed_domains=seeds, it is the results that decide which hosts are in scope.
        self._scope = replace(scope, domains=frozenset()) if job.options.keeps_to_seeds else scope
        name = crawler.settings["FOCUSED_SEARCH_SERVICE"]
        service = Service.named(name) if name else None
        if job.search_url:
            self._endpoints = endpoints_at(job.search_url, service)
        elif service is Service.SEARXNG:
            raise WrongCall("FOCUSED_SEARCH_SERVICE=searxng needs FOCUSED_SEARCH_URL too")
        else:
            self._endpoints = [wikipedia(topic.language)]

    async def seeds(self) -> list[str]:
        if not self._job.search_url:
            if not self._scope.has_host(host_of(self._endpoints[0].url)):
                return self._front_pages("Wikipedia is outside allowed_domains")
            self._ask_for_contact()
        found = await self._search()
        if not any(self._scope.has_host(host_of(url)) for url in found) and self._scope.domains:
            return self._front_pages("The search found nothing inside allowed_domains")
        if not found:
            raise FocusedError(f"{self._endpoints[0]} found nothing for the topic\n{_GIVE_SEEDS}")
        wanted = [url for url in found if not self._scope.refusal(url)]
        if not wanted:
            reasons = ", ".join(sorted({str(self._scope.refusal(url)) for url in found}))
            raise FocusedError(f"no search result is in scope ({reasons})\n{_GIVE_SEEDS}")
        left_out = f", {len(found) - len(wanted):,} out of scope" * (len(found) > len(wanted))
        self._say(f"The search gave {plural(len(found), 'result')}{left_out}.")
        await executor_of(self._crawler).call(
            self._job.store.set_fact, "search_url", self._job.search_url
        )
        return wanted[:MOST_RESULTS]

    async def _search(self) -> list[str]:
        """Return the results of the first search that has any."""
        topic = self._topic
        words = topic.strongest_words(_EXAMPLE_WORDS if topic.examples else _QUERY_WORDS)
        for text in search_texts(words, len(topic.query.clauses) if topic.query else 0):
            if found := await self._ask(text):
                return found + await self._search_sites(text, found)
        return []

    async def _search_sites(self, text: str, found: list[str]) -> list[str]:
        """A search of the whole web seldom hits allowed_domains, unless it is told to."""
        has_hit = any(self._scope.has_host(host_of(url)) for url in found)
        if has_hit or self._endpoints[0].service is not Service.SEARXNG:
            return []
        more = []
        with suppress(FocusedError):  # the front pages are still there to start from
            for domain in sorted(self._scope.domains)[:_MOST_SITES]:
                more += await self._ask(f"{text} site:{domain}")
        return [url for url in dict.fromkeys(more) if url not in found]

    async def _ask(self, text: str) -> list[str]:
        """Try each place where the API may be, and keep to the one that answers."""
        failures = []
        for endpoint in self._endpoints:
            self._say(f"Asking {endpoint} for seeds: {text}")
            try:
                found = await self._call(endpoint, text)
            except SearchFailed as failure:
                failures.append(f"{endpoint}: {failure}")
                if not isinstance(failure, NoService):
                    break
            else:
                self._endpoints = [endpoint]
                return found
        causes = "\n  nor ".join(failures)
        raise FocusedError(f"cannot get seeds from {causes}\n{_GIVE_SEEDS}")

    async def _call(self, endpoint: Endpoint, text: str) -> list[str]:
        request = Request(
            endpoint.search_url(text, self._topic.language),
            headers={"Accept": "application/json"},
            # robots.txt is for crawling, and Wikipedia's shuts out the path of its own API.
            meta={NOT_A_PAGE: True, "dont_obey_robotstxt": True, "verbatim_url": True},
        )
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            raise SearchFailed(refusal_of(error).reason) from None
        if (status := response.status) == 200:
            return found_urls(response.body, response.url)
        reason = refusal_of_status(status).reason
        if advice := _ADVICE.get((endpoint.service, status)):
            reason += f" ({advice})"
        raise NoService(reason) if status in (400, 403, 404, 405) else SearchFailed(reason)

    def _ask_for_contact(self) -> None:
        user_agent = self._crawler.settings["USER_AGENT"] or ""
        if "@" not in user_agent and "://" not in user_agent:
            self._say(f"Wikipedia asks each crawler for a way to reach its user: {_GIVE_CONTACT}")

    def _front_pages(self, why: str) -> list[str]:
        self._say(f"{why}, so the crawl starts at the front pages of those hosts.")
        return [*dict.fromkeys(map(_front_page, self._domains_as_typed()))]

    def _domains_as_typed(self) -> list[str]:
        """The scope ignores a scheme and a port, but they say where a site is."""
        return self._job.arguments["allowed_domains"].replace(",", " ").split()


def _front_page(domain: str) -> str:
    name = domain.removeprefix("*").removeprefix(".")
    try:
        return typed_url(name)
    except WrongCall:
        raise FocusedError(f"{domain} is no site to start at\n{_GIVE_SEEDS}") from None
