"""Keeps a long-lived process from holding on to memory that it has freed."""

import ctypes
import sys


def limit_idle_memory() -> None:
    """By default glibc keeps what each short-lived thread has freed, until the server's size doubles."""
    trim_threshold, mmap_threshold = -1, -3
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(trim_threshold, 4_000_000)
        mallopt(mmap_threshold, 1_000_000)
