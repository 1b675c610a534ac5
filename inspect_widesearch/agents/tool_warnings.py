"""Warns of tools that fared so badly that the scores may not be the model's."""

from collections import Counter
from collections.abc import Mapping

from inspect_widesearch.tools.use import ToolUse
from inspect_widesearch.transcript.ending import service_failures


def failure_warnings(totals: Mapping[str, ToolUse]) -> list[str]:
    """For each tool that failed in half its calls, or in a quarter through no doing of the agent's."""
    warnings = []
    for name, use in totals.items():
        if use.failed and (2 * use.failed >= use.calls or 4 * service_failures(name, use) >= use.calls):
            causes = ", ".join(f"{cause}: {n}" for cause, n in Counter(use.failures).most_common(3))
            warnings.append(
                f"{use.failed / use.calls:.0%} of the calls to {name} failed ({use.failed} of {use.calls}; "
                f"{causes}). The scores may say more of that tool than of the model."
            )
        elif use.empty and 2 * use.empty > use.calls:
            warnings.append(f"{use.empty / use.calls:.0%} of the {use.calls} calls to {name} found nothing.")
    return warnings
