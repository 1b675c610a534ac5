"""What a trial costs in Docker before the model does anything, with the network fence and without it.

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


def seconds_a_trial(image: str, tools: ToolOptions, trials: int, fenced: bool) -> float:
    """Each trial submits at once."""
    without_fence = patch("inspect_widesearch.tools.toolbox.raise_fence")
    with TemporaryDirectory() as folder, nullcontext() if fenced else without_fence:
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
        a, b, c, d = (seconds_a_trial(image, tools, trials, fenced) for fenced in (False, True, True, False))
        print(f"{name}: {(b + c) / 2:.2f} s a trial, {(b + c) / (a + d):.2f} times as long as with no fence")
    through_inspect = seconds_a_trial(image, ToolOptions("k8s"), trials, False)
    print(f"with the fetch server through mcp_server_sandbox, as on Kubernetes: {through_inspect:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 20)
