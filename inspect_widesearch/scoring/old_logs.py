"""Reads the scores that earlier releases stored."""

from collections.abc import Mapping
from typing import Any

UNRECORDED = "unrecorded"
"""This stands for the judge's settings in a version 1 record, which did not store them."""

VERSION_1_REDUCER = "inspect_widesearch/n"
"""Inspect looks for our reducer under this name when it computes a version 1 log's metrics again."""


def upgraded(metadata: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a stored record in today's format. What version 1 did not store is marked as unknown.

    A default would mislead there: no recorded failures, for example, would read as no failures.
    """
    if metadata["format"] != 1:
        return metadata
    signature = metadata["signature"]
    if signature.get("judge"):
        signature = {**signature, "judge_settings": UNRECORDED}
    effort = metadata.get("effort")
    if effort:
        effort = {**effort, "failures_recorded": False}
    return {**metadata, "signature": signature, "effort": effort}
