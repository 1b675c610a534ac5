"""What a trial costs in Docker before the model does anything: 40 trials that submit at once.

Usage: python benchmarks/startup.py IMAGE
"""

import sys
import time
from tempfile import TemporaryDirectory

from inspect_ai import eval, task_with
from replay import models, runs

from inspect_widesearch import wide_search
from inspect_widesearch.tools import ToolOptions

TRIALS = 40
SETUPS = {
    "the container alone": ToolOptions(fetch=False),
    "with our fetch server": ToolOptions(),
    "with the same server through mcp_server_sandbox, as on Kubernetes": ToolOptions("k8s"),
}


def main(image: str) -> None:
    for name, workspace in SETUPS.items():
        with TemporaryDirectory() as folder:
            task = wide_search(data=runs.rivers(folder), image=image, prompts="builtin")
            start = time.monotonic()
            (log,) = eval(
                task_with(task, setup=workspace.setup()),
                models.script(models.call("submit", answer=runs.RIGHT)),
                model_roles={"grader": models.grader()},
                epochs=TRIALS,
                log_dir=folder,
                display="none",
            )
            if runs.figures(log)["all/trials/scored"] != TRIALS:
                sys.exit(f"Not every trial was scored {name}.")
            print(f"{name}: {(time.monotonic() - start) / TRIALS:.2f} s a trial")


if __name__ == "__main__":
    main(sys.argv[1])
