"""The record that a score stores in a log, beside its metrics."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from inspect_widesearch.catalog import benchmark_named
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.losses import Account, Cause
from inspect_widesearch.scoring.old_logs import UNRECORDED as UNRECORDED
from inspect_widesearch.scoring.old_logs import upgraded
from inspect_widesearch.transcript.record import Hidden

LOG_FORMAT = 4
"""The record's format. Give each new field a default, so that older records still open (see `old_logs`)."""


class Signature(BaseModel):
    """Everything that a score depends on besides the answer. Two results compare only if these agree."""

    model_config = ConfigDict(frozen=True)

    rules: str
    rules_version: int
    dataset: str
    """The fingerprint of the whole dataset, before any filter."""
    judge: str | None
    prompts: str | None
    """The prompt set: `official`, `builtin`, or `custom-` and a digest."""
    judge_settings: str | None = None
    """The judge's settings that can change a verdict, where they are not our defaults."""
    errata: str | None = None
    """The digest of the user's errata."""
    web: str | None = None
    """The identity of the archives or the synthetic web that the run used, or None for the live web."""

    def __str__(self) -> str:
        shown = self.model_dump(exclude_defaults=True)
        return "|".join(f"{name}:{value or 'none'}" for name, value in shown.items() if value != UNRECORDED)


def signature_differences(signatures: Sequence[Signature]) -> str:
    """Describe where the signatures disagree, as in `rules: official vs corrected`, or return ""."""
    differences = []
    for name in Signature.model_fields:
        values = [getattr(signature, name) for signature in signatures]
        distinct = dict.fromkeys(str(value or "none") for value in values if value != UNRECORDED)
        if len(distinct) > 1:
            differences.append(f"{name}: {' vs '.join(distinct)}")
    return "; ".join(differences)


class Leak(BaseModel):
    """Evidence that an agent saw the answer key."""

    sign: str
    where: str
    quote: str


class Effort(BaseModel):
    """The work that one trial took. The agent's figures include its sub-agents', except for `steps`."""

    steps: int
    sub_agents: int
    sub_agent_steps: int
    tool_calls: dict[str, int]
    agent_tokens: int
    judge_tokens: int
    seconds: float
    max_calls: int | None = None
    """The trial's budget of tool calls, or None if it had none."""
    failed_sub_agents: int = 0
    cut_off_replies: int = 0
    """The number of replies that ended at the output limit."""
    failed_calls: dict[str, dict[str, int]] = {}
    """The number of `tool_calls` that failed, by tool and then by cause."""
    empty_calls: dict[str, int] = {}
    """The number of `tool_calls` to each web tool that worked but found nothing."""
    failures_recorded: bool = Field(default=True, exclude=True)
    """This is False in a version 1 record, where an empty `failed_calls` means that nobody counted."""


class TraceFigures(BaseModel):
    """The figures that a trial's trace gives, stored so that a summary need not parse the trace."""

    metric: str
    """The name of the headline metric, such as `item_f1`."""
    not_shown: float | None
    """The share of right cells that the agent was never shown.

    It is None if no cell is right, or if some of what the agent read is hidden from us.
    """
    shown_only: float | None
    """The metric with the cells not shown counted as wrong, or None if some sources are hidden."""


class Discovery(BaseModel):
    """The number of the gold's cells that each of a trial's calls was the first to show."""

    gold_cells: int
    """The number of the gold's cells that have a value."""
    new_cells: list[int]
    """There is a number for each call that counts, in the order in which the results came."""


NoCurve = Literal["no_messages", "no_trace", "hidden_calls", "other_tools"]
"""These are the reasons why a trial has no `Discovery`. `analysis.discovery` puts them into words."""


class Record(BaseModel):
    """The metadata of one trial's score."""

    format: int = LOG_FORMAT
    benchmark: str | None = None
    """The benchmark's key in `catalog.BENCHMARKS`. A version 1 record has none."""
    signature: Signature
    stop: str | None = None
    """The way in which our agent stopped."""
    leaks: list[Leak] | None = None
    """The evidence of leaks, or None if the answer came without a transcript to check."""
    effort: Effort | None = None
    calls: int | None = None
    """The calls, counted as a budget counts them. It is None if some are hidden, and before format 4."""
    discovery: Discovery | NoCurve | None = None
    """This is None for an unscored trial, and before format 4."""
    cause: str | None = None
    """This says what failed, if the trial is unscored."""
    blame: str | None = None
    """This says whose fault left the trial unscored: `provider`, `service`, `setup` or `other`."""
    grade: str | None = None
    """`Grade.to_json()`, or None for an unscored trial. It is one string, which Inspect copies quickly."""
    questions: str | None = None
    """The questions to the judge, with its verdicts, as JSON."""
    errata: str | None = None
    """The user's errata for this task, as JSON."""
    trace: str | None = None
    """`Trace.to_json()`, or None without a grade or a transcript. It quotes text from web pages."""
    traced: TraceFigures | None = None
    no_trace: Cause | None = None
    """This says why a graded trial has no trace: `no_messages`, `trace_timed_out` or `trace_failed`."""
    hidden: list[str] = []
    """These are the reasons why the log lacks some of what the agent read, as `Hidden` names them."""
    lost: Account | None = None
    """The points lost, by kind and cause, add up to one minus the headline. Before format 4 this is None."""

    @property
    def headline(self) -> str:
        """The name of the metric that `lost` and `traced` explain."""
        return benchmark_named(self.benchmark or "wide_search").headline_under(self.signature.rules)

    @property
    def leaked(self) -> bool | None:
        """Whether the leak check flagged the trial, or None if it could not see the agent's sources.

        An image that could not be read does not count as a hidden source, since its URL was checked.
        """
        if self.leaks:
            return True
        if self.leaks is None or set(self.hidden) - {Hidden.NOT_TEXT}:
            return None
        return False

    @classmethod
    def read(cls, metadata: Mapping[str, Any] | None) -> "Record | None":
        """Return the record in a score's metadata, or None if the score is another scorer's."""
        if not metadata or not {"format", "signature"} <= metadata.keys():
            return None
        if metadata["format"] > LOG_FORMAT:
            raise InputError(
                f"This log has format {metadata['format']}, and this release reads up to {LOG_FORMAT}. "
                "Upgrade inspect-widesearch."
            )
        return cls.model_validate(upgraded(metadata))
