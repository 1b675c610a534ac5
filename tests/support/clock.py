"""Lets a time limit run out at the moment that a test chooses, with no waiting."""

import asyncio
import time
from contextlib import contextmanager
from unittest import mock
from weakref import WeakSet

LIMIT = 120
"""Longer than a test takes, and shorter than a provider's client waits for a reply."""


@contextmanager
def event_loop_clock():
    """Yields a function that moves the clock on by LIMIT. Any thread may call it."""
    loops, skipped = WeakSet(), []

    def now(loop):
        loops.add(loop)
        return time.monotonic() + sum(skipped)

    def skip():
        skipped.append(LIMIT)
        for loop in [loop for loop in list(loops) if loop.is_running()]:
            loop.call_soon_threadsafe(lambda: None)

    with mock.patch.object(asyncio.BaseEventLoop, "time", now):
        yield skip
