"""Chooses the problems of a run: those of a dataset, or only a few of them for a pilot."""

from dataclasses import dataclass

from inspect_ai.dataset import Dataset, Sample

from inspect_widesearch._util.options import Options, count, option
from inspect_widesearch.catalog import load_problems, load_samples
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.errata import read_errata


@dataclass(frozen=True)
class Selection(Options):
    data: str = option("modelscope", "A hub that has the benchmark, or a folder.")
    pilot: int | None = option(None, "Only this many tasks, spread over the languages and set sizes.", count)

    def samples(self, benchmark: str, filters: Options, errata: str | None) -> Dataset:
        """Return the samples that pass the filters, and that the errata do not drop."""
        samples = load_samples(str(self.data), benchmark, **vars(filters))
        if errata is None:
            return samples
        entries = read_errata(str(errata))
        entries.check(load_problems(str(self.data), benchmark))
        kept = samples.filter(lambda sample: sample.id not in entries.dropped)
        if not kept:
            raise InputError(f"{errata} drops every task that this run would take. Choose other tasks.")
        return kept


def pilot_of(dataset: Dataset, size: int) -> Dataset:
    """Return `size` tasks that are spread evenly over the dataset's languages and numbers of gold rows.

    The tasks are sorted by those two and cut into equal parts, and the middle task of each part is taken. For
    example, a pilot of 2 out of 100 takes the 26th and the 76th. The order in the dataset's file is ignored.
    """
    ranked = sorted(dataset, key=_rank)
    size = min(size, len(dataset))
    chosen = {ranked[(2 * part + 1) * len(ranked) // (2 * size)].id for part in range(size)}
    return dataset.filter(lambda sample: sample.id in chosen)


def problem_of(sample: Sample) -> Problem:
    return Problem.from_json((sample.metadata or {})["problem"])


def _rank(sample: Sample) -> tuple[str, int, str]:
    problem = problem_of(sample)
    return problem.language, len(problem.gold), problem.id
