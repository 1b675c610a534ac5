"""A rule-based stand-in for the model. It knows the demo site's layout, and none of its facts.

It searches for a list unless it is told the address. Its trials of a task take turns at being
careless in two ways: leaving the last page of the list unread, and skipping the corrections.
"""

import json
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import urljoin
from uuid import uuid4

from inspect_ai.model import (
    ChatMessage,
    ChatMessageTool,
    GenerateConfig,
    Model,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.tool import ToolCall, ToolChoice, ToolInfo

NAME = "rule-based-agent"
HABITS = ("skips the corrections", "is thorough", "stops a page early")

_MEMBER = re.compile(r"http[^\s()]+/member/\d+")
_DOWNLOAD = "import sys, urllib.request as u; sys.stdout.buffer.write(u.urlopen(sys.argv[1]).read())"


def rule_based_agent(habits: Sequence[str] = HABITS) -> Model:
    trials: Counter[str] = Counter()

    def generate(
        messages: list[ChatMessage], tools: list[ToolInfo], _: ToolChoice, __: GenerateConfig
    ) -> ModelOutput:
        request = next(message.text for message in messages if message.role == "user")
        opening = next((message.text for message in messages if message.role == "assistant"), "")
        habit = next((habit for habit in habits if habit in opening), None)
        if habit is None:
            trials[request] += 1
            habit = habits[(request.count(",") + trials[request]) % len(habits)]
        output = next_step(request, messages, {tool.name for tool in tools}, habit)
        if not opening:
            output.message.content = (
                f"(A rule-based stand-in, which in this trial {habit}.)\n{output.message.text}"
            )
        return with_usage(output, messages)

    return get_model(f"mockllm/{NAME}", custom_outputs=generate)


def with_usage(output: ModelOutput, messages: Sequence[ChatMessage]) -> ModelOutput:
    """Count four characters as a token. Inspect would otherwise download a tokenizer."""
    read = sum(len(message.text) for message in messages) // 4
    written = len(output.message.text + str(output.message.tool_calls or "")) // 4
    output.usage = ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)
    return output


def next_step(request: str, messages: Sequence[ChatMessage], tools: set[str], habit: str) -> ModelOutput:
    results = [message for message in messages if isinstance(message, ChatMessageTool)]
    seen = "\n".join(_text(result) for result in results)
    calls = [call for m in messages if m.role == "assistant" for call in m.tool_calls or []]
    asked = str([call.arguments for call in calls])
    is_sub_agent = bool(_MEMBER.search(request))

    def unread(urls: Sequence[str]) -> list[str]:
        return [url for url in dict.fromkeys(urls) if not re.search(re.escape(url) + r"(?![\w?])", asked)]

    start = re.findall(r"http\S+/(?=\s)", request) or re.findall(r"^1\. .*\n(http\S+)", seen, re.M)[:1]
    if "web_search" in tools and not (start or calls or is_sub_agent):
        return _call("web_search", [{"query": request.partition("\n")[0]}])
    if "fetch" in tools:
        lists = [*start, *re.findall(r"\((http\S+\?page=\d+)\)", seen)]
        if pages := unread(lists[:1] if habit == "stops a page early" else lists):
            return _call("fetch", [{"url": pages[0]}])
        if members := unread(_MEMBER.findall(request + seen)):
            if "create_sub_agents" not in tools:
                return _call("fetch", [{"url": url} for url in members])
            shares = [{"index": i, "prompt": f"Quote these pages: {' '.join(members[i::2])}"} for i in (0, 1)]
            return _call("create_sub_agents", [{"sub_agents": shares}])
    corrections = unread(re.findall(r"http\S+/corrections\.txt", seen))
    if "bash" in tools and corrections and habit != "skips the corrections":
        return _call("bash", [{"command": shlex.join(["python3", "-c", _DOWNLOAD, corrections[0]])}])
    answer = seen if is_sub_agent else _table(request, seen)
    return (
        _call("submit", [{"answer": answer}]) if "submit" in tools else ModelOutput.from_content(NAME, answer)
    )


def _text(result: ChatMessageTool) -> str:
    if result.function == "create_sub_agents" and not result.error:
        return "\n".join(entry["response"] for entry in json.loads(result.text))
    if page := re.match(r"Contents of (\S+):", result.text):
        return re.sub(r"(?<=\]\()[^\s()]+", lambda link: urljoin(page[1], link[0]), result.text)
    return result.text


def _table(request: str, seen: str) -> str:
    labels = request.rpartition(": ")[2].split(", ")
    facts: dict[str, dict[str, str]] = {}
    for member, page in re.findall(r"Contents of \S+/(member/\d+):(.*?)(?=Contents of |\Z)", seen, re.S):
        facts[member] = dict(re.findall(r"^\| (.+?) \| (.+?) \|$", page, re.M))
    for member, label, value in re.findall(r"^(member/\d+)\t(.+)\t(.+)$", seen, re.M):
        if member in facts:
            facts[member][label] = value
    rows = [
        labels,
        ["---"] * len(labels),
        *([row.get(label, "") for label in labels] for row in facts.values()),
    ]
    return "```markdown\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows) + "```"


def _call(tool: str, arguments: Sequence[dict[str, Any]]) -> ModelOutput:
    output = ModelOutput.from_content(NAME, "", stop_reason="tool_calls")
    output.message.tool_calls = [ToolCall(uuid4().hex, tool, each) for each in arguments]
    return output
