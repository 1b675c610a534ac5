"""Describes questions for the judge as data.

A rule set is a generator. It yields a list of questions that can be asked at the same time, and is sent their
replies. So it is plain synchronous code, which `driver.py` runs in a thread while the judge stays on the
event loop.
"""

from collections.abc import Generator, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from inspect_widesearch.grading.judge import JudgeTopic
from inspect_widesearch.grading.limits import MAX_JUDGED_CHARACTERS

T = TypeVar("T")
Pair = tuple[str, str]
CellOutcome = tuple[bool, Literal["rule", "judge"], str]


class JudgeCall(NamedTuple):
    topic: JudgeTopic
    method: Literal["align", "match", "classify", "identifies"]
    arguments: tuple[object, ...]


Steps = Generator[list[JudgeCall], list[Any], T]


def ask(calls: list[JudgeCall]) -> Steps[list[Any]]:
    """Return the judge's reply to each call. Without calls, the rule set goes on without a pause."""
    if not calls:
        return []
    return (yield calls)


def align(lists: Sequence[tuple[JudgeTopic, Iterable[str], Iterable[str]]]) -> Steps[list[dict[str, str]]]:
    """Ask the judge to align values, and return one mapping from value to counterpart for each of `lists`.

    An entry of `lists` is (topic, values, reference). A value that is in the reference is not asked about. A
    counterpart is passed on as the judge gave it, even if it is not in the reference.
    """
    asked: dict[int, list[str]] = {}
    calls = []
    for index, (topic, values, reference) in enumerate(lists):
        known = dict.fromkeys(reference)
        new = [v for v in dict.fromkeys(values) if v not in known and len(v) <= MAX_JUDGED_CHARACTERS]
        if new and known:
            asked[index] = new
            calls.append(JudgeCall(topic, "align", (new, list(known))))
    replies = yield from ask(calls)
    found = dict(zip(asked, replies, strict=True))
    return [{v: found[i][v] for v in asked.get(i, ()) if v in found[i]} for i in range(len(lists))]


def decision(pair: Pair, verdict: bool | None) -> CellOutcome:
    """Return (right, decided by, why) for a cell that was left to the judge.

    `verdict` is None if `match` did not ask about the pair.
    """
    if verdict is None:
        return (True, "rule", "equal") if pair[0] == pair[1] else (False, "rule", "too long to judge")
    return verdict, "judge", "judged the same" if verdict else "judged different"


def match(columns: Iterable[tuple[JudgeTopic, str, Iterable[Pair]]]) -> Steps[dict[tuple[str, Pair], bool]]:
    """Ask the judge about pairs of cells, and return its verdicts by (criterion, pair).

    Each (topic, criterion, pairs) with a new question makes one call. Identical strings and overlong answers
    are not asked about, and get no verdict.
    """
    seen: set[tuple[str, Pair]] = set()
    asked = []
    calls = []
    for topic, criterion, pairs in columns:
        new = [
            pair
            for pair in dict.fromkeys(pairs)
            if pair[0] != pair[1] and len(pair[0]) <= MAX_JUDGED_CHARACTERS and (criterion, pair) not in seen
        ]
        if new:
            seen.update((criterion, pair) for pair in new)
            asked.append((new, criterion))
            calls.append(JudgeCall(topic, "match", (new, criterion)))
    verdicts: dict[tuple[str, Pair], bool] = {}
    replies = yield from ask(calls)
    for (new, criterion), reply in zip(asked, replies, strict=True):
        if len(reply) != len(new):
            raise ValueError(
                f"The judge gave {len(reply)} verdicts for {len(new)} pairs. It must give one each."
            )
        verdicts |= {(criterion, pair): bool(right) for pair, right in zip(new, reply, strict=True)}
    return verdicts
