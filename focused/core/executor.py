"""Runs the calls that use the store, in order: on the reactor for SQLite, else on one thread."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from focused.errors import FocusedError
from focused.utils.steps import Steps, advance, pause

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_IDLE_TURN_SECONDS, _LONGEST_WAIT_SECONDS = 0.0005, 0.15


class StoreExecutor:
    """One thread keeps the frontier and the strategy free of locks. A failure ends the crawl."""

    def __init__(self, has_thread: bool, on_failure: Callable[[FocusedError], None]) -> None:
        self._thread = ThreadPoolExecutor(1) if has_thread else None
        self._on_failure = on_failure
        self._long_work = asyncio.Lock()
        self._gathering: asyncio.Task[None] | None = None
        self._is_closed = False

    async def call(self, function: Callable[..., Result], *args: Any) -> Result:
        """Return what the function returns."""
        try:
            if self._thread is None:
                return function(*args)
            return await asyncio.get_running_loop().run_in_executor(self._thread, function, *args)
        except FocusedError as error:
            self._on_failure(error)
            raise

    async def call_in_steps(self, steps: Steps[Result]) -> Result:
        """Return the result of work that may be long. Only one such work runs at a time.

        At its first pause, the other pages that have arrived catch up with it, so that the
        strategy can rate them together. An idle crawl does not wait.
        """
        done: tuple[Result] | None = await self.call(advance, steps)
        if not done:
            if self._gathering is None or self._gathering.done():
                self._gathering = asyncio.create_task(_lull())
            await asyncio.shield(self._gathering)
            done = await self.call(advance, steps)
        if not done:
            async with self._long_work:
                while not done:
                    await pause()
                    done = await self.call(advance, steps)
        return done[0]

    def submit(
        self, function: Callable[[], Result], then: Callable[[Result], None] | None = None
    ) -> None:
        """Call a function without waiting for it. `then` gets its result, on the reactor."""

        def conclude(outcome: Callable[[], Result]) -> None:
            try:
                result = outcome()
            except FocusedError as error:
                self._on_failure(error)
            except Exception as error:
                logger.exception("The frontier failed")
                self._on_failure(FocusedError(f"the frontier failed: {error!r}"))
            else:
                if then:
                    then(result)

        if self._is_closed:
            return
        if self._thread is None:
            conclude(function)
        else:
            future = asyncio.get_running_loop().run_in_executor(self._thread, function)
            future.add_done_callback(lambda done: conclude(done.result))

    def close(self) -> None:
        """Wait for the calls that are under way, and ignore later submissions."""
        self._is_closed = True
        if self._thread:
            self._thread.shutdown()


async def _lull() -> None:
    """Wait a moment for a turn of the event loop that finds next to nothing to do."""
    began = now = time.thread_time()
    while now - began < _LONGEST_WAIT_SECONDS:
        await asyncio.sleep(0)
        before, now = now, time.thread_time()
        if now - before < _IDLE_TURN_SECONDS:
            return
