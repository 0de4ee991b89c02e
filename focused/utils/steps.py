"""Long work that pauses now and then, so that the downloads go on meanwhile."""

import asyncio
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

Steps = Generator[None, None, Result]
"""Work that yields wherever other pages may be dealt with, and returns its result."""

LINKS_IN_A_STEP = 500
_PAUSE_SECONDS = 0.02
_SHIFT_SECONDS, _OTHERS_SHARE = 0.04, 3

_worked = threading.local()


def in_parts(items: Sequence[Item], size: int = LINKS_IN_A_STEP) -> Iterator[Sequence[Item]]:
    """Yield so many items at a time: by default, as many links as make a step."""
    for start in range(0, len(items), size):
        yield items[start : start + size]


async def pause() -> None:
    """Let other work go on. A download takes many turns of the event loop, so one would not do."""
    await asyncio.sleep(_PAUSE_SECONDS)


def give_way() -> None:
    """On a side thread, wait until others are idle, or have worked thrice as long as this one.

    Python would let it slow the reactor fivefold, since that lets go of the interpreter at every
    call of SQLite, NumPy or the system.
    """
    if threading.current_thread() is threading.main_thread():
        return
    if (work := time.thread_time() - getattr(_worked, "seconds", 0.0)) < _SHIFT_SECONDS:
        return
    enough = time.process_time() + _OTHERS_SHARE * min(work, 1)
    while (used := time.process_time()) < enough:
        time.sleep(_PAUSE_SECONDS)
        if time.process_time() - used < _PAUSE_SECONDS / 20:
            break
    _worked.seconds = time.thread_time()


def advance(steps: Steps[Result]) -> tuple[Result] | None:
    """Do one step. After the last one, return the result in a tuple, since it may be None."""
    try:
        next(steps)
    except StopIteration as end:
        return (end.value,)
    return None
