"""Carries the cancellation of an async call to the child process that works for it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import anyio
from anyio.lowlevel import RunVar

Result = TypeVar("Result")


class AbandonedError(Exception):
    """Ends a thread whose caller was cancelled. Nobody is left to catch it."""


class _Caller:
    """The async call for which a thread works."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.is_cancelled = False
        self.kill: Callable[[], None] | None = None

    def cancel(self) -> None:
        with self.lock:
            self.is_cancelled = True
            if self.kill:
                self.kill()


_caller: ContextVar[_Caller] = ContextVar("caller")


class Threads:
    """Runs blocking functions that use a `Pool`, at most `count` at once in each event loop.

    These threads are apart from anyio's usual forty, so a queue of documents holds up no other work.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._limiter: RunVar[anyio.CapacityLimiter] = RunVar(f"threads_{id(self)}")

    async def run(self, function: Callable[[], Result]) -> Result:
        """Return what the function does. If this call is cancelled, its child process is killed."""
        limiter = self._limiter.get(None)
        if limiter is None:
            limiter = anyio.CapacityLimiter(self._count)
            self._limiter.set(limiter)
        caller = _Caller()

        def work() -> Result:
            _caller.set(caller)
            return function()

        try:
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)
        finally:
            caller.cancel()


def raise_if_cancelled() -> None:
    caller = _caller.get(None)
    if caller and caller.is_cancelled:
        raise AbandonedError


@contextmanager
def on_cancel(kill: Callable[[], None]) -> Iterator[None]:
    """Have `kill` called if this thread's caller is cancelled during the block."""
    caller = _caller.get(None) or _Caller()
    with caller.lock:
        raise_if_cancelled()
        caller.kill = kill
    try:
        yield
    finally:
        with caller.lock:
            caller.kill = None
            raise_if_cancelled()
