"""The child processes that read documents: their caps, their deaths and their ends."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import anyio
import psutil
import pytest

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.web import PageError
from inspect_widesearch.web.capped.cancelling import Threads
from inspect_widesearch.web.capped.child import Caps
from inspect_widesearch.web.capped.pool import Pool
from support import misbehaving
from support.commands import wait_until

pytestmark = pytest.mark.program

PAGE = (1000, "text/html")
PDF = (1000, "application/pdf")


@pytest.fixture
def pool():
    made = Pool(2)
    yield made
    made.close()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def pid_in(file):
    wait_until(file.exists, "the call has begun")
    return int(file.read_text())


@pytest.mark.parametrize("by_kernel", [True, False], ids=["as on Linux", "as on macOS and Windows"])
@pytest.mark.parametrize(
    ("call", "caps", "message"),
    [
        (misbehaving.hoard, Caps(megabytes=200), "it needs over 200 MB of memory"),
        (misbehaving.spin_in_native_code, Caps(cpu_seconds=0.5), "it takes over 0.5 seconds of CPU time"),
    ],
    ids=["memory", "time"],
)
def test_a_breach_of_a_cap_costs_one_call(pool, monkeypatch, by_kernel, call, caps, message):
    if by_kernel and sys.platform != "linux":
        pytest.skip("Only Linux enforces both caps.")
    # The timers are left out as on Windows, or they would do the watcher's work.
    no_timers = "" if by_kernel else "; import signal; signal.setitimer = lambda which, seconds: None"
    clock_aside = "; import inspect_widesearch.web.capped.child as child; child.STUCK = 1000"
    monkeypatch.setattr(pool, "_setup", f"import sys; sys.path[:] = {sys.path!r}{no_timers}{clock_aside}")
    pool.caps = caps._replace(by_kernel=by_kernel)
    with pytest.raises(PageError, match=message) as raised:
        pool.run(call, *PAGE)
    assert raised.value.cause == "too_large" and "Use another source" in str(raised.value)
    assert pool.run(partial(len, "four"), *PAGE) == 4


@pytest.mark.parametrize(
    ("call", "message", "cause"),
    [
        (os.abort, "MB of memory", "too_large"),
        (misbehaving.segfault, "crashed on it", "unreadable"),
        (partial(signal.raise_signal, signal.SIGKILL), "was killed", "other"),
        (partial(int, "x"), r"cannot be read \(ValueError\)", "unreadable"),
    ],
    ids=["abort", "segfault", "killed", "exception"],
)
def test_a_parser_that_fails_costs_one_call(pool, call, message, cause):
    with pytest.raises(PageError, match=message) as raised:
        pool.run(call, *PAGE)
    assert raised.value.cause == cause
    assert pool.run(misbehaving.chatter, *PAGE) == "text"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux refuses memory to a child.")
def test_the_text_of_a_parser_that_hides_its_lack_of_memory_is_not_used(pool):
    pool.caps = Caps(megabytes=200)
    with pytest.raises(PageError, match="over 200 MB"):
        pool.run(misbehaving.hoard_and_say_nothing, *PAGE)


def test_waiting_does_not_count_as_cpu_time_but_a_stuck_call_ends(pool):
    pool.caps = Caps(cpu_seconds=0.3)
    assert pool.run(partial(time.sleep, 0.5), *PAGE) is None
    with pytest.raises(PageError, match="got stuck") as raised:
        pool.run(partial(time.sleep, 100), *PAGE)
    assert raised.value.cause == "timeout"


def test_a_process_is_used_again_and_replaced_unseen_if_it_died_meanwhile(pool):
    pid = pool.run(os.getpid, *PAGE)
    assert pool.run(os.getpid, *PAGE) == pid != os.getpid()
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: has_ended(pid), "it is dead")
    assert pool.run(os.getpid, *PAGE) != pid


def test_a_child_has_none_of_the_keys(pool, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "a made-up key")
    assert pool.run(partial(misbehaving.variable, "SERPER_API_KEY"), *PAGE) is None


def test_a_process_that_cannot_start_is_not_blamed_on_the_page():
    with pytest.raises(ToolServiceError, match="could not be started"):
        Pool(1, setup="raise SystemExit(3)").run(os.getpid, *PAGE)


def test_event_loops_in_several_threads_share_a_few_processes(pool):
    threads = Threads(8)

    async def pids():
        return {await threads.run(partial(pool.run, os.getpid, *PAGE)) for _ in range(20)}

    with ThreadPoolExecutor(5) as executor:
        found = [executor.submit(anyio.run, pids) for _ in range(5)]
    assert len(set().union(*(each.result() for each in found))) <= 2


@pytest.mark.anyio
async def test_a_page_passes_long_documents_and_cancelling_those_stops_them(pool, tmp_path):
    threads, files, ended = Threads(8), [tmp_path / "a", tmp_path / "b"], threading.Semaphore(0)

    def read(file):
        try:
            pool.run(partial(misbehaving.wait_long, file), *PDF)
        finally:
            ended.release()

    async with anyio.create_task_group() as group:
        group.start_soon(threads.run, partial(read, files[0]))
        pid = await anyio.to_thread.run_sync(pid_in, files[0])
        group.start_soon(threads.run, partial(read, files[1]))
        assert await threads.run(partial(pool.run, os.getpid, *PAGE)) != pid
        group.cancel_scope.cancel()
    assert ended.acquire(timeout=50) and ended.acquire(timeout=50)
    assert has_ended(pid) and not files[1].exists()


UNGUARDED = """
import os, sys, time
from functools import partial
from inspect_widesearch.web.capped import pool
from support.misbehaving import wait_long

print("started", flush=True)
run = partial(pool.shared.run, size=1, content_type="text/html")
first = run(os.getpid)
if os.fork() == 0:
    print(first != run(os.getpid), flush=True)
    sys.stdin.read()
    os._exit(0)
run(partial(wait_long, sys.argv[1]))
"""


def test_a_script_needs_no_main_guard_may_fork_and_leaves_no_process_when_killed(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    paths = [str(Path(misbehaving.__file__).parents[1]), *sys.path]
    with subprocess.Popen(
        [sys.executable, script, tmp_path / "pid"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
    ) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == ["started\n", "True\n"]
        pid = pid_in(tmp_path / "pid")
        parent.kill()
        # The fork still runs, and must not keep its parent's reader alive.
        wait_until(lambda: has_ended(pid), "the reader has ended")
