"""Decides whether a topic's task is accepted, from the models' replies. No model is called here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from inspect_widesearch.authoring import steps
from inspect_widesearch.authoring.draft import Declined, read_draft, with_header
from inspect_widesearch.authoring.steps import Step
from inspect_widesearch.authoring.tables import labels, without_columns
from inspect_widesearch.authoring.topics import Topic
from inspect_widesearch.grading import RULES, grade
from inspect_widesearch.grading.problem import Problem

SHINGLE = 5


@dataclass(frozen=True)
class Thresholds:
    memory: float = 0.5
    membership: float = 0.7
    agreement: float = 0.6
    overlap: float = 0.6


@dataclass(frozen=True)
class Accepted:
    problem: Problem
    details: dict[str, Any]
    dropped: dict[str, float]
    """This gives the verifier's agreement on each column that was dropped, by the column's label."""


@dataclass(frozen=True)
class Rejected:
    gate: Literal["builder", "memory", "complete", "confirmed", "new"]
    why: str


async def decide(
    topic: Topic, reply: Callable[[Step], str | None], limits: Thresholds
) -> Accepted | Rejected | Step:
    """Return the outcome of the gates `memory`, `complete` and `confirmed`, or the next step to run.

    `reply` gives a step's logged reply, or None if it has none yet. The gate `new` compares topics with each
    other, so `Build` applies it.
    """
    step = steps.draft(topic)
    written = reply(step)
    if written is None:
        return step
    draft = read_draft(written)
    if isinstance(draft, Declined):
        return Rejected("builder", draft.impossible)
    problem = draft.problem(topic)

    step = steps.recall(topic, problem)
    remembered = reply(step)
    if remembered is None:
        return step
    recall = await _recall(problem, remembered)
    if recall >= limits.memory:
        return Rejected("memory", f"a closed-book answer had {recall:.0%} of the cells")

    step = steps.members(topic, problem)
    listed = reply(step)
    if listed is None:
        return step
    found = await grade(problem, listed, rules="ko")
    membership = found.metrics["membership_f1"]
    if membership < limits.membership - 1e-9:
        return Rejected(
            "complete",
            f"membership F1 is {membership:.2f}: the verifier missed {len(found.missing)} of the builder's "
            f"{found.gold_rows} rows and found {len(found.extra)} others",
        )

    step = steps.cells(topic, problem)
    looked_up = reply(step)
    if looked_up is None:
        return step
    counts = await _right_cells(problem, looked_up)
    agreement = {label: _share(*counts[label]) for label in labels(problem)[topic.key_columns :]}
    dropped = {label: share for label, share in agreement.items() if share < limits.agreement}
    if len(dropped) == len(agreement):
        return Rejected("confirmed", f"only the key is left; the verifier agreed on {percentages(dropped)}")
    if dropped:
        problem = without_columns(problem, dropped)
        # The closed-book answer may have passed the memory gate only by failing the dropped columns.
        recall = await _recall(problem, remembered)
        if recall >= limits.memory:
            return Rejected(
                "memory", f"a closed-book answer had {recall:.0%} of the confirmed columns' cells"
            )
        step = steps.rewrite(topic, draft.question, labels(problem), [*dropped])
        question = reply(step)
        if question is None:
            return step
        problem = replace(problem, question=with_header(question, labels(problem)))

    # Provenance is not encrypted, so it names no column.
    measured = {
        "closed_book_recall": round(recall, 3),
        "membership_f1": round(membership, 3),
        "lowest_agreement": round(
            min(share for label, share in agreement.items() if label not in dropped), 3
        ),
        "columns_dropped": len(dropped),
    }
    details = {
        "sources": draft.sources(problem),
        "exclusions": draft.exclusions,
        "as_of": draft.as_of.isoformat(),
        "provenance": measured,
    }
    kinds = {"tier": _tier(problem), "sourcing": draft.sourcing(problem)}
    return Accepted(replace(problem, labels={**problem.labels, **kinds}), details, dropped)


def nearest(question: str, others: Mapping[str, frozenset[str]]) -> tuple[float, str]:
    """Return the question's greatest overlap (Jaccard index) with any of `others`, and that one's name.

    `others` holds the shingles of each other question, by its name.
    """
    ours = shingles(question)
    return max(
        ((len(ours & theirs) / len(ours | theirs), name) for name, theirs in others.items()), default=(0, "")
    )


def shingles(question: str) -> frozenset[str]:
    """Return every run of five characters in the question, ignoring case, spaces and punctuation.

    Unlike words, such runs need no spaces between them, and so suit any language.
    """
    text = "".join(filter(str.isalnum, question.casefold()))
    return frozenset(text[i : i + SHINGLE] for i in range(max(1, len(text) - SHINGLE + 1)))


def percentages(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{share:.0%} of `{label}`" for label, share in shares.items())


async def _right_cells(problem: Problem, reply: str) -> dict[str, tuple[int, int]]:
    """Return, for each column, how many cells the reply has right and how many values the gold has.

    A row that the reply lacks has no right cells.
    """
    matched = (await grade(problem, reply, rules="ko")).matched
    absent = [column for _, column in RULES["ko"].summarise_gold(problem).absent]
    return {
        label: (sum(row[c].verdict == "right" for row in matched), len(problem.gold) - absent.count(c))
        for c, label in enumerate(labels(problem))
    }


async def _recall(problem: Problem, reply: str) -> float:
    """Return the share of the gold's values that the reply has right."""
    counts = (await _right_cells(problem, reply)).values()
    return _share(sum(right for right, _ in counts), sum(cells for _, cells in counts))


def _share(right: int, cells: int) -> float:
    return right / cells if cells else 0.0


def _tier(problem: Problem) -> str:
    """Return the tier whose tasks in Ko-WideSearch this one resembles most.

    Its tiers have a median of 3, 5 and 7 columns. Easy tasks have one key column, and hard ones two.
    """
    if len(problem.key) == 1:
        return "easy" if len(problem.columns) <= 4 else "medium"
    return "hard" if len(problem.columns) >= 6 else "medium"
