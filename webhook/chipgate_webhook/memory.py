"""Keeps the process's size and pauses close to what its reviews need."""

import ctypes
import gc
import sys

from chipgate_webhook.background import Background

_TRIM_SECONDS = 2


def tune_memory(background: Background) -> None:
    """Call it once everything is loaded."""
    gc.freeze()  # what is loaded stays, so no review need wait while the collector walks it
    gc.set_threshold(20_000)  # a large review is thousands of objects, none of them in a cycle
    # glibc keeps what a burst of large reviews has freed, and the pod is charged for it. Other allocators lack this.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        background.repeat("memory", lambda: trim(ctypes.c_size_t(0)), _TRIM_SECONDS)
