"""What a score stores in a log, beside its metrics."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.tracing import Cause
from inspect_widesearch.scoring.old_logs import UNRECORDED as UNRECORDED
from inspect_widesearch.scoring.old_logs import upgraded

LOG_FORMAT = 3
"""A new field has a default, so that earlier records are read as they stand. See also `old_logs`."""


class Signature(BaseModel):
    """What a score depends on besides the answer. Two results compare only if these agree."""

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
    """The digest of the user's corrections."""
    web: str | None = None
    """The identity of the archives that stood for the web. None is the live web."""

    def __str__(self) -> str:
        shown = self.model_dump(exclude_defaults=True)
        return "|".join(f"{name}:{value or 'none'}" for name, value in shown.items() if value != UNRECORDED)


def signature_differences(signatures: Sequence[Signature]) -> str:
    """Each field on which the signatures disagree, with its values; empty if they agree."""
    values = {
        name: dict.fromkeys(str(v or "none") for s in signatures if (v := getattr(s, name)) != UNRECORDED)
        for name in Signature.model_fields
    }
    return "; ".join(f"{name}: {' vs '.join(seen)}" for name, seen in values.items() if len(seen) > 1)


class Leak(BaseModel):
    """Evidence that an agent met the answer key."""

    sign: str
    where: str
    quote: str


class Effort(BaseModel):
    """What one trial took. The agent's figures include its sub-agents', but for `steps`."""

    steps: int
    sub_agents: int
    sub_agent_steps: int
    tool_calls: dict[str, int]
    agent_tokens: int
    judge_tokens: int
    seconds: float
    failed_sub_agents: int = 0
    cut_off_replies: int = 0
    """Replies that ended at the output limit."""
    failed_calls: dict[str, dict[str, int]] = {}
    """Of `tool_calls`, those that failed: by tool, then by cause."""
    empty_calls: dict[str, int] = {}
    """Of `tool_calls`, those to a web tool that worked and found nothing."""
    failures_recorded: bool = Field(default=True, exclude=True)
    """If not, an empty `failed_calls` means that nobody counted."""


class TraceFigures(BaseModel):
    """What a trial's trace says of its score. A summary reads these, and need not parse the trace."""

    metric: str
    """The headline, such as `item_f1`."""
    not_shown: float | None
    """The share of right cells that were shown nowhere. None without any, or if some sources are hidden."""
    shown_only: float | None
    """The metric, with those cells counted wrong. None if some sources are hidden."""
    lost: dict[Cause, float]
    """One minus the metric, by cause."""


class Record(BaseModel):
    """The metadata of one trial's score."""

    format: int = LOG_FORMAT
    benchmark: str | None = None
    """A key of `catalog.BENCHMARKS`. Version 1 has none."""
    signature: Signature
    stop: str | None = None
    """How our agent stopped."""
    leaks: list[Leak] | None = None
    """None when the answer came without a transcript to check."""
    effort: Effort | None = None
    cause: str | None = None
    """What failed, if the trial is unscored."""
    blame: str | None = None
    """Whose fault left the trial unscored: `provider`, `service`, `setup` or `other`."""
    grade: str | None = None
    """`Grade.to_json()`, or None for an unscored trial. As one string, it costs Inspect little to copy."""
    questions: str | None = None
    """What the judge was asked, with its verdicts, as JSON."""
    errata: str | None = None
    """The user's corrections to this task, as JSON."""
    trace: str | None = None
    """`Trace.to_json()`, or None without a grade or a transcript. Its passages are pages' own text."""
    traced: TraceFigures | None = None

    @classmethod
    def read(cls, metadata: Mapping[str, Any] | None) -> "Record | None":
        """The record in a score's metadata, or None if the score is another scorer's."""
        if not metadata or not {"format", "signature"} <= metadata.keys():
            return None
        if metadata["format"] > LOG_FORMAT:
            raise InputError(
                f"This log has format {metadata['format']}, and this release reads up to {LOG_FORMAT}. "
                "Upgrade inspect-widesearch."
            )
        return cls.model_validate(upgraded(metadata))
