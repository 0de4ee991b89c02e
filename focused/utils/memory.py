"""Make glibc hand freed memory back to the system. Other C libraries do that unasked."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK = 16 << 20


def release_free_memory() -> None:
    """Hand back all that is free now."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def release_large_blocks_at_once() -> None:
    """Otherwise glibc keeps blocks of up to 32 MB, such as each copy of a large page's text."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK)
