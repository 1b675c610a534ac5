"""Grades one trial's answer under the scorer's options, and writes down what decided the grade."""

import os
from dataclasses import replace
from typing import Protocol, runtime_checkable

from inspect_ai.model import Model
from pydantic import TypeAdapter

from inspect_widesearch._inspect.running import trial_is_running
from inspect_widesearch.catalog import benchmark_named
from inspect_widesearch.catalog.copies import verified_fingerprint
from inspect_widesearch.catalog.prompts import load_prompts
from inspect_widesearch.grading import RULES, Grade, rule_set_named
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.judge import Decision, Identity, ModelDecider, PromptedJudge, Recorder, with_cache
from inspect_widesearch.judge.cache import VerdictCache
from inspect_widesearch.judge.stored import StoredDecider
from inspect_widesearch.scoring.errata import Erratum, grade_with_errata, read_errata
from inspect_widesearch.scoring.record import Record, Signature

ENTRIES = TypeAdapter(list[Erratum])
"""Reads and writes the JSON in a record's `errata` field."""


@runtime_checkable
class StoredGrader(Protocol):
    """A model in the `grader` role that is never asked, because it brings stored verdicts."""

    identity: Identity

    def decisions(self, problem: Problem, signature: Signature) -> list[Decision]:
        """Return the stored verdicts that hold for this problem under this signature."""
        ...


class TrialGrader:
    """Grades any number of trials. It loads the prompts and the errata once, or raises InputError."""

    def __init__(
        self,
        rules: str,
        prompts: str,
        judge_cache: bool,
        semantic: bool,
        errata: str | os.PathLike[str] | None = None,
    ) -> None:
        self.rules = rules
        self.judge_cache = judge_cache
        self.semantic = semantic
        self.needs_grader = rule_set_named(rules, semantic).needs_judge or semantic
        self.prompts = load_prompts(prompts, rules) if self.needs_grader else None
        self.errata = None if errata is None else read_errata(errata)

    def needs_grader_for(self, problem: Problem) -> bool:
        return self.semantic or RULES[self.rules].needs_judge_for(problem)

    def drops(self, problem: Problem) -> bool:
        """Return whether the errata drop this task."""
        return self.errata is not None and problem.id in self.errata.dropped

    def signature(self, grader: Model | None, dataset: str) -> Signature:
        judge = None
        if grader and self.prompts:
            judge = grader.identity if isinstance(grader, StoredGrader) else Identity.of(grader)
        return Signature(
            rules=self.rules,
            rules_version=RULES[self.rules].version,
            dataset=dataset,
            judge=judge.model if judge else None,
            judge_settings=judge.settings if judge else None,
            prompts=self.prompts.name if judge and self.prompts else None,
            errata=self.errata.digest if self.errata else None,
        )

    async def grade(self, problem: Problem, answer: str, grader: Model | None, record: Record) -> Grade:
        """Grade the answer, and write the grade, questions, errata and judge's tokens to `record`.

        If the trial comes from a log whose gold cannot be verified, the record's signature is marked so.
        Raises JudgeError if the judge fails. The record then has the tokens, but no grade.
        """
        benchmark = benchmark_named(record.benchmark or "wide_search")
        if not trial_is_running():
            # The sample comes from a log, where anyone may have edited its gold.
            signature = record.signature
            dataset = verified_fingerprint(problem, signature.dataset, benchmark, signature.web)
            record.signature = signature.model_copy(update={"dataset": dataset})
        entries = self.errata.of(problem) if self.errata else []
        prompts = self.prompts
        judge = None
        model = None
        recorder = None
        if grader and prompts:
            cache = VerdictCache() if self.judge_cache else None
            if isinstance(grader, StoredGrader):
                recorded = grader.decisions(problem, record.signature)
                recorder = Recorder(StoredDecider(grader.identity, recorded, cache))
            else:
                model = ModelDecider(grader)
                recorder = Recorder(with_cache(model, cache))
            judge = PromptedJudge(recorder, lambda _: prompts)
        try:
            grade = await grade_with_errata(problem, answer, judge, entries, self.rules, self.semantic)
        finally:
            if model and record.effort:
                record.effort.judge_tokens = model.tokens
        record.grade = grade.to_json()
        record.questions = recorder.decisions_of(grade).to_json() if recorder else None
        record.errata = ENTRIES.dump_json(entries, exclude_defaults=True).decode() if entries else None
        # The headline comes first, since a sample's header in `inspect view` shows only five metrics.
        first = benchmark.headline_under(self.rules)
        return replace(grade, metrics={first: grade.metrics[first], **grade.metrics})
