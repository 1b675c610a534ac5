"""Frames about how trials went, whatever they scored: how they stopped, and which calls failed."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from inspect_widesearch.analysis.runs import Run


def stops(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        (run.name, name.removeprefix("stop/"), int(sum(task.get(name, 0) for _, task in run.tasks)), share)
        for run in runs
        for name, share in run.reliability.items()
        if name.startswith("stop/")
    ]
    return pd.DataFrame(rows, columns=["run", "stop", "trials", "share"])


def failed_calls(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        (run.name, tool, cause, failed, use.calls, failed / use.calls)
        for run in runs
        for tool, use in sorted(run.tool_use.items())
        for cause, failed in [("all", use.failed), *Counter(use.failures).most_common()]
    ]
    return pd.DataFrame(rows, columns=["run", "tool", "cause", "failed", "calls", "share"])
