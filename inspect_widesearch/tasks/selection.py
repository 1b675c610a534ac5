"""Which problems a run takes: a dataset, and perhaps only a pilot's share of it."""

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
        """Those that pass the filters, and that the errata do not drop."""
        samples = load_samples(str(self.data), benchmark, **vars(filters))
        if errata is None:
            return samples
        corrections = read_errata(str(errata))
        corrections.check(load_problems(str(self.data), benchmark))
        if not (kept := samples.filter(lambda sample: sample.id not in corrections.dropped)):
            raise InputError(f"{errata} drops every task that this run would take. Choose other tasks.")
        return kept


def pilot_of(dataset: Dataset, size: int) -> Dataset:
    """Order the tasks by language and set size, cut them into `size` equal parts, and take each one's middle.

    So each task stands for as many others, and the draw does not depend on the order of the dataset's file.
    """
    ranked, size = sorted(dataset, key=_rank), min(size, len(dataset))
    chosen = {ranked[(2 * part + 1) * len(ranked) // (2 * size)].id for part in range(size)}
    return dataset.filter(lambda sample: sample.id in chosen)


def problem_of(sample: Sample) -> Problem:
    return Problem.from_json((sample.metadata or {})["problem"])


def _rank(sample: Sample) -> tuple[str, int, str]:
    problem = problem_of(sample)
    return problem.language, len(problem.gold), problem.id
