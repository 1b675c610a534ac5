"""The parent's end of one child process. It starts the process, sends it calls, and tells why it died."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, Any, cast

from inspect_widesearch.web.capped import child
from inspect_widesearch.web.capped.child import Caps, Reply, Request, send
from inspect_widesearch.web.errors import PageError, too_large

# The parent decides what Ctrl-C stops. The rest of the program comes through the pipe, since it may be long.
_START = (
    "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "exec(pickle.load(sys.stdin.buffer))"
)
_VARIABLES = (
    *("PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("PATH", "HOME", "LANG", "LC_ALL", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP"),
)
"""A child gets only these variables, which Python may need in order to start. So it has none of the keys."""
_WATCH_SECONDS = 0.02
_LONG_CALL = 2
"""A process is replaced after a call of this many CPU seconds, since Python keeps much of the memory used."""
_PIPE_ERRORS = (OSError, EOFError, pickle.UnpicklingError)


class NotRunningError(Exception):
    """The process was dead before it began a call, so the call is not to blame."""


class Process:
    """A child process that runs one call at a time. The code in `setup` lets it import this package."""

    def __init__(self, setup: str) -> None:
        env = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
        # glibc would reserve 64 MB for each thread, and the cap counts what is reserved.
        env["MALLOC_ARENA_MAX"] = "1"
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, "widesearch-reader"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=env,
        )
        self._requests = cast(IO[bytes], self._popen.stdin)
        self._replies = cast(IO[bytes], self._popen.stdout)
        self._breach: PageError | None = None
        self.is_reusable = True
        with suppress(OSError):  # The first call will find that the process is dead.
            send(self._requests, f"{setup}\nfrom {child.__name__} import serve\nserve()")

    def call(self, request: Request) -> Any:
        """Return what the request's call returns. Raise PageError if it fails or breaches a cap."""
        caps = request.caps
        self.is_reusable = False
        try:
            send(self._requests, request)
            pid = pickle.load(self._replies)
        except _PIPE_ERRORS:
            raise NotRunningError(f"it ended with status {self._status()}") from None
        try:
            with nullcontext() if caps.by_kernel else self._watched(pid, caps):
                reply: Reply = pickle.load(self._replies)
        except _PIPE_ERRORS:
            raise self._breach or _death(self._status(), caps) from None
        if reply.is_out_of_memory:
            raise _out_of_memory(caps)
        self.is_reusable = reply.cpu_seconds < _LONG_CALL
        if reply.error:
            raise PageError(*reply.error)
        return reply.result

    def kill(self) -> None:
        """End the process. Any thread may call this, and a call under way then fails."""
        self._popen.kill()

    def close(self) -> None:
        self._status()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()

    def disown(self) -> None:
        """Let go of the pipes in a fork of the parent, or they would stay open after the parent's end."""
        # The files cannot be closed, since a thread that the fork lacks may hold their locks.
        with open(os.devnull, "r+b") as nowhere:  # noqa: PTH123
            for pipe in (self._requests, self._replies):
                if not pipe.closed:
                    os.dup2(nowhere.fileno(), pipe.fileno(), inheritable=False)

    def _status(self) -> int:
        self.kill()
        return self._popen.wait()

    @contextmanager
    def _watched(self, pid: int, caps: Caps) -> Iterator[None]:
        """Enforce the caps from outside. On Windows we start a launcher, so the child tells its `pid`."""
        import psutil

        ended = threading.Event()

        def watch() -> None:
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                start = sum(process.cpu_times()[:2])
                while not self._breach and not ended.wait(_WATCH_SECONDS):
                    if process.memory_info().rss > caps.megabytes * 1_000_000:
                        self._breach = _out_of_memory(caps)
                    elif sum(process.cpu_times()[:2]) - start > caps.cpu_seconds:
                        self._breach = _out_of_time(caps)
                if self._breach:
                    self.kill()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
        if self._breach:
            raise self._breach


def _out_of_memory(caps: Caps) -> PageError:
    return too_large(f"it needs over {caps.megabytes:,} MB of memory")


def _out_of_time(caps: Caps) -> PageError:
    return too_large(f"it takes over {caps.cpu_seconds:g} seconds of CPU time")


def _death(status: int, caps: Caps) -> PageError:
    """Return the error for a process that ended with this status in the middle of a call."""
    if sys.platform != "win32":
        match -status:
            case signal.SIGPROF:
                return _out_of_time(caps)
            case signal.SIGABRT:  # This is how Rust and C++ end when they are refused memory.
                return _out_of_memory(caps)
            case signal.SIGALRM:
                return PageError("The reader got stuck, or the machine is overloaded. Try again.", "timeout")
            case signal.SIGKILL | signal.SIGTERM:
                return PageError("The reader was killed, perhaps for lack of memory. Try again.", "other")
    return PageError(
        "The reader crashed on it: it is damaged or too large. Use another source.", "unreadable"
    )
