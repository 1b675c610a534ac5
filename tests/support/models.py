"""Scripted language models for runs inside the test process."""

import json

from inspect_ai.model import ModelOutput, ModelUsage, get_model

from inspect_widesearch.cli.demo.judge import reply as lenient_reply
from support.shared import scripted_judge


def say(text, stop_reason="stop"):
    return ModelOutput.from_content("scripted", text, stop_reason=stop_reason)


def call(tool, **arguments):
    return ModelOutput.for_tool_call("scripted", tool, arguments, content="")


def model(respond):
    """A model whose reply is `respond(messages, tools)`: an output or a string, sync or async."""

    async def generate(messages, tools, tool_choice, config):
        output = respond(messages, tools)
        output = await output if hasattr(output, "__await__") else output
        output = say(output) if isinstance(output, str) else output
        # Without usage, the mock provider downloads a tokenizer.
        return output.model_copy(
            update={"usage": ModelUsage(input_tokens=7, output_tokens=3, total_tokens=10)}
        )

    return get_model("mockllm/scripted", custom_outputs=generate)


def script(*outputs):
    """A model that gives these outputs in turn in each conversation, and then repeats the last."""

    def respond(messages, tools):
        return outputs[min(sum(m.role == "assistant" for m in messages), len(outputs) - 1)]

    return model(respond)


def block(verdicts):
    return f"Having compared them:\n```json\n{json.dumps(verdicts, ensure_ascii=False)}\n```"


def parity_reply(prompt):
    """Judges as the judge behind the expected scores in ../shared does."""
    return lenient_reply(prompt, scripted_judge().counterpart, scripted_judge().same)


def grader(reply=lenient_reply):
    """A grader for `prompts="builtin"`. Pass `parity_reply` to get the expected scores in ../shared."""
    return model(lambda messages, tools: reply(messages[-1].text))
