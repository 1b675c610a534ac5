"""Reads an audit's cases from a log, and computes the log's headline under another judge."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from inspect_ai.log import EvalLog

from inspect_widesearch.analysis.audit.asking import Audit, Case
from inspect_widesearch.analysis.statistics import interval
from inspect_widesearch.catalog import benchmark_of
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES, Grade, answer_form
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
            record = trial.outcome.record
            if trial.status == "scored" and trial.score and record:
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

    @property
    def has_current_rules(self) -> bool:
        """Whether the log was graded by the version of its rules that is installed."""
        return RULES[self.signature.rules].version == self.signature.rules_version

    def cases(self) -> list[Case]:
        """Return the log's distinct questions. Raises InputError if it holds nothing to audit."""
        log = self.header.location
        regrade = f"Grade it again with `widesearch score {log}`, and audit the new log."
        if not self.trials:
            raise InputError(f"{log} has no scored trial. {regrade}")
        if self.signature.judge is None:
            raise InputError(f"{log} was graded by rules alone, so there is no judge to audit.")
        if any(trial.record.questions is None for trial in self.trials):
            raise InputError(f"{log} is from a release that did not record the judge's questions. {regrade}")
        unlike = signature_differences([trial.record.signature for trial in self.trials])
        if unlike:
            raise InputError(f"The trials of {log} were not graded alike ({unlike}). {regrade}")
        if not self._seen:
            raise InputError(f"Rules decided every cell of {log}, so its judge was asked nothing to audit.")
        return list(self._seen)

    async def shifts(self, audit: Audit) -> list[Shift]:
        """Grade every trial again with the audited judge, and return how the headline moves.

        This may ask new questions, about the cells of a row that only the audited judge aligns.
        """
        rules = self.signature.rules
        judge = PromptedJudge(audit.decider, lambda _: audit.prompts)
        headline = self._benchmark.headline_under(rules)
        semantic = f"judged_{headline}" in self.trials[0].grade().metrics
        # For each task, this holds every trial's metrics before and after.
        tasks: dict[str, list[tuple[dict[str, float], dict[str, float]]]] = {}

        async def regrade(trial: _Graded) -> None:
            entries = ENTRIES.validate_json(trial.record.errata or "[]")
            try:
                again = await grade_with_errata(trial.problem, trial.answer, judge, entries, rules, semantic)
            finally:
                audit.advance(1)
            tasks.setdefault(trial.problem.id, []).append((trial.grade().metrics, again.metrics))

        await audit.each(self.trials, regrade)
        if not tasks:
            return []
        metrics = [headline, f"judged_{headline}"] if semantic else [headline]
        trials = sum(map(len, tasks.values()))
        shifts = []
        for metric in metrics:
            before = [fmean(old[metric] for old, _ in tasks[task]) for task in sorted(tasks)]
            after = [fmean(new[metric] for _, new in tasks[task]) for task in sorted(tasks)]
            low, high = interval([new - old for old, new in zip(before, after, strict=True)])
            shifts.append(Shift(metric, fmean(before), fmean(after), low, high, len(tasks), trials))
        return shifts

    def trials_with(self, case: Case) -> int:
        """Return the number of trials in which the case's question was decided."""
        return len({trial for trial, _ in self._seen[case]})

    def errata_for(self, case: Case, said: Judgement, reason: str) -> Iterator[Erratum]:
        """Yield the errata that would put `said` in place of the log's verdict, quoting cells as written."""
        if case.kind not in ("cells", "second_pass", "keys"):
            return
        for trial, decision in self._seen[case]:
            grade = trial.grade()
            about = {"task": trial.problem.id, "reason": reason}
            for r, c in decision.cells:
                row = grade.matched[r]
                column = trial.problem.columns[c]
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


def _case(problem: Problem, decision: Decision) -> Case:
    question = (decision.kind, decision.column, decision.context, decision.answer, decision.gold)
    return Case(problem.id, problem.language, *question, known=(decision.verdict,))
