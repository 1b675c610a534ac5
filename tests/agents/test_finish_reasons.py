"""Each reason for a reply's end that an installed SDK lists, sent through that vendor's real client."""

from typing import get_args

import botocore.session
import pytest
from anthropic.types import StopReason
from anthropic.types.beta import BetaStopReason
from google.genai.types import FinishReason
from inspect_ai.event import ModelEvent
from openai.types.chat.chat_completion import Choice
from openai.types.responses.response import IncompleteDetails

from inspect_widesearch.transcript.replies import Finish, finish_of
from support.model_server import BEDROCK, CLAUDE, COMPATIBLE, GEMINI, OPENROUTER, Reply

RESPONSES = "openai/gpt-5.1"

WORDS = {
    Finish.WHOLE: "stop tool_calls function_call end_turn stop_sequence tool_use STOP",
    Finish.OUTPUT_LIMIT: "length max_tokens max_output_tokens MAX_TOKENS CONTINUATION",
    Finish.OVERFLOW: "model_context_window_exceeded",
    Finish.FILTERED: (
        "content_filter refusal guardrail_intervened content_filtered SAFETY RECITATION LANGUAGE BLOCKLIST "
        "PROHIBITED_CONTENT SPII IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION ESCALATION "
        "MODEL_ARMOR"
    ),
    Finish.MALFORMED_CALL: (
        "schema_enforcement_failed malformed_model_output malformed_tool_use MALFORMED_FUNCTION_CALL "
        "UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS MALFORMED_RESPONSE"
    ),
    Finish.BROKEN: (
        "server_timeout pause_turn compaction max_messages steered reasoning_deadline_exceeded OTHER "
        "IMAGE_OTHER NO_IMAGE MISSING_THOUGHT_SIGNATURE PUP_LIMITED_DISABLED"
    ),
    Finish.UNSTATED: "FINISH_REASON_UNSPECIFIED",
}
MEANING = {word: finish for finish, words in WORDS.items() for word in words.split()}


def words_of_sdk(model):
    if model == COMPATIBLE:
        return get_args(Choice.model_fields["finish_reason"].annotation)
    if model == RESPONSES:
        return get_args(get_args(IncompleteDetails.model_fields["reason"].annotation)[0])
    if model == CLAUDE:
        return sorted({*get_args(StopReason), *get_args(BetaStopReason)})
    if model == GEMINI:
        return [reason.value for reason in FinishReason]
    return botocore.session.get_session().get_service_model("bedrock-runtime").shape_for("StopReason").enum


def first_finish(trial, model, reply):
    ended = trial(model, lambda r: reply if "Verrin" in str(r) else "Hello", agent="closed_book")
    return finish_of(next(event.output for event in ended.events if isinstance(event, ModelEvent)))


@pytest.mark.parametrize("model", [COMPATIBLE, RESPONSES, CLAUDE, GEMINI, BEDROCK])
def test_each_reason_of_an_sdk_has_its_meaning(trial, model):
    words = words_of_sdk(model)
    assert len(words) > 1
    assert [word for word in words if word not in MEANING] == [], "Decide what these new reasons mean."
    # Inspect itself asks again for as long as a turn is paused.
    sent = [word for word in words if word != "pause_turn"]
    found = {word: first_finish(trial, model, Reply("Arle.", finish=word)) for word in sent}
    assert found == {word: MEANING[word] for word in sent}


def test_each_reason_has_the_same_meaning_behind_openrouters_stop(trial):
    found = {word: first_finish(trial, OPENROUTER, Reply("Arle.", native=word)) for word in MEANING}
    assert found == MEANING | {"FINISH_REASON_UNSPECIFIED": Finish.WHOLE}
