"""Turns a problem into an Inspect sample."""

from typing import TYPE_CHECKING

from inspect_widesearch.grading.problem import Problem

if TYPE_CHECKING:
    from inspect_ai.dataset import Sample


def to_sample(
    problem: Problem, fingerprint: str, benchmark: str | None = None, built_on: str | None = None
) -> "Sample":
    """Return a sample that carries its whole problem, so that its log can be graded without the dataset."""
    # This is imported late, because `load_problems` must work without importing Inspect.
    from inspect_ai.dataset import Sample

    key = " + ".join(problem.columns[i].label for i in problem.key_indexes)
    return Sample(
        id=problem.id,
        input=problem.question,
        target=f"A table of {len(problem.columns)} columns, keyed on {' '.join(key.split())}",
        metadata={
            **({"benchmark": benchmark} if benchmark else {}),
            **({"built_on": built_on} if built_on else {}),
            **({"max_calls": problem.max_calls} if problem.max_calls else {}),
            **problem.labels,
            "dataset": fingerprint,
            "problem": problem.to_json(),
        },
    )
