"""Looks for signs that an agent met the answer key. The facts in the gold are never a sign by themselves."""

import re
from collections.abc import Iterator

from inspect_widesearch.catalog import BENCHMARKS, Benchmark
from inspect_widesearch.catalog.signs import LeakSign
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.record import Leak
from inspect_widesearch.transcript import Transcript

CONTEXT = 60
"""A leak's quote has this many characters on each side of the sign."""


def find_leaks(
    problem: Problem, transcript: Transcript, benchmark: Benchmark = BENCHMARKS["wide_search"]
) -> list[Leak] | None:
    """Return the first evidence of each sign, or None if the answer came with no transcript to check."""
    first_places: dict[str, str] = {}
    for where, text in _tool_traffic(transcript):
        first_places.setdefault(text, where)
    if not first_places and not transcript.requests:
        return None
    signs = [(sign, re.compile(sign.pattern, re.I)) for sign in (*benchmark.leak_signs, *_own_signs(problem))]
    found: dict[str, Leak] = {}
    for written, where in first_places.items():
        text = written.replace("\\_", "_")  # Page readers escape an underscore in Markdown.
        lowered = text.lower()
        for sign, pattern in signs:
            if sign.name in found or sign.word not in lowered:
                continue
            if hit := pattern.search(text):
                quote = text[max(0, hit.start() - CONTEXT) : hit.end() + CONTEXT]
                found[sign.name] = Leak(sign=sign.name, where=where, quote=" ".join(quote.split()))
    return list(found.values())


def _own_signs(problem: Problem) -> list[LeakSign]:
    """Return the signs of this one problem: its id and its canary.

    A user's id may be an ordinary word, such as `rivers`. It then counts only after `instance_id`, while a
    serial id such as `kws_0042` counts anywhere.
    """
    name = re.escape(problem.id)
    is_serial = (
        re.fullmatch(r"[^\W\d][\w-]{2,}[_-]0\d{2,}", problem.id) and problem.id not in problem.question
    )
    pattern = rf"(?<![\w-]){name}(?![\w-])" if is_serial else rf"instance_id\W{{1,8}}{name}(?![\w-])"
    signs = [LeakSign("an instance id", problem.id.lower(), pattern)]
    if problem.canary and len(problem.canary) >= 12:
        signs.append(LeakSign("the canary", problem.canary.lower(), re.escape(problem.canary)))
    return signs


def _tool_traffic(transcript: Transcript) -> Iterator[tuple[str, str]]:
    """Yield the place and the text of every call's arguments and result, and of every citation."""
    for call in transcript.calls:
        result = call.result
        if call.kind == "provider" and result:
            yield f"the provider's {call.tool}", f"{call.arguments['arguments']}\n{result.text}"
        elif call.kind != "submit":
            yield f"a call to {call.tool}", str(call.arguments)
            if result:
                error = result.error.message if result.error else ""
                yield f"a result of {call.tool}", f"{result.text} {result.citations} {error}"
    for citation in transcript.citations:
        yield "the provider's citations", " ".join(citation)
