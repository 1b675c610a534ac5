"""Measures how long a trial in Docker takes to start, with the firewall and without it.

Usage: python benchmarks/startup.py IMAGE [TRIALS]
"""

import sys
import time
from contextlib import nullcontext
from tempfile import TemporaryDirectory
from unittest.mock import patch

from inspect_ai import eval, task_with
from replay import models, runs

from inspect_widesearch import wide_search
from inspect_widesearch.tools import ToolOptions

SETUPS = {"the container alone": ToolOptions(fetch=False), "with the fetch server": ToolOptions()}


def seconds_a_trial(image: str, tools: ToolOptions, trials: int, firewall: bool) -> float:
    """Return the mean time of trials in which the model submits at once."""
    without_firewall = patch("inspect_widesearch.tools.toolbox.load_firewall")
    with TemporaryDirectory() as folder, nullcontext() if firewall else without_firewall:
        task = wide_search(data=runs.rivers(folder), image=image, prompts="builtin")
        start = time.monotonic()
        (log,) = eval(
            task_with(task, setup=tools.setup()),
            models.script(models.call("submit", answer=runs.RIGHT)),
            model_roles={"grader": models.grader()},
            epochs=trials,
            log_dir=folder,
            display="none",
        )
        if runs.figures(log)["all/trials/scored"] != trials:
            sys.exit("Not every trial was scored.")
        return (time.monotonic() - start) / trials


def main(image: str, trials: int) -> None:
    # The first run pays for the imports.
    seconds_a_trial(image, ToolOptions(), 1, True)
    for name, tools in SETUPS.items():
        # In this order, a load on the machine that rises or falls weighs on both alike.
        seconds = {True: 0.0, False: 0.0}
        for firewall in (False, True, True, False):
            seconds[firewall] += seconds_a_trial(image, tools, trials, firewall) / 2
        ratio = seconds[True] / seconds[False]
        print(f"{name}: {seconds[True]:.2f} s a trial, {ratio:.2f} times as long as with no firewall")
    through_inspect = seconds_a_trial(image, ToolOptions("k8s"), trials, False)
    print(f"with the fetch server through mcp_server_sandbox, as on Kubernetes: {through_inspect:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 20)
