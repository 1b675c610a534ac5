"""Short ways to write a trial's events, and to read them."""

from inspect_ai.event import ModelEvent, ToolEvent
from inspect_ai.model import ChatMessageAssistant, GenerateConfig, ModelOutput
from inspect_ai.tool import ToolCall
from inspect_ai.util import Store

from inspect_widesearch.transcript import read_transcript
from inspect_widesearch.transcript.shown import read_shown


def reply(message, *input):
    output = ModelOutput.from_message(message)
    return ModelEvent(
        model="m", input=list(input), tools=[], tool_choice="auto", config=GenerateConfig(), output=output
    )


def step(tool, result, error=None, **arguments):
    call = ToolCall(f"{tool}{arguments}", tool, arguments)
    asked = reply(ChatMessageAssistant(content="", tool_calls=[call]))
    return [asked, ToolEvent(id=call.id, function=tool, arguments=arguments, result=result, error=error)]


def transcript_of(events=(), messages=()):
    return read_transcript(events, messages, Store())


def shown_in(events, messages=()):
    return read_shown(transcript_of(events, messages))
