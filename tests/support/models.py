"""Scripted language models for runs inside the test process."""

import ast
import json
import re

from inspect_ai.model import ModelOutput, ModelUsage, get_model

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


def sections(prompt):
    """The tagged parts of one of the built-in judge prompts, with Python literals decoded."""
    found = dict(re.findall(r"^<(\w+)>\n(.*?)\n</\1>$", prompt, re.S | re.M))
    return {k: ast.literal_eval(v) if k in ("values", "reference", "items") else v for k, v in found.items()}


def block(verdicts):
    return f"Having compared them:\n```json\n{json.dumps(verdicts, ensure_ascii=False)}\n```"


def judge_reply(prompt, counterpart, same):
    asked = sections(prompt)
    if "values" in asked:
        found = {value: counterpart(value, asked["reference"]) for value in asked["values"]}
        return block({value: entry for value, entry in found.items() if entry is not None})
    if "column" in asked:
        return block(dict.fromkeys(asked["items"], "wrong_value"))
    return block({i: int(same(item["response"], item["target"])) for i, item in asked["items"].items()})


def parity_reply(prompt):
    """Judges as the judge behind the expected scores in ../shared does."""
    return judge_reply(prompt, scripted_judge().counterpart, scripted_judge().same)


def lenient_reply(prompt):
    """Takes two strings for the same if one holds the other, in any letter case."""

    def same(a, b):
        return bool(a and b) and (a.lower() in b.lower() or b.lower() in a.lower())

    return judge_reply(
        prompt, lambda value, reference: next((r for r in reference if same(value, r)), None), same
    )


def grader(reply=lenient_reply):
    """A grader for `prompts="builtin"`. Pass `parity_reply` to get the expected scores in ../shared."""
    return model(lambda messages, tools: reply(messages[-1].text))
