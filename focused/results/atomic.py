"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from focused.errors import FocusedError


@contextmanager
def writing(name: str) -> Iterator[None]:
    """Turn whatever keeps a file from being written into one line."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough
    except (OSError, UnicodeError) as error:
        raise FocusedError(
            f"cannot write {name}: {getattr(error, 'strerror', None) or error}"
        ) from None


@contextmanager
def replacing(path: Path, *, append: bool = False) -> Iterator[IO[bytes]]:
    """Yield a file that takes the path's place once all is written to it."""
    if path.exists() and not path.is_file():  # a pipe or a device must stay what it is
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{os.getpid()}{path.suffix}")
    try:
        with partial.open("wb") as file:
            if target.exists():
                shutil.copymode(target, partial)
                if append:
                    with target.open("rb") as earlier:
                        shutil.copyfileobj(earlier, file)
                    file.flush()
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
