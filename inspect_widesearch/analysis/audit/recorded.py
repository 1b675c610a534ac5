"""Cases from a log, and the log's headline under another judge."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from inspect_ai.log import EvalLog

from inspect_widesearch.analysis.audit.asking import Audit, Case
from inspect_widesearch.analysis.statistics import interval
from inspect_widesearch.catalog import benchmark_of
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import Grade, answer_form
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.judge import Decision, DecisionLog, PromptedJudge
from inspect_widesearch.judge.instructions import Judgement
from inspect_widesearch.logs import ScoredLog
from inspect_widesearch.scoring.errata import Erratum, grade_with_errata, key_text, value_fault
from inspect_widesearch.scoring.record import Record, Signature, signature_differences
from inspect_widesearch.scoring.trial_grader import ENTRIES


@dataclass(frozen=True, eq=False)
class _Graded:
    problem: Problem
    answer: str
    record: Record

    def grade(self) -> Grade:
        return Grade.from_json(self.record.grade or "")


class Shift(NamedTuple):
    """A metric's mean over tasks under each judge, and the 95% interval of the difference, paired by task."""

    metric: str
    before: float
    after: float
    low: float
    high: float
    tasks: int
    trials: int


class RecordedRun:
    """A log's scored trials, and each distinct question that decided them."""

    def __init__(self, log: ScoredLog) -> None:
        self.header: EvalLog = log.header
        self.trials: list[_Graded] = []
        for trial in sorted(log.trials, key=lambda trial: (str(trial.id), trial.epoch)):
            if trial.status == "scored" and trial.score and (record := trial.outcome.record):
                self.trials.append(_Graded(trial.problem, trial.score.answer or "", record))
                self._benchmark = benchmark_of(trial.metadata, log.header.eval)
        self._seen: dict[Case, list[tuple[_Graded, Decision]]] = {}
        for graded in self.trials:
            questions = DecisionLog.from_json(graded.record.questions)
            for decision in questions.as_asked(graded.problem.question, graded.answer):
                self._seen.setdefault(_case(graded.problem, decision), []).append((graded, decision))

    @property
    def signature(self) -> Signature:
        return self.trials[0].record.signature

    def cases(self) -> list[Case]:
        """Raises InputError if the log holds nothing to audit."""
        log = self.header.location
        regrade = f"Grade it again with `widesearch score {log}`, and audit the new log."
        if not self.trials:
            raise InputError(f"{log} has no scored trial. {regrade}")
        if self.signature.judge is None:
            raise InputError(f"{log} was graded by rules alone, so there is no judge to audit.")
        if any(trial.record.questions is None for trial in self.trials):
            raise InputError(f"{log} is from a release that did not record the judge's questions. {regrade}")
        if unlike := signature_differences([trial.record.signature for trial in self.trials]):
            raise InputError(f"The trials of {log} were not graded alike ({unlike}). {regrade}")
        if not self._seen:
            raise InputError(f"Rules decided every cell of {log}, so its judge was asked nothing to audit.")
        return list(self._seen)

    async def shifts(self, audit: Audit) -> list[Shift]:
        """Grade every trial again. A row that only this judge aligns brings new questions to ask."""
        rules, judge = self.signature.rules, PromptedJudge(audit.decider, lambda _: audit.prompts)
        headline = self._benchmark.headline_under(rules)
        semantic = f"judged_{headline}" in self.trials[0].grade().metrics
        tasks: dict[str, list[tuple[dict[str, float], dict[str, float]]]] = {}

        async def regrade(trial: _Graded) -> None:
            entries = ENTRIES.validate_json(trial.record.errata or "[]")
            try:
                again = await grade_with_errata(trial.problem, trial.answer, judge, entries, rules, semantic)
            finally:
                audit.advance(1)
            tasks.setdefault(trial.problem.id, []).append((trial.grade().metrics, again.metrics))

        await audit.each(self.trials, regrade)
        shifts = []
        for metric in [headline, f"judged_{headline}"][: 1 + semantic] if tasks else ():
            before, after = (
                [fmean(pair[side][metric] for pair in tasks[task]) for task in sorted(tasks)]
                for side in (0, 1)
            )
            ends = interval([new - old for old, new in zip(before, after, strict=True)])
            counts = len(tasks), sum(map(len, tasks.values()))
            shifts.append(Shift(metric, fmean(before), fmean(after), *ends, *counts))
        return shifts

    def trials_with(self, case: Case) -> int:
        return len({trial for trial, _ in self._seen[case]})

    def errata_for(self, case: Case, said: Judgement, reason: str) -> Iterator[Erratum]:
        """The entries that would put `said` in place of the log's verdict, with cells as written."""
        for trial, decision in self._seen[case] if case.kind in ("cells", "second_pass", "keys") else ():
            grade, about = trial.grade(), {"task": trial.problem.id, "reason": reason}
            for r, c in decision.cells:
                row, column = grade.matched[r], trial.problem.columns[c]
                if decision.verdict and value_fault("reject", row[c].answer, row[c].gold, column):
                    continue
                yield Erratum(
                    action="reject" if decision.verdict else "accept",
                    key=key_text(row[k].gold for k in grade.key),
                    column=grade.columns[c],
                    gold=row[c].gold,
                    value=row[c].answer,
                    **about,
                )
            if case.kind == "keys" and isinstance(said, str):
                c = grade.columns.index(case.column or "")
                column = trial.problem.columns[c]
                for gold in (*(row[c].gold for row in grade.matched), *(row[c] for row in grade.missing)):
                    if answer_form(gold, column) == answer_form(said, column):
                        yield Erratum(
                            action="accept", column=column.label, gold=gold, value=case.answer, **about
                        )


def _case(problem: Problem, d: Decision) -> Case:
    return Case(problem.id, problem.language, d.kind, d.column, d.context, d.answer, d.gold, (d.verdict,))
