"""Scrapy's `spider.state` for a spider that uses the add-on, kept without pickle."""

import logging
from pathlib import Path

from scrapy import Spider
from scrapy.extensions import spiderstate

from focused.exporters.storage import replacing
from focused.store.codec import decode, encode
from focused.store.files import STATE_FILE
from focused.store.pickles import converted

logger = logging.getLogger(__name__)


class SpiderState(spiderstate.SpiderState):
    def spider_opened(self, spider: Spider) -> None:
        pickled = Path(self.statefn)
        if self._path.exists():
            state, lost = decode(self._path.read_bytes())
        elif pickled.exists():
            state, lost = decode(converted(pickled.read_bytes()))
        else:
            state, lost = {}, set()
        spider.state = state  # type: ignore[attr-defined]
        if lost:
            logger.warning("spider.state is restored without %s.", sorted(lost))

    def spider_closed(self, spider: Spider) -> None:
        data, lost = encode(spider.state)  # type: ignore[attr-defined]
        with replacing(self._path) as file:
            file.write(data)
        if lost:
            logger.warning("spider.state holds what a job cannot keep: %s.", sorted(lost))

    @property
    def _path(self) -> Path:
        return Path(self.statefn).with_name(STATE_FILE)
