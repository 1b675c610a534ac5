"""Calls that do in a child process what a parser may do on a bad file."""

import ctypes
import os
import re
import time
from contextlib import suppress
from pathlib import Path


def hoard():
    """Take up to 600 MB, so that a cap that fails does not hurt the machine."""
    held = []
    for _ in range(60):
        held.append(b"x" * 10_000_000)
        time.sleep(0.005)


def hoard_and_say_nothing():
    held = []
    with suppress(MemoryError):
        while len(held) < 6000:
            held.append(b"x" * 100_000)
    return "the first part of the file"


def spin_in_native_code():
    re.match("(a+)+b", "a" * 33)


def segfault():
    ctypes.string_at(0)


def wait_long(pid_file):
    Path(f"{pid_file}.part").write_text(str(os.getpid()))
    Path(f"{pid_file}.part").rename(pid_file)
    time.sleep(100)


def variable(name):
    return os.environ.get(name)


def chatter():
    os.write(1, b"a parser's warning\n")
    return "text"
