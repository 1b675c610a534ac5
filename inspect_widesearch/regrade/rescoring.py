"""Runs Inspect's scoring on samples that have been read from a log or made from answers."""

from inspect_ai import score_async
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec
from inspect_ai.model import Model
from inspect_ai.scorer import Scorer
from inspect_ai.util import Store

from inspect_widesearch.scoring import flag, over_trials
from inspect_widesearch.transcript import read_transcript
from inspect_widesearch.transcript.ending import ending_of


def agent_finished(sample: EvalSample) -> bool:
    """Return whether the agent gave its answer, as it has if the trial was cancelled during judging."""
    store = Store(sample.store)
    trial = read_transcript(sample.events, [], store)
    return trial.reached_scoring and ending_of(trial, store).scored


async def score_samples(
    header: EvalLog, samples: list[EvalSample], scorer: Scorer, grader: Model | None = None
) -> EvalLog:
    """Score the samples in place, and add the grader's token usage to the header's."""
    # Inspect gets an empty header, since it would set up every model, metric and reducer of the log's own.
    spec = EvalSpec(
        created=header.eval.created, task="", dataset=EvalDataset(), model="none/none", config=EvalConfig()
    )
    return await score_async(
        EvalLog(eval=spec, stats=header.stats, samples=samples),
        [scorer, flag()],
        epochs_reducer=over_trials(),
        model="none",
        model_roles={"grader": grader} if grader else None,
        action="overwrite",
        display="none",
        copy=False,
    )
