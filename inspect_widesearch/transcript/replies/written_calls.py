"""Recognises a tool call that arrived as text, as from a server with no parser for the model's calls.

Each chat template has its own syntax, so this looks for what they share: the name of a tool that was
offered, set in markup or followed by one of its parameters.
"""

import re
from collections.abc import Sequence

from inspect_ai.model import ChatMessageAssistant, ContentReasoning
from inspect_ai.tool import ToolInfo

from inspect_widesearch.grading import has_table
from inspect_widesearch.transcript.replies.messages import SUBMIT

# Each pattern has examples above it. NAME and PARAMETERS are replaced for each tool.
_FORMS = (
    # {"name": "bash", ...}, <invoke name="bash">, <function=bash>, Action: bash
    r"""(?:name|tool|function|action)\\?["']?\s*[:=]\s*\\?["']?NAME\b(?! \w)""",
    # <tool_call>bash, [TOOL_CALLS]bash, <｜tool▁sep｜>bash, to=functions.bash
    r"tool.(?:call|sep|name)\w*\W{1,8}NAME\b|\bfunctions\.NAME\b",
    # bash("ls"), <bash>
    r"""\bNAME\(\s*["'{]|<NAME>""",
    # bash(command="ls"), call:bash{command:...}, bash{"command": ...}
    r"""\bNAME\b(?![,.]? \w).{0,80}?\b(?:PARAMETERS)\\?["']?\s*[:=<>]""",
)
_QUOTING = re.compile(r"^ *\|.*|^.*[.!?。！？] *$|(?<!`)`[^`\n]+`(?!`)", re.M)
"""Matches where an answer may quote a call: a table's row, a line that ends as a sentence, or inline code."""


def is_written_call(message: ChatMessageAssistant, tools: Sequence[ToolInfo]) -> bool:
    """Return whether the reply holds a call to one of the tools as text, such as `<function=bash>`.

    A written `submit` does not count: its answer is read from the text, so nothing is lost.
    """
    if message.tool_calls:
        return False
    # A server that parses reasoning and not calls may take the call for part of the reasoning.
    text = message.text.strip()
    if not text:
        text = "".join(part.reasoning for part in message.content_list if isinstance(part, ContentReasoning))
    # Beside an answer, a model may say which call it would have made.
    if has_table(text):
        text = _QUOTING.sub("", text)
    return any(
        re.search(_pattern(tool), text, re.I | re.S)
        for tool in tools
        if tool.name != SUBMIT and tool.name in text
    )


def _pattern(tool: ToolInfo) -> str:
    parameters = "|".join(map(re.escape, [*tool.parameters.properties, "arguments", "parameters"]))
    return "|".join(_FORMS).replace("PARAMETERS", parameters).replace("NAME", re.escape(tool.name))
