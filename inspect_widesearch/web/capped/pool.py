"""Keeps child processes warm, and lends one to each call."""

import atexit
import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.web.capped.cancelling import Threads, on_cancel, raise_if_cancelled
from inspect_widesearch.web.capped.child import Caps, Request
from inspect_widesearch.web.capped.process import NotRunningError, Process
from inspect_widesearch.web.reader.effort import cpu_seconds_for, is_ordinary_page

Result = TypeVar("Result")


class Pool:
    """At most `size` child processes, which any thread may use. Each starts only when a call needs it.

    `setup` is Python code that makes this package importable in a child. By default a child looks for
    modules where its parent does.
    """

    def __init__(self, size: int, setup: str = "") -> None:
        self.caps = Caps()
        self._size = size
        self._setup = setup
        self._all: set[Process] = set()
        self._begin()
        atexit.register(self.close)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._begin)

    def _begin(self) -> None:
        """Begin with no processes. A fork does so too, since those that it inherits are not its own."""
        for process in self._all:
            process.disown()
        self._all = set()
        self._idle: list[Process] = []
        self._places = threading.Semaphore(self._size)
        # One place is kept for ordinary pages, so that they do not queue behind long documents.
        self._slow_places = threading.Semaphore(max(self._size - 1, 1))

    def run(self, call: Callable[[], Result], size: int, content_type: str) -> Result:
        """Return what `call` returns in a child, or raise PageError if it fails or breaches a cap.

        `call` is a `partial` of a module's function. It works on a file of this size and type.
        """
        cpu_seconds = min(cpu_seconds_for(size), self.caps.cpu_seconds)
        request = Request(call, self.caps._replace(cpu_seconds=cpu_seconds))
        with nullcontext() if is_ordinary_page(size, content_type) else self._slow_places, self._places:
            raise_if_cancelled()
            while process := self._take_idle():
                with suppress(NotRunningError):
                    return cast(Result, self._call(process, request))
            try:
                return cast(Result, self._call(self._start(), request))
            except (NotRunningError, OSError) as error:
                raise ToolServiceError(
                    f"The process that reads pages could not be started with {sys.executable}: {error}. "
                    "Check that the machine has memory and processes to spare."
                ) from None

    def warm_up(self) -> None:
        """Start a process if there is none, so that it is ready sooner for the first call."""
        if not self._all:
            with suppress(OSError):  # The first call will report it.
                self._idle.append(self._start())

    def close(self) -> None:
        """End every process. A later call starts a new one."""
        for each in list(self._all):
            each.kill()
        while process := self._take_idle():
            self._discard(process)

    def _take_idle(self) -> Process | None:
        with suppress(IndexError):
            return self._idle.pop()
        return None

    def _start(self) -> Process:
        process = Process(self._setup or _same_path())
        self._all.add(process)
        return process

    def _call(self, process: Process, request: Request) -> Any:
        try:
            with on_cancel(process.kill):
                return process.call(request)
        finally:
            if process.is_reusable:
                self._idle.append(process)
            else:
                self._discard(process)

    def _discard(self, process: Process) -> None:
        self._all.discard(process)
        process.close()


def _same_path() -> str:
    # The package's own folder is added, since a notebook may have found it in a folder that it has left.
    folders = [*map(str, sys.path), str(Path(__file__).parents[3])]
    return f"import sys; sys.path[:] = {folders!r}"


shared = Pool(4)
"""This pool reads for every trial, event loop and thread of the process."""
waiting_threads = Threads(64)
"""These threads only wait for a child process, or for another call that is reading the same page."""
