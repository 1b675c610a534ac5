"""The model-backed judge, made of small deciders that each wrap the next: record, cache, model."""

from inspect_widesearch.judge.decisions import Decision, DecisionLog, Recorder
from inspect_widesearch.judge.identity import Identity
from inspect_widesearch.judge.judge import PromptedJudge, grade_batch, model_judge, with_cache
from inspect_widesearch.judge.model import MAX_RETRIES, JudgeError, ModelDecider

__all__ = [
    "MAX_RETRIES",
    "Decision",
    "DecisionLog",
    "Identity",
    "JudgeError",
    "ModelDecider",
    "PromptedJudge",
    "Recorder",
    "grade_batch",
    "model_judge",
    "with_cache",
]
