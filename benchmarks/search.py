"""Measure the CPU time of search, export and report on a job of generated pages.

    python -m benchmarks.search [--pages 100000] [--job FOLDER]

A page has 400 words, drawn by their frequencies from the 30,000 commonest words of English.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from wordfreq import top_n_list, word_frequency

from focused.results.hits import search
from focused.results.kept_job import KeptJob
from focused.scorers import Topic
from focused.store import Change, Entry, Record, State, Turn, open_store
from focused.store.record import timestamp

TOPIC = "river birds"
QUERIES = (
    *("heron", "climate", "river birds", "solar energy policy", "(dog cat) food -fish"),
    *('"new york"', "file system", "people", '"to be or not to be"'),
)
WORDS_IN_A_PAGE = 400
REPEATS = 5


def generate(folder: Path, pages: int) -> None:
    topic, chance = Topic(TOPIC), Random(1)
    words = [word for word in top_n_list("en", 30_000) if word.isascii() and word.isalpha()]
    weights = list(accumulate(word_frequency(word, "en") for word in words))
    token_of = {word: " ".join(topic.analyzer.tokens(word, "en")) for word in words}
    with open_store(str(folder), write=True) as store:
        store.set_fact("arguments", {"query": TOPIC})
        store.set_fact("topic", topic.snapshot())
        for number in range(1, pages + 1):
            drawn = chance.choices(words, cum_weights=weights, k=WORDS_IN_A_PAGE)
            tokens = [token_of[word] for word in drawn]
            page = Record(number, _url(number), number=number, language="en", text=" ".join(drawn))
            page.title, page.snippet = " ".join(drawn[-6:]), page.text[:240]
            page.score = ("river" in tokens) / 2 + ("bird" in tokens) / 2
            page.relevant, page.parent = page.score == 1, _url(number // 4)
            page.site, page.confidence = f"site{number % 1000}.test", chance.random()
            page.fetched_at = page.changed_at = timestamp()
            turn = Turn(Entry(number, page.url, page.site, state=State.FETCHED), page.site)
            indexed = " ".join(tokens[-6:]), "", " ".join(tokens)
            store.apply(Change(turn, added=[turn.entry], record=page, words=indexed))
            if number % 1000 == 0:
                store.database.commit()
        store.recount_waiting()
        store.database.commit()


def _url(number: int) -> str:
    return f"http://site{number % 1000}.test/pages/{number}" if number else ""


def time_query(folder: Path, text: str) -> float:
    """Open the job anew, as the command does, and find ten hits with their snippets."""
    start = time.process_time()
    with open_store(str(folder)) as store:
        job = KeptJob(store)
        search(job, job.read_query(text), top=10)
    return time.process_time() - start


def time_command(*words: object) -> str:
    process = subprocess.Popen([sys.executable, "-m", "scrapy", *map(str, words)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"scrapy {words[0]} failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB at most"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--job", type=Path, help="keep the generated job here, or use it again")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.job or Path(scratch, "job")
        if not folder.exists():
            # A command's peak memory includes its parent's, so this process must stay small.
            with ProcessPoolExecutor(1) as apart:
                apart.submit(generate, folder, options.pages).result()
        for name in ("pages.jsonl", "pages.parquet", "pages.xlsx"):
            print(f"export {name}:", time_command("export", folder, "-O", Path(scratch, name)))
        report = Path(scratch, "report.html")
        print("report:", time_command("report", folder, "-o", report, "--no-entities"))
        print(f"report size: {report.stat().st_size / 1000:.0f} kB")
        print(f"{'query':24} {'pages':>8} {'ms':>6}   (median of {REPEATS})")
        for text in QUERIES:
            seconds = median(time_query(folder, text) for _ in range(REPEATS))
            with open_store(str(folder)) as store:
                job = KeptJob(store)
                [match] = job.matches(job.read_query(text))
                print(f"{text:24} {len(store.index.search(match)):8,} {seconds * 1000:6.0f}")


if __name__ == "__main__":
    main()
