"""Puts questions to a judge: each only once, and independent ones at the same time."""

from collections.abc import Iterable
from functools import partial

from inspect_widesearch.concurrency import together
from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.limits import MAX_JUDGED_CHARACTERS

Pair = tuple[str, str]


async def align(judge: Judge, values: Iterable[str], reference: Iterable[str]) -> dict[str, str]:
    """The judge's counterparts for those values that are not themselves in `reference`.

    A counterpart is passed on as the judge gave it, even if it is not in `reference`.
    """
    known = dict.fromkeys(reference)
    asked = [v for v in dict.fromkeys(values) if v not in known and len(v) <= MAX_JUDGED_CHARACTERS]
    if not asked or not known:
        return {}
    found = await judge.align(asked, list(known))
    return {value: found[value] for value in asked if value in found}


async def match(judge: Judge, columns: Iterable[tuple[str, Iterable[Pair]]]) -> dict[tuple[str, Pair], bool]:
    """Verdicts by (criterion, pair), from one request for each (criterion, pairs) that has a new question.

    Identical strings and overlong answers are not asked about, and have no entry.
    """
    seen: set[tuple[str, Pair]] = set()
    requests = []
    for criterion, pairs in columns:
        new = [
            pair
            for pair in dict.fromkeys(pairs)
            if pair[0] != pair[1] and len(pair[0]) <= MAX_JUDGED_CHARACTERS and (criterion, pair) not in seen
        ]
        if new:
            seen.update((criterion, pair) for pair in new)
            requests.append((new, criterion))
    replies = await together([partial(judge.match, *request) for request in requests])
    verdicts: dict[tuple[str, Pair], bool] = {}
    for (asked, criterion), reply in zip(requests, replies, strict=True):
        if len(reply) != len(asked):
            raise ValueError(
                f"The judge gave {len(reply)} verdicts for {len(asked)} pairs. It must give one each."
            )
        verdicts |= {(criterion, pair): bool(right) for pair, right in zip(asked, reply, strict=True)}
    return verdicts
