"""Time the web page's views on the job of generated pages that benchmarks.search makes.

python -m benchmarks.serve [--pages 100000] [--job FOLDER]
"""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.search import REPEATS, generate
from focused.web import status
from focused.web.app import create_app
from focused.web.crawls import JobFolder

VIEWS = {
    "latest finds": "?order=latest&show=all",
    "best finds": "?order=best",
    "all pages, best first": "?order=best&show=all",
    "search, a rare word": "?q=heron&show=all",
    "search, a word of half the pages": "?q=people&show=all",
    "a page's text": "pages/777?",
    "review": "review?",
    "sites": "sites?",
    "names": "names?",
    "news": "news?",
}


def time_views(job: Path) -> None:
    client = create_app(JobFolder(job), "token").test_client()

    def seconds(view: str, is_changing: bool) -> float:
        if is_changing:
            status.CURVES.clear()
        start = time.process_time()
        response = client.get(f"/jobs/{job.name}/{view}&token=token")
        assert response.status_code == 200, response.text
        return time.process_time() - start

    print(f"{'CPU ms, median of ' + str(REPEATS):34} {'at rest':>8} {'changing':>9}")
    for name, view in VIEWS.items():
        changing, at_rest = (
            median(seconds(view, is_changing) for _ in range(REPEATS))
            for is_changing in (True, False)
        )
        print(f"{name:34} {at_rest * 1000:8.0f} {changing * 1000:9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--job", type=Path, help="keep the generated job here, or use it again")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.job or Path(scratch, "job")
        if not folder.exists():
            generate(folder, options.pages)
        time_views(folder.resolve())


if __name__ == "__main__":
    main()
