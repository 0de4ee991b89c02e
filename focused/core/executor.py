"""Runs the calls that use the store, in order: on the reactor for SQLite, else on one thread."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from focused.errors import FocusedError
from focused.utils.steps import Steps, advance, pause

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


class StoreExecutor:
    """One thread keeps the frontier and the strategy free of locks. A failure ends the crawl."""

    def __init__(self, has_thread: bool, on_failure: Callable[[FocusedError], None]) -> None:
        self._thread = ThreadPoolExecutor(1) if has_thread else None
        self._on_failure = on_failure
        self._long_work = asyncio.Lock()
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

        Its first pause is only long enough for the pages that came with it to catch up.
        """
        done: tuple[Result] | None = await self.call(advance, steps)
        if not done:
            await asyncio.sleep(0)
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
