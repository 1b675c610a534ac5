"""A budget of tool calls for one trial or rollout, and the words in which its agent is told of it."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from inspect_widesearch.web.errors import WebError

T = TypeVar("T")

OVER_BUDGET = "This call did not run, because no tool calls are left. Give your final answer now."

_NOTICES = {
    "en": (
        "You may make at most {calls} tool calls for this task. Every call counts, also when you make "
        "several in one step. Giving your answer does not count."
    ),
    "zh": "本任务最多可以调用工具 {calls} 次。每次调用都计数，同一步里的多次调用也逐次计数。提交答案不计数。",
    "ko": (
        "이 과제에서는 도구를 최대 {calls}번 호출할 수 있습니다. 한 단계에서 여러 번 호출해도 각각 셉니다. "
        "답을 제출하는 것은 세지 않습니다."
    ),
}
_NOTE = "\n\n[Tool calls left: {left}.{advice}]"
_NONE_LEFT = " Give your final answer now."
_WRITTEN_NOTE = re.compile(
    re.escape(_NOTE.format(left="LEFT", advice="ADVICE"))
    .replace("LEFT", r"\d+")
    .replace("ADVICE", f"(?:{re.escape(_NONE_LEFT)})?")
    + r"\Z"
)


class OverBudgetError(WebError):
    """A call did not run, because the budget was spent."""

    def __init__(self) -> None:
        super().__init__(OVER_BUDGET, "max_calls")


class CallBudget:
    """Lets a fixed number of calls run. All the agents of one trial share it."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.used = 0
        """The number of calls that have ended and were counted."""
        self._running = 0
        self._queue = anyio.Lock(fast_acquire=True)
        self._call_ended: anyio.Event | None = None

    @property
    def left(self) -> int:
        """The number of calls that could still start. A call that is running has already taken its place."""
        return self.limit - self.used - self._running

    @property
    def spent(self) -> bool:
        """Whether no call can ever run again."""
        return self.used == self.limit

    def notice(self, language: str = "en") -> str:
        """Return the sentences that tell an agent its budget. They are in `zh` or `ko`, or else English."""
        return _NOTICES.get(language, _NOTICES["en"]).format(calls=self.left)

    def note(self) -> str:
        """Return the line that is added to the end of a result, to say how many calls are left."""
        return _NOTE.format(left=self.left, advice="" if self.left else _NONE_LEFT)

    async def run(self, call: Callable[[], Awaitable[T]], is_free: Callable[[Exception], bool]) -> T:
        """Make the call and count it, unless it fails with an error for which `is_free` is true.

        Raises:
            OverBudgetError: The budget is spent, so the call was not made.
        """
        await self._admit()
        counts = True
        try:
            return await call()
        except Exception as error:
            counts = not is_free(error)
            raise
        finally:
            self._running -= 1
            if counts:
                self.used += 1
            if self._call_ended:
                self._call_ended.set()

    async def _admit(self) -> None:
        """Take a place for a call. Calls are admitted in the order in which they ask."""
        async with self._queue:
            # A call that is still running may turn out to be free, and leave its place to this one.
            while not self.left and self._running:
                self._call_ended = anyio.Event()
                await self._call_ended.wait()
            if not self.left:
                raise OverBudgetError
            self._running += 1


def without_note(result: str) -> str:
    """Return a result without the line that `CallBudget.note` added to it."""
    note = _WRITTEN_NOTE.search(result, max(0, len(result) - 100))
    return result[: note.start()] if note else result
