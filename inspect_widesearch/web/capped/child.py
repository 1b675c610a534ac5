"""The loop of a child process, which runs one call after another under the caps that come with each."""

import os
import pickle
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, NamedTuple

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.effort import MOST_SECONDS

STUCK = 10
"""A call that uses no CPU time would never end. It is ended after this many times its cap, by the clock."""
_NEARLY_ALL = 0.98


class Caps(NamedTuple):
    """What one call may use."""

    megabytes: int = 1000
    cpu_seconds: float = MOST_SECONDS
    by_kernel: bool = sys.platform == "linux"
    """Whether the kernel enforces both caps. macOS ignores a limit on memory, and Windows has neither."""


class Request(NamedTuple):
    call: Callable[[], Any]
    caps: Caps


class Reply(NamedTuple):
    result: Any = None
    error: tuple[str, str] | None = None
    """The message and the cause of the PageError that the call raised."""
    is_out_of_memory: bool = False
    cpu_seconds: float = 0


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """Answer each request on standard input, first with this process's id and then with a `Reply`."""
    # What a parser prints must not get between the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # If a container runs out of memory, Linux should end this process and not the one that it serves.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests,), daemon=True).start()
    while True:
        _answer(requests.get(), replies)


def _receive(requests: SimpleQueue[Request]) -> None:
    """Pass on the requests. The pipe closes when the parent ends, and that ends even a call under way."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


def _answer(request: Request, replies: IO[bytes]) -> None:
    send(replies, os.getpid())
    start = time.process_time()
    if request.caps.by_kernel:
        _limit_memory(request.caps.megabytes)
    _set_timers(request.caps.cpu_seconds)
    earlier_peak = _peak_megabytes()
    reply = _run(request)
    _set_timers(0)
    # A parser in C that is refused memory may call the file damaged, or stop early without a word.
    if _peak_megabytes() > max(earlier_peak, _NEARLY_ALL * request.caps.megabytes):
        reply = Reply(is_out_of_memory=True)
    send(replies, reply._replace(cpu_seconds=time.process_time() - start))


def _run(request: Request) -> Reply:
    try:
        return Reply(request.call())
    except PageError as error:
        return Reply(error=(str(error), error.cause))
    except MemoryError:
        pass  # There is room for a reply only once the traceback is gone.
    except BaseException as error:  # A panic in Rust is no Exception.
        return Reply(error=(f"It cannot be read ({type(error).__name__}).", "unreadable"))
    return Reply(is_out_of_memory=True)


def _peak_megabytes() -> float:
    """Return the most address space that this process has held, or 0 where the system does not tell."""
    with suppress(OSError):
        if peak := re.search(rb"VmPeak:\s*(\d+) kB", Path("/proc/self/status").read_bytes()):
            return int(peak[1]) * 1024 / 1_000_000
    return 0


def _limit_memory(megabytes: int) -> None:
    import resource

    _, hard = resource.getrlimit(resource.RLIMIT_AS)
    wanted = megabytes * 1_000_000
    resource.setrlimit(resource.RLIMIT_AS, (wanted if hard < 0 else min(wanted, hard), hard))
    # A parser that aborts would otherwise leave a core file of that size.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _set_timers(cpu_seconds: float) -> None:
    """Have the kernel end this process after so many CPU seconds, or never if they are 0."""
    if sys.platform != "win32":
        # With no handler, these signals end a process even in the middle of native code.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        signal.setitimer(signal.ITIMER_REAL, cpu_seconds * STUCK)
