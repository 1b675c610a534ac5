"""How far two sets of verdicts agree, and how much of that is chance."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from inspect_widesearch.analysis.audit.asking import Case
from inspect_widesearch.judge.instructions import Judgement


class Agreement(NamedTuple):
    """Shares are of the comparisons, so a question without a verdict is in none. NaN is no comparison."""

    questions: int
    unanswered: int
    same: float
    kappa: float
    known_yes: float
    judge_yes: float
    yes_to_no: float
    """Of the known noes, the share to which the judge says yes: wrong answers that it lets through."""
    no_to_yes: float

    @classmethod
    def of(cls, cases: Sequence[Case], said: Mapping[Case, Judgement]) -> "Agreement":
        pairs = [(case.kind, known, said[case]) for case in cases if case in said for known in case.known]
        same = _share([known == new for _, known, new in pairs])
        # An error's class is a category of its own. An alignment's is yes or no, though two yeses agree
        # only if they name the same counterpart.
        sides = [(a, b) if kind == "errors" else (bool(a), bool(b)) for kind, a, b in pairs]
        first, second = Counter(a for a, _ in sides), Counter(b for _, b in sides)
        chance = sum(count * second[side] for side, count in first.items()) / (len(pairs) ** 2 or 1)
        binary = [(bool(a), bool(b)) for kind, a, b in pairs if kind != "errors"]
        return cls(
            questions=len(cases),
            unanswered=sum(case not in said for case in cases),
            same=same,
            kappa=(same - chance) / (1 - chance) if chance < 1 else math.nan,
            known_yes=_share([a for a, _ in binary]),
            judge_yes=_share([b for _, b in binary]),
            yes_to_no=_share([b for a, b in binary if not a]),
            no_to_yes=_share([not b for a, b in binary if a]),
        )


def breakdown(cases: Sequence[Case], said: Mapping[Case, Judgement]) -> Iterator[tuple[str, Agreement]]:
    """All the cases, then those of each language, then those of each kind."""
    yield "all", Agreement.of(cases, said)
    for field in ("language", "kind"):
        for value in sorted({getattr(case, field) for case in cases} - {""}):
            yield f"{field}: {value}", Agreement.of([c for c in cases if getattr(c, field) == value], said)


def disagreements(cases: Sequence[Case], said: Mapping[Case, Judgement]) -> list[Case]:
    return [case for case in cases if case in said and any(known != said[case] for known in case.known)]


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags) if flags else math.nan
