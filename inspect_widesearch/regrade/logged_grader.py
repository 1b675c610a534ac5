"""The stand-in that fills the `grader` role when a log is graded again and the user has named no model."""

from inspect_ai.model import GenerateConfig, Model, ModelConfig, get_model
from inspect_ai.scorer import Score

from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.judge import Decision, DecisionLog, Identity
from inspect_widesearch.scoring.outcome import outcome_of
from inspect_widesearch.scoring.record import Signature

_DECIDE_A_VERDICT = ("judge", "judge_settings", "prompts", "rules")
"""The fields of a signature that must be unchanged for a stored verdict to be used again."""


class LoggedGrader(Model):
    """Has the name of a log's grader but no provider, so no request can be sent and no key is read.

    It implements `StoredGrader`, so `TrialGrader` answers each question from stored verdicts.
    `stored_score` is the trial's score in the log.
    """

    def __init__(self, logged: ModelConfig, stored_score: Score | None = None) -> None:
        super().__init__(get_model("none").api, GenerateConfig())
        self.identity = Identity.logged(logged)
        self._stored_score = stored_score

    def decisions(self, problem: Problem, signature: Signature) -> list[Decision]:
        """Return the stored score's decisions, or none if it had another judge, prompts or rules."""
        if self._stored_score is None:
            return []
        record = outcome_of(self._stored_score).record
        if record is None:
            return []
        if any(getattr(record.signature, name) != getattr(signature, name) for name in _DECIDE_A_VERDICT):
            return []
        reply = self._stored_score.answer or ""
        return DecisionLog.from_json(record.questions).as_asked(problem.question, reply)
