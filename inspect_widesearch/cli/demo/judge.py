"""Defines a rule-based stand-in for the judge, which answers the built-in prompts."""

import ast
import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from inspect_ai.model import ChatMessage, Model, ModelOutput, get_model

from inspect_widesearch.cli.demo.model import with_usage

NAME = "rule-based-judge"


def rule_based_judge() -> Model:
    def generate(messages: list[ChatMessage], *_: object) -> ModelOutput:
        return with_usage(ModelOutput.from_content(NAME, reply(messages[-1].text)), messages)

    return get_model(f"mockllm/{NAME}", custom_outputs=generate)


def one_holds_the_other(answer: str, gold: str) -> bool:
    return bool(answer and gold) and (answer.lower() in gold.lower() or gold.lower() in answer.lower())


def first_alike(value: str, reference: Sequence[str]) -> str | None:
    return next((entry for entry in reference if one_holds_the_other(value, entry)), None)


def sections(prompt: str) -> dict[str, Any]:
    """Return the text within each of a prompt's tags, with its lists and dicts decoded."""
    found = re.findall(r"^<(\w+)>\n(.*?)\n</\1>$", prompt, re.S | re.M)
    return {
        tag: ast.literal_eval(text) if tag in ("values", "reference", "items") else text
        for tag, text in found
    }


def reply(
    prompt: str,
    counterpart: Callable[[str, Sequence[str]], str | None] = first_alike,
    same: Callable[[str, str], bool] = one_holds_the_other,
) -> str:
    """Answer one of the judge's prompts. The prompt's tags show which kind it is."""
    asked = sections(prompt)
    if "subject" in asked:
        names = re.findall(r'"(.+?)"', asked["subject"]) or [asked["subject"]]
        return "Yes" if any(name.lower() in asked["response"].lower() for name in names) else "No"
    verdicts: dict[str, object]
    if "values" in asked:
        entries = {value: counterpart(value, asked["reference"]) for value in asked["values"]}
        verdicts = {value: entry for value, entry in entries.items() if entry is not None}
    elif "column" in asked:
        verdicts = dict.fromkeys(asked["items"], "wrong_value")
    else:
        verdicts = {
            name: int(same(item["response"], item["target"])) for name, item in asked["items"].items()
        }
    return f"(A rule-based stand-in.)\n```json\n{json.dumps(verdicts, ensure_ascii=False)}\n```"
