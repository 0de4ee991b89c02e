"""The jobs in a folder."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from textwrap import wrap

from focused.errors import WrongCall
from focused.store import open_store
from focused.store.files import OWN_FILES
from focused.web.crawls import Crawl, FolderCrawl, job_files

_NAME = re.compile(r"\w(?:[\w .-]{0,58}\w)?")
_LETTERS_IN_A_NAME = 32


class JobFolder:
    """`settings` are `NAME=VALUE` pairs for every crawl that is started."""

    def __init__(self, path: Path, settings: Sequence[str] = (), shared_job: str = "") -> None:
        """A `shared_job` is the URL of one in PostgreSQL, which is shown beside the folder's."""
        self.path = path.resolve()
        self.settings = settings
        self._crawls: dict[Path, FolderCrawl] = {}
        self._shared: dict[str, Crawl] = {}
        if shared_job:
            with open_store(shared_job) as store:
                name = f"{store.name.partition('?job=')[2] or 'focused'} (shared)"
            self._shared[name] = Crawl(shared_job, name)

    def crawls(self) -> dict[str, Crawl]:
        """Return the jobs by name. The folder itself may be one, and no link leads out of it."""
        inside = [path for path in self.path.iterdir() if not path.is_symlink()]
        paths = filter(job_files, [self.path, *inside])
        found = {path.name: self._crawl(path) for path in paths if path.name.isprintable()}
        return {**found, **self._shared}

    def create(self, name: str, topic: str) -> FolderCrawl:
        """Make a job's folder. Without a name, it is named after its topic."""
        if name:
            self._check_new_name(name)
        words = " ".join(re.findall(r"[^\W_]+", topic.lower()))
        stem = (wrap(words, _LETTERS_IN_A_NAME) or ["crawl"])[0].replace(" ", "-")
        for number in count(1):
            path = self.path / (name or (f"{stem}-{number}" if number > 1 else stem))
            try:
                path.mkdir()
                break
            except FileExistsError:
                if name:
                    raise
        return self._crawl(path)

    def rename(self, crawl: FolderCrawl, name: str) -> FolderCrawl:
        """Stop a job's crawl, and give its folder another name."""
        if name == crawl.name:
            return crawl
        if crawl.path == self.path:
            raise WrongCall("the page is open on this very folder, so it cannot rename it")
        self._check_new_name(name)
        with crawl.lock:
            crawl.close()
            del self._crawls[crawl.path]
            return self._crawl(crawl.path.rename(self.path / name))

    def delete(self, crawl: FolderCrawl) -> None:
        """Stop a job's crawl, and remove its files. Other files stay, and so does their folder."""
        with crawl.lock:
            crawl.close()
            self._crawls.pop(crawl.path, None)
            for name in OWN_FILES:
                (crawl.path / name).unlink(missing_ok=True)
            if crawl.path != self.path and not any(crawl.path.iterdir()):
                crawl.path.rmdir()

    def _check_new_name(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise WrongCall("a name has up to 60 letters, digits, spaces, dots and hyphens")
        if os.path.lexists(self.path / name):
            raise WrongCall(f"the folder already has something named {name!r}")

    def _crawl(self, path: Path) -> FolderCrawl:
        if path not in self._crawls:
            self._crawls.setdefault(path, FolderCrawl(path, self.settings))
        return self._crawls[path]


def made_folder(name: str) -> Path:
    """Return a folder for jobs, and make it if it is missing."""
    path = Path(name).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WrongCall(f"cannot keep jobs in {path}: {error.strerror}") from None
    return path
