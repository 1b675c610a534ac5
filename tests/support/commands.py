"""The real command-line programs, in processes of their own."""

import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from support.model_server import AGENT, GRADER

INSPECT = str(Path(sys.executable).with_name("inspect"))


def eval_command(data, *more, verb="eval"):
    options = [f"data={data}", "sandbox=local", "prompts=builtin"]
    return [
        *(INSPECT, verb, "inspect_widesearch/wide_search", "--model", f"openai/{AGENT}"),
        *("--model-role", f"grader=openai/{GRADER}", "--display", "plain"),
        *(part for option in options for part in ("-T", option)),
        *more,
    ]


def start(command, server, cwd):
    env = os.environ | server.env
    return subprocess.Popen(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def finish(command, server, cwd):
    with start(command, server, cwd) as process:
        output = process.communicate()[0]
    assert process.returncode == 0, output
    return output


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def wait_until(condition, what):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return result


def fetch_servers(pid=None):
    """The fetch servers that descend from a process, by default this one."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        try:
            if re.search(r"mcp_server_fetch|inspect_widesearch\.web", " ".join(child.cmdline())):
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found
