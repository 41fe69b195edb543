"""Shard after shard needs the same memory, and getting it from the system anew is slow."""

import ctypes
import os
import platform

# The numbers of glibc's settings, from its malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """Make all threads share what they free, and keep it for a while.

    This changes the whole process, so it is only for one that has no other job: the command, or a
    flow run on a worker. Call it before the libraries are imported.
    """
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,dirty_decay_ms:1500")  # for Polars
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        set_option = ctypes.CDLL(None).mallopt
        set_option(_ARENA_MAX, 1)
        set_option(_MMAP_THRESHOLD, 2**25)  # the most that it allows
        set_option(_TRIM_THRESHOLD, 2**30)  # a run hands memory back between its stages
