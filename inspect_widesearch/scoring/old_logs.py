"""Reads the scores that earlier releases stored."""

from collections.abc import Mapping
from typing import Any

UNRECORDED = "unrecorded"
"""This stands for what an older record did not store, such as the judge's settings in version 1."""

VERSION_1_REDUCER = "inspect_widesearch/n"
"""Inspect looks for our reducer under this name when it computes a version 1 log's metrics again."""


def upgraded(metadata: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a stored record in today's format. What it did not store is marked as unknown.

    A default would mislead there: no recorded failures, for example, would read as no failures.
    """
    traced = metadata.get("traced")
    if metadata["format"] == 3 and traced and traced.get("shown_only") is None:
        # Version 3 recorded that some sources were hidden, but not why.
        return {**metadata, "hidden": [UNRECORDED]}
    if metadata["format"] != 1:
        return metadata
    signature = metadata["signature"]
    if signature.get("judge"):
        signature = {**signature, "judge_settings": UNRECORDED}
    effort = metadata.get("effort")
    if effort:
        effort = {**effort, "failures_recorded": False}
    return {**metadata, "signature": signature, "effort": effort}
