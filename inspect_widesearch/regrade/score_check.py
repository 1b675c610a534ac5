"""Compares the scores and the results that a log stores with those that are computed again."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from inspect_ai.scorer import SampleScore, Score

from inspect_widesearch.grading import RULES, Cell, Grade
from inspect_widesearch.grading.official.dates import plain_date
from inspect_widesearch.judge import DecisionLog
from inspect_widesearch.judge.instructions import Judgement
from inspect_widesearch.regrade.stored import StoredLog, StoredTrial, TrialKey
from inspect_widesearch.regrade.wording import first_few
from inspect_widesearch.scoring import summary
from inspect_widesearch.scoring.aggregate import RESCUED_SHARE, task_figures
from inspect_widesearch.scoring.old_logs import VERSION_1_REDUCER
from inspect_widesearch.scoring.outcome import Outcome, outcome_of
from inspect_widesearch.scoring.record import Record, signature_differences

_OUR_REDUCERS = (["ws/n"], [VERSION_1_REDUCER])


@dataclass
class ScoreCheck:
    """Counts the stored scores of one log that grading reproduces, and says why each other one differs."""

    reads_answers_alike: bool
    """Whether the log's version of the task took its answer from a transcript as this version does."""
    other_gold: set[str] = field(default_factory=set)
    """The ids of the samples that the user has given other gold, with `--data`."""
    reproduced: int = 0
    explained: Counter[str] = field(default_factory=Counter)
    """By reason, how many scores could not be expected to be reproduced."""
    wrong: list[str] = field(default_factory=list)
    """The trials whose stored score does not follow from the same answer, gold, rules and verdicts."""

    def compare(self, key: TrialKey, stored: Score | None, new: Score | None) -> None:
        """Count one trial. An edit made with `edit_score` is public, so the score before it is compared."""
        if stored is None:
            return
        stored = _before_edits(stored)
        old = outcome_of(stored)
        if not old.metrics or not old.record:
            return
        trial = f"{key[0]} (epoch {key[1]})"
        now = outcome_of(new) if new else Outcome({}, None)
        if not _matches_its_grade(old.metrics, old.record):
            self.wrong.append(trial)
        elif not new or not now.metrics or not now.record:
            self.explained["with no new score"] += 1
        elif str(key[0]) in self.other_gold or _has_other_options(old.record, now.record):
            self.explained["graded with other rules, gold, errata or judge"] += 1
        elif _same_values(old.metrics, now.metrics):
            self.reproduced += 1
        else:
            reason = self._innocent_reason(old.record, now.record, stored.answer == new.answer)
            if reason:
                self.explained[reason] += 1
            else:
                self.wrong.append(trial)

    def _innocent_reason(self, old: Record, new: Record, same_answer: bool) -> str | None:
        """Return why an honest score can differ under the same options, or None if it cannot."""
        if old.signature.rules_version != new.signature.rules_version:
            return f"graded by version {old.signature.rules_version} of the rules"
        if not same_answer and not self.reads_answers_alike:
            return "with another answer than this version finds in the transcript"
        if old.signature.judge and old.questions is None:
            return "with no verdicts on record"
        if _verdicts_conflict(old, new):
            return "with other verdicts from the judge"
        if _only_parsed_dates_differ(old, new):
            return "with a date that dateparser now reads differently"
        return None

    @property
    def remarks(self) -> list[str]:
        total = self.reproduced + self.explained.total() + len(self.wrong)
        if not total:
            return []
        reasons = "; ".join(f"{count} {reason}" for reason, count in self.explained.items())
        remark = f"Stored scores reproduced: {self.reproduced} of {total}."
        return [f"{remark} Not comparable: {reasons}." if reasons else remark]

    @property
    def faults(self) -> list[str]:
        if not self.wrong:
            return []
        return [
            f"The same rules and verdicts give other scores than it stores ({len(self.wrong)}): "
            f"{first_few(self.wrong)}."
        ]


def _before_edits(score: Score) -> Score:
    if not score.history:
        return score
    first = score.history[0]
    original = {"value": first.value, "answer": first.answer, "metadata": first.metadata, "history": []}
    return score.model_copy(update=original)


def _matches_its_grade(metrics: Mapping[str, float], record: Record) -> bool:
    """Return whether a score has the metrics of the grade stored beside it, which holds under any rules."""
    try:
        graded = Grade.from_json(record.grade or "").metrics
    except (ValueError, TypeError, KeyError):
        return False
    return metrics.keys() == graded.keys() and _same_values(metrics, graded)


