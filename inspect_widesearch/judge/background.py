"""Runs the model calls that are made outside an Inspect run on one event loop, in a thread of its own.

A model's HTTP client and Inspect's connection limit each belong to one loop. Shared by the loops of
several threads, they raise "bound to a different event loop" or never wake a waiting task.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from contextvars import Context
from typing import Any, TypeVar

import anyio
from inspect_ai.model import Model, get_model
from inspect_ai.util import current_span_id

from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.instructions import Decided, Decider, Instructions

T = TypeVar("T")

_starting = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}
"""The loops by process id. A forked worker inherits the loop without the thread that runs it."""


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Schedule a coroutine on this process's background loop, which is started at the first call."""
    with _starting:
        loop = _loops.get(os.getpid())
        if loop is None:
            loop = asyncio.new_event_loop()
            _loops[os.getpid()] = loop
            threading.Thread(target=loop.run_forever, name="widesearch-judge", daemon=True).start()
    # The context must be empty, or Inspect would add every request to the caller's transcript for ever.
    return Context().run(asyncio.run_coroutine_threadsafe, work, loop)


class BackgroundDecider:
    """Lets any thread, event loop or forked process use the decider that `build` makes of a model."""

    def __init__(self, model: Model, build: Callable[[Model], Decider]) -> None:
        self._model = model
        self._build = build
        self._first_process = os.getpid()
        self._deciders: dict[tuple[int, bool], Decider] = {}

    def _decider(self, in_sample: bool) -> Decider:
        """Return the decider for this process, inside or outside an Inspect sample.

        Each event loop needs a client of its own. Forks that shared one could read each other's replies.
        """
        place = os.getpid(), in_sample
        with _starting:
            if place not in self._deciders:
                unused = not self._deciders and os.getpid() == self._first_process
                self._deciders[place] = self._build(self._model if unused else _with_new_client(self._model))
            return self._deciders[place]

    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        if current_span_id() is not None:
            # This is an Inspect sample, whose transcript and connection limit should see the request.
            return await self._decider(in_sample=True).decide(instructions, items)
        future = submit(self._decider(in_sample=False).decide(instructions, items))
        try:
            if anyio.get_cancelled_exc_class() is asyncio.CancelledError:
                return await asyncio.wrap_future(future)
            # The caller runs under trio, which cannot await an asyncio future.
            return await anyio.to_thread.run_sync(future.result, abandon_on_cancel=True)
        finally:
            future.cancel()


def _with_new_client(model: Model) -> Model:
    connection: dict[str, Any] = {"base_url": model.explicit_base_url, "api_key": model.api.api_key}
    return get_model(str(model), config=model.config, memoize=False, **connection | model.model_args)
