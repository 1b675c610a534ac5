"""Groups a run's trials that have no score by what went wrong, and says what can complete them."""

import textwrap
from typing import NamedTuple

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.trial import Trial

CAUSE_CHARACTERS = 300

UNGRADED = "left unscored, which `widesearch score LOG --only-unscored --grader MODEL` grades"
ERRORED = "errored or cancelled, which `inspect eval-retry LOG` runs again"
FAILED = "cut short by a fault that the log does not mark as an error, which only a new run makes up for"
INVALIDATED = "invalidated"


class Gap(NamedTuple):
    """The trials of one run that lack a score for the same reason."""

    state: str
    """This says what became of the trials, and what completes them. Backticks mark a command."""
    cause: str
    """This quotes the failure. It is empty if the log records none."""
    trials: list[Trial]


def gaps_of(run: Run) -> list[Gap]:
    """Return the run's gaps, with the largest first."""
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in run.trials:
        if trial.status != "scored":
            cause = textwrap.shorten(trial.cause, CAUSE_CHARACTERS, placeholder=" …")
            groups.setdefault((_state(trial), cause), []).append(trial)
    gaps = [Gap(state, cause, trials) for (state, cause), trials in groups.items()]
    return sorted(gaps, key=lambda gap: -len(gap.trials))


def _state(trial: Trial) -> str:
    if trial.status == "invalidated":
        return INVALIDATED
    if trial.status == "errored":
        return ERRORED
    # Regrading finds such a fault in an old log, for example a lost sub-agent. To grade the trial again would
    # find it again, and `inspect eval-retry` repeats only the trials that have an error.
    if trial.record and trial.record.blame:
        return FAILED
    return UNGRADED
