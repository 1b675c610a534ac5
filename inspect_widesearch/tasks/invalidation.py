"""Takes back trials that are in a log already, so that `inspect eval-retry` repeats them.

One trial whose every page was refused is scored. Only those after it can show that the tools were down.
"""

from collections.abc import Iterator, Sequence

import anyio
from inspect_ai.hooks import Hooks, RunEnd, hooks
from inspect_ai.log import EvalLog, EvalSample, ProvenanceData, read_eval_log, read_eval_log_sample

from inspect_widesearch._inspect.logfiles import replace_samples

Attempt = tuple[str | int, int]
"""A sample's id and epoch."""

_REASON = "This trial and those around it got nothing from any web tool."

_pending: dict[str, list[Attempt]] = {}


def invalidate_after_run(task_id: str, trials: Sequence[Attempt]) -> None:
    _pending[task_id] = list(trials)
    # Not on import: Inspect announces every hook at the start of any eval, and calls it for each event.
    hooks("invalidation", "Takes back trials that ran while the web tools were down.")(_AfterRun)


def awaiting_invalidation(task_id: str) -> list[Attempt]:
    """`inspect eval-set` tries a failed task again within the run, and would then take these trials over."""
    return list(_pending.get(task_id, ()))


class _AfterRun(Hooks):
    def enabled(self) -> bool:
        return bool(_pending)

    async def on_run_end(self, data: RunEnd) -> None:
        for log in data.logs:
            if trials := _pending.pop(log.eval.task_id, None):
                await anyio.to_thread.run_sync(_invalidate, log, trials)
        _pending.clear()


def _invalidate(log: EvalLog, trials: Sequence[Attempt]) -> None:
    """In the file, and in the object that `eval()` is about to return."""
    mark = ProvenanceData(author="inspect-widesearch", reason=_REASON)

    def marked() -> Iterator[EvalSample]:
        for id, epoch in trials:
            yield read_eval_log_sample(log.location, id, epoch).model_copy(update={"invalidation": mark})

    header = read_eval_log(log.location, header_only=True)
    header.invalidated = log.invalidated = True
    replace_samples(log.location, marked(), header)
