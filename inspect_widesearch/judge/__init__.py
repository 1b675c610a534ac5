"""The judge that asks a language model.

It is a chain of small deciders. A decider takes questions and returns verdicts, and may pass the questions on
to the next. In a run, they go through the recorder, the cache, the check for prompt injection and the model.
"""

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