def _same_values(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    """Compare the metrics that both have. Only one of them may have those of a second pass."""
    shared = first.keys() & second.keys()
    return bool(shared) and all(_same_number(first[name], second[name]) for name in shared)


def _same_number(first: float, second: float) -> bool:
    return math.isclose(first, second, abs_tol=1e-9) or (math.isnan(first) and math.isnan(second))


def _has_other_options(old: Record, new: Record) -> bool:
    """Compare two signatures, apart from the dataset and the rules' version, which are checked elsewhere."""
    ignored = {name: getattr(old.signature, name) for name in ("dataset", "rules_version", "web")}
    return bool(signature_differences([old.signature, new.signature.model_copy(update=ignored)]))


def _verdicts_conflict(old: Record, new: Record) -> bool:
    """Return whether a question that decided both grades got different verdicts."""
    before = _verdicts(old)
    after = _verdicts(new)
    return any(before[question] != after[question] for question in before.keys() & after.keys())


def _verdicts(record: Record) -> dict[object, set[Judgement]]:
    verdicts: dict[object, set[Judgement]] = {}
    for decision in DecisionLog.from_json(record.questions).decisions:
        question = (decision.kind, decision.column, decision.context, decision.answer, decision.gold)
        verdicts.setdefault(question, set()).add(decision.verdict)
    return verdicts


def _only_parsed_dates_differ(old: Record, new: Record) -> bool:
    """Return whether the grades differ only in dates, such as `spring 2020`, that dateparser had to read.

    The reference's rules fix the day from which a partial date is completed, but not dateparser's release.
    """
    before = Grade.from_json(old.grade or "")
    after = Grade.from_json(new.grade or "")
    if not RULES[new.signature.rules].is_reference or _texts(before) != _texts(after):
        return False
    changed = [
        (cell_type, cell)
        for old_row, new_row in zip(before.matched, after.matched, strict=True)
        for cell_type, old_cell, cell in zip(after.types, old_row, new_row, strict=True)
        if old_cell.verdict != cell.verdict
    ]
    return bool(changed) and all(cell_type == "date" and _needs_parser(cell) for cell_type, cell in changed)


def _texts(grade: Grade) -> list[list[tuple[str, str]]]:
    return [[(cell.answer, cell.gold) for cell in row] for row in grade.matched]


def _needs_parser(cell: Cell) -> bool:
    return plain_date(cell.answer) is None or plain_date(cell.gold) is None


def check_results(log: StoredLog) -> tuple[list[str], list[str]]:
    """Compare the results in a log's header with its trials' stored scores. Return remarks and faults."""
    results = log.header.results
    stored: dict[str, float] = {}
    for scorer in reversed(results.scores if results else []):
        if any(name.startswith("all/") for name in scorer.metrics):
            stored = {name: metric.value for name, metric in scorer.metrics.items()}
    if not stored:
        return [], []
    reason = _why_results_may_differ(log)
    if reason:
        return [f"The results in the log's header were not checked, since {reason}."], []
    # Inspect counts a trial that has both a score and an error in some runs, and not in others.
    differences = list(_differing_results(stored, log.trials))
    if not differences or not any(_differing_results(stored, [t for t in log.trials if not t.errored])):
        return [], []
    return [], [f"The results in its header are not those of its trials. For example, {differences[0]}."]


def _why_results_may_differ(log: StoredLog) -> str | None:
    """Inspect lets a user edit or invalidate a score without computing the results again."""
    if log.header.status != "success":
        return "the run did not finish"
    if log.header.eval.config.epochs_reducer not in _OUR_REDUCERS:
        return "another reducer combined its epochs"
    if any(trial.edited or trial.status == "invalidated" for trial in log.trials):
        return "scores were edited or invalidated"
    return None


def _differing_results(stored: Mapping[str, float], trials: Sequence[StoredTrial]) -> Iterator[str]:
    tasks: dict[str | int, list[StoredTrial]] = {}
    for trial in trials:
        if trial.signature:
            tasks.setdefault(trial.key[0], []).append(trial)
    scores = [
        SampleScore(
            score=Score(value=task_figures([Outcome(trial.metrics, None) for trial in own])),
            sample_metadata=own[0].metadata,
        )
        for own in tasks.values()
    ]
    computed = summary()(scores)  # type: ignore[arg-type]
    assert isinstance(computed, Mapping)
    # The other figures, such as the leak rate, come from each trial's record and are no scores.
    checked = {name for trial in trials for name in trial.metrics} - {RESCUED_SHARE}
    # Earlier releases stored NaN for a scope in which the run has no task. Any other value there is false.
    scopes = {name.partition("/")[0] for name in computed}
    of_other_scopes = [name for name in stored if "/" in name and name.partition("/")[0] not in scopes]
    for name, value in {**computed, **dict.fromkeys(of_other_scopes, math.nan)}.items():
        is_short_name = "/" not in name
        is_checked = is_short_name or name == "all/trials/scored" or name.split("/")[-2] in checked
        if is_checked and name in stored and not _same_number(stored[name], float(value or 0)):
            yield f"{name} is {stored[name]:.4g}, and the trials give {value:.4g}"
