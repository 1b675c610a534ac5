"""Reads the calls, the tokens and the money that one trial took, for the agent and for the judge."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from inspect_ai.model import ModelUsage

from inspect_widesearch.analysis.header import Header
from inspect_widesearch.logs import LoggedTrial
from inspect_widesearch.scoring.calls import lost_calls
from inspect_widesearch.scoring.record import Record
from inspect_widesearch.transcript.record import SUB_AGENTS_TOOL


class Usage(NamedTuple):
    """The tokens and the dollars of the agent or of the judge. A figure that is not known is NaN."""

    input_tokens: float = math.nan
    """These are the input tokens that were not read from the provider's cache."""
    cached_tokens: float = math.nan
    output_tokens: float = math.nan
    cost: float = math.nan


class Spending(NamedTuple):
    agent: Usage
    """This includes the sub-agents, and any other model that the agent or its tools called."""
    judge: Usage

    @property
    def cost(self) -> float:
        return self.agent.cost + self.judge.cost

    def columns(self) -> dict[str, float]:
        """Return the figures by their names in the frames, such as `judge_cost`."""
        return dict(zip(SPENDING_COLUMNS, (*self.agent, *self.judge), strict=True))


SPENDING_COLUMNS = tuple(f"{who}_{part}" for who in Spending._fields for part in Usage._fields)


def calls_of(record: Record, header: Header) -> int | None:
    """Return a trial's calls as a budget counts them, or None if they are not known."""
    # The count would flatter an agent that was shown the gold by calls that it leaves out.
    if record.discovery == "other_tools":
        return None
    if record.format >= 4 or record.effort is None:
        return record.calls
    # An older record has only each tool's calls and failures, and may lack the calls that a provider ran.
    if header.options.get("agent") == "hosted" or header.options.get("search") == "native":
        return None
    total = 0
    for tool, calls in record.effort.tool_calls.items():
        failures = record.effort.failed_calls.get(tool, {})
        if tool != SUB_AGENTS_TOOL:
            lost = lost_calls(tool, failures)
            total += calls - lost - failures.get("bad_arguments", 0)
    return total


def read_spending(logged: LoggedTrial, model: str, regraded: bool) -> Spending:
    """Return what a trial of this model took, from the usage that Inspect logged."""
    record = logged.outcome.record
    last_grading_tokens = record.effort.judge_tokens if record and record.effort else 0
    grader = logged.role_usage.get("grader")
    if grader is None and last_grading_tokens:
        # The judge was asked, but the log does not tell its usage from the agent's.
        return Spending(Usage(), Usage())
    grader = grader or ModelUsage(total_cost=0)
    judge = _added_up([grader])
    agent = _agent(logged, grader) if model in logged.model_usage else Usage()
    # `widesearch score` knows no prices, so Inspect added its tokens to the judge's, but not their cost.
    if regraded and last_grading_tokens not in (0, grader.total_tokens):
        judge = judge._replace(cost=math.nan)
    return Spending(agent, judge)


def _agent(logged: LoggedTrial, grader: ModelUsage) -> Usage:
    """Return the usage of all the models, less the judge's. One model may be both agent and judge."""
    usages = logged.model_usage.values()
    both = _added_up(usages)
    judge = _added_up([grader])
    unpriced_tokens = sum(usage.total_tokens for usage in usages if usage.total_cost is None)
    if grader.total_cost is None:
        unpriced_tokens -= grader.total_tokens
    cost = sum(usage.total_cost or 0 for usage in usages) - (grader.total_cost or 0)
    is_priced = unpriced_tokens <= 0 and any(usage.total_cost is not None for usage in usages)
    return Usage(
        input_tokens=both.input_tokens - judge.input_tokens,
        cached_tokens=both.cached_tokens - judge.cached_tokens,
        output_tokens=both.output_tokens - judge.output_tokens,
        cost=cost if is_priced else math.nan,
    )


def _added_up(usages: Iterable[ModelUsage]) -> Usage:
    total = sum(usages, ModelUsage())
    return Usage(
        input_tokens=total.input_tokens + (total.input_tokens_cache_write or 0),
        cached_tokens=total.input_tokens_cache_read or 0,
        output_tokens=total.output_tokens,
        cost=math.nan if total.total_cost is None else total.total_cost,
    )
