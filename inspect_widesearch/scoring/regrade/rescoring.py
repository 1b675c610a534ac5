"""Inspect's scoring of samples that are already in hand."""

from inspect_ai import score_async
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec
from inspect_ai.model import Model
from inspect_ai.scorer import Scorer

from inspect_widesearch.agents.replies import STOP
from inspect_widesearch.scoring import over_trials
from inspect_widesearch.scoring.trial import agent_events, provider_failure, trial_error


def agent_finished(sample: EvalSample) -> bool:
    """A trial that was cancelled or timed out while it waited for the judge still has its answer."""
    before_scoring = agent_events(sample.events)
    failed = trial_error(before_scoring) or provider_failure(before_scoring, sample.store.get(STOP))
    return not sample.error or (len(before_scoring) < len(sample.events) and not failed)


async def score_samples(
    header: EvalLog, samples: list[EvalSample], scorer: Scorer, grader: Model | None = None
) -> EvalLog:
    """Score them in place, and add the grader's usage to the header's."""
    # Not the log's own header: Inspect would set up every model, metric and reducer that it names.
    spec = EvalSpec(
        created=header.eval.created, task="", dataset=EvalDataset(), model="none/none", config=EvalConfig()
    )
    return await score_async(
        EvalLog(eval=spec, stats=header.stats, samples=samples),
        [scorer],
        epochs_reducer=over_trials(),
        model="none",
        model_roles={"grader": grader} if grader else None,
        action="overwrite",
        display="none",
        copy=False,
    )
