"""What fills the `grader` role when a log is graded again and the user has named no model."""

from inspect_ai.model import GenerateConfig, Model, ModelConfig, get_model
from inspect_ai.scorer import Score

from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.judge import Decision, DecisionLog, Identity
from inspect_widesearch.scoring.outcome import outcome_of
from inspect_widesearch.scoring.record import Signature


class LoggedGrader(Model):
    """The log's grader by name only. It has no provider, so no request can be sent and no key is read.

    `TrialGrader` answers for it from stored verdicts. `before` is the trial's score in the log.
    """

    def __init__(self, logged: ModelConfig, before: Score | None = None) -> None:
        super().__init__(get_model("none").api, GenerateConfig())
        self.identity, self._before = Identity.logged(logged), before

    def decisions(self, problem: Problem, signature: Signature) -> list[Decision]:
        """Those of the earlier score, if it had the same judge, prompts and rules."""
        record = outcome_of(self._before).record if self._before else None
        same = ("judge", "judge_settings", "prompts", "rules")
        if not record or any(getattr(record.signature, n) != getattr(signature, n) for n in same):
            return []
        reply = (self._before and self._before.answer) or ""
        return DecisionLog.from_json(record.questions).as_asked(problem.question, reply)
