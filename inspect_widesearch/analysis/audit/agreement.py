"""Measures how far two sets of verdicts agree, and how much of that agreement is chance."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from inspect_widesearch.analysis.audit.asking import Case
from inspect_widesearch.judge.instructions import Judgement


class Agreement(NamedTuple):
    """How a judge's verdicts compare with the known ones.

    Each share is of the comparisons that were made, so a question that the judge failed on is in none of
    them. A share is NaN if there was nothing to compare.
    """

    questions: int
    unanswered: int
    same: float
    kappa: float
    """Cohen's κ, which is 0 for agreement by chance and 1 for complete agreement."""
    known_yes: float
    judge_yes: float
    yes_to_no: float
    """The share of known noes to which the judge says yes. These are wrong answers that it lets through."""
    no_to_yes: float
    """The share of known yeses to which the judge says no."""

    @classmethod
    def of(cls, cases: Sequence[Case], said: Mapping[Case, Judgement]) -> "Agreement":
        pairs = [(case.kind, known, said[case]) for case in cases if case in said for known in case.known]
        same = _share([known == new for _, known, new in pairs])
        # For κ, each class of error is a category of its own. An alignment's category is yes or no, although
        # two yeses count as the same only if they name the same counterpart.
        categories = [
            (known, new) if kind == "errors" else (bool(known), bool(new)) for kind, known, new in pairs
        ]
        known_counts = Counter(known for known, _ in categories)
        new_counts = Counter(new for _, new in categories)
        by_chance = sum(count * new_counts[category] for category, count in known_counts.items())
        chance = by_chance / len(pairs) ** 2 if pairs else 0.0
        binary = [(bool(known), bool(new)) for kind, known, new in pairs if kind != "errors"]
        return cls(
            questions=len(cases),
            unanswered=sum(case not in said for case in cases),
            same=same,
            kappa=(same - chance) / (1 - chance) if chance < 1 else math.nan,
            known_yes=_share([known for known, _ in binary]),
            judge_yes=_share([new for _, new in binary]),
            yes_to_no=_share([new for known, new in binary if not known]),
            no_to_yes=_share([not new for known, new in binary if known]),
        )


def breakdown(cases: Sequence[Case], said: Mapping[Case, Judgement]) -> Iterator[tuple[str, Agreement]]:
    """Yield a name and the agreement for all the cases, then for each language, then for each kind."""
    yield "all", Agreement.of(cases, said)
    for field in ("language", "kind"):
        for value in sorted({getattr(case, field) for case in cases} - {""}):
            yield f"{field}: {value}", Agreement.of([c for c in cases if getattr(c, field) == value], said)


def disagreements(cases: Sequence[Case], said: Mapping[Case, Judgement]) -> list[Case]:
    return [case for case in cases if case in said and any(known != said[case] for known in case.known)]


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags) if flags else math.nan
