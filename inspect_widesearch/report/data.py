"""The report's figures as JSON and CSV, for scripts."""

import json
from typing import Any

import pandas as pd

from inspect_widesearch.analysis import Results
from inspect_widesearch.errors import one_line

JSON_FORMAT = 2
"""Raise this number when a field is removed or changes its meaning."""

FRAMES = (
    *("runs", "summary", "differences", "moves", "losses", "breakdowns"),
    *("effort", "at_k", "second_pass", "stale_gold", "trials"),
    *("settings", "cell_losses", "stops", "failed_calls", "projections", "published"),
    *("costs", "spending", "discovery", "discovery_curves"),
    *("shown", "causes", "lost_points"),
)


def as_json(results: Results) -> str:
    frames = {name: _records(getattr(results, name)) for name in FRAMES}
    document = {"format": JSON_FORMAT, "warnings": results.warnings, **frames}
    # The JSON is ASCII, so that no model's text reaches a terminal as a control code.
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def as_csv(results: Results) -> str:
    """Return the summary as CSV.

    Each row repeats its run's coverage, signature and settings, so that a filtered sheet still shows them.
    """
    runs = results.runs.drop(columns="logs").merge(results.settings.drop(columns="model"), on="run")
    frame = runs[["run"]].merge(results.summary, how="left").merge(runs, on="run")
    return frame.astype({"tasks": "Int64"}).map(_inert).to_csv(index=False, lineterminator="\n")


def _inert(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
