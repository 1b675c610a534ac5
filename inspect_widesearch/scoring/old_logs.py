"""How the scores of earlier releases differ from today's."""

from collections.abc import Mapping
from typing import Any

UNRECORDED = "unrecorded"
"""Stands for the judge's settings in a version 1 record, which may have been any."""

VERSION_1_REDUCER = "inspect_widesearch/n"
"""The name by which Inspect looks for our reducer when it computes such a log's metrics again."""


def upgraded(metadata: Mapping[str, Any]) -> Mapping[str, Any]:
    """A stored record, with what its version left out marked as unknown where a default would mislead."""
    if metadata["format"] != 1:
        return metadata
    signature, effort = metadata["signature"], metadata.get("effort")
    return {
        **metadata,
        "signature": {**signature, "judge_settings": UNRECORDED} if signature.get("judge") else signature,
        "effort": effort and {**effort, "failures_recorded": False},
    }
