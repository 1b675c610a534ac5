"""Warns of tools that fared so badly that the scores may not be the model's."""

from collections import Counter
from collections.abc import Mapping

from inspect_widesearch.tools.use import ToolUse
from inspect_widesearch.transcript.ending import service_failures


def failure_warnings(totals: Mapping[str, ToolUse]) -> list[str]:
    """Return a warning for each tool that failed or found nothing too often.

    Too often means that half of its calls failed, that a quarter failed through no doing of the agent's, or
    that more than half found nothing.
    """
    warnings = []
    for name, use in totals.items():
        half_failed = 2 * use.failed >= use.calls
        service_failed_a_quarter = 4 * service_failures(name, use) >= use.calls
        if use.failed and (half_failed or service_failed_a_quarter):
            causes = ", ".join(f"{cause}: {n}" for cause, n in Counter(use.failures).most_common(3))
            warnings.append(
                f"{use.failed / use.calls:.0%} of the calls to {name} failed ({use.failed} of {use.calls}; "
                f"{causes}). The scores may say more of that tool than of the model."
            )
        elif use.empty and 2 * use.empty > use.calls:
            warnings.append(f"{use.empty / use.calls:.0%} of the {use.calls} calls to {name} found nothing.")
    return warnings
