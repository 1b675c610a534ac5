"""Runs a rule set's steps in a worker thread, and its judge calls on the caller's event loop."""

from functools import partial
from typing import Any

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar, checkpoint

from inspect_widesearch._util.concurrency import together
from inspect_widesearch.grading.asking import JudgeCall, Steps
from inspect_widesearch.grading.judge import TOPIC, Judge
from inspect_widesearch.grading.result import Grade

_MAX_THREADS = 8
"""Each event loop grades in at most this many threads.

That is enough that a few slow answers hold up no other, and few enough to leave the loop its turn at the GIL.
They do not count against anyio's default limit, which Inspect's own file access uses.
"""

_LIMITER: RunVar[CapacityLimiter] = RunVar("grading_threads")


async def drive(steps: Steps[Grade], judge: Judge | None, rules: str, small: bool) -> Grade:
    """Run the steps to their end, answering their questions through the judge, and return the grade.

    A `small` job is done on the event loop itself, since handing it to a thread would double its cost.
    """
    if _LIMITER.get(None) is None:
        _LIMITER.set(CapacityLimiter(_MAX_THREADS))
    replies = None
    while True:
        if small:
            await checkpoint()
            calls = _advance(steps, replies)
        else:
            # On cancellation the thread is left to finish its step, which changes nothing outside `steps`.
            calls = await to_thread.run_sync(
                _advance, steps, replies, abandon_on_cancel=True, limiter=_LIMITER.get()
            )
        if isinstance(calls, Grade):
            return calls
        replies = await together([partial(_call, judge, call, rules) for call in calls])


def run_without_judge(steps: Steps[Grade]) -> Grade:
    """Run steps that ask no judge to their end, with no event loop."""
    grade = _advance(steps, None)
    while not isinstance(grade, Grade):
        assert not grade, "these steps have a question for a judge"
        grade = _advance(steps, [])
    return grade


def _advance(steps: Steps[Grade], replies: list[Any] | None) -> list[JudgeCall] | Grade:
    try:
        return next(steps) if replies is None else steps.send(replies)
    except StopIteration as end:
        grade: Grade = end.value
        return grade


async def _call(judge: Judge | None, call: JudgeCall, rules: str) -> Any:
    token = TOPIC.set(call.topic._replace(rules=rules))
    try:
        return await getattr(judge, call.method)(*call.arguments)
    finally:
        TOPIC.reset(token)
