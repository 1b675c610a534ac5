import pytest
from inspect_ai.model import ChatMessageAssistant, ContentReasoning
from inspect_ai.tool import ToolInfo, ToolParam, ToolParams

from inspect_widesearch.transcript.replies import is_written_call
from support.runs import RIGHT

TOOLS = [
    ToolInfo(name=name, description=name, parameters=ToolParams(properties={parameter: ToolParam()}))
    for name, parameter in [("bash", "command"), ("web_search", "query"), ("submit", "answer")]
]
SYNTAXES = {
    "Hermes, Qwen, SmolLM3": '<tool_call>\n{"name": "bash", "arguments": {"command": "ls"}}\n</tool_call>',
    "Qwen3-Coder": "<tool_call>\n<function=bash>\n<parameter=command>\nls\n</parameter>\n</function>",
    "Llama 3": '<|python_tag|>{"name": "web_search", "parameters": {"query": "rivers"}}',
    "Llama 4": '[web_search(query="rivers")]',
    "Mistral, older": '[TOOL_CALLS] [{"name": "bash", "arguments": {"command": "ls"}}]',
    "Mistral": '[TOOL_CALLS]bash[ARGS]{"command": "ls"}',
    "Mistral, without its special tokens": 'web_search{"query": "rivers"}',
    "DeepSeek": '<｜tool▁call▁begin｜>function<｜tool▁sep｜>bash\n```json\n{"command": "ls"}\n```',
    "GLM": "<tool_call>bash\n<arg_key>command</arg_key>\n<arg_value>ls</arg_value>\n</tool_call>",
    "Kimi": '<|tool_call_begin|>functions.bash:0<|tool_call_argument_begin|>{"command": "ls"}',
    "gpt-oss": '<|channel|>commentary to=functions.bash <|constrain|>json<|message|>{"command":"ls"}',
    "gpt-oss, without its special tokens": 'assistantcommentary to=functions.bash json{"command":"ls"}',
    "MiniMax": '<invoke name="web_search">\n<parameter name="query">rivers</parameter>\n</invoke>',
    "Gemma": '```tool_code\nprint(web_search("rivers"))\n```',
    "FunctionGemma": "<start_function_call>call:bash{command:<escape>ls<escape>}<end_function_call>",
    "Granite": '<|tool_call|>[{"arguments": {"command": "ls"}, "name": "bash"}]',
    "Command R": '<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "bash", "parameters": {}}]',
    "ReAct": "Thought: I must look.\nAction: web_search\nAction Input: rivers",
    "tags": "<web_search>\n<query>rivers</query>\n</web_search>",
}


@pytest.mark.parametrize("text", SYNTAXES.values(), ids=SYNTAXES)
def test_a_call_is_recognised_in_any_templates_syntax(text):
    for before in ("Let me look.", f"So far:\n{RIGHT}"):
        assert is_written_call(ChatMessageAssistant(content=f"{before}\n{text}"), TOOLS)


@pytest.mark.parametrize(
    "text",
    [
        RIGHT,
        "I could use bash or web_search, with the query: rivers. But I know them.",
        f"{RIGHT}\nTo check, run `bash(command='ls')`",
        f"I would send {SYNTAXES['Llama 3']}, but I know them.\n{RIGHT}",
        '| Model | Syntax |\n|---|---|\n| Llama 4 | [web_search(query="rivers")] |',
        "```bash\ncurl https://atlas.example\n```",
        '<tool_call>{"name": "submit", "arguments": {"answer": "none"}}</tool_call>',
        '<tool_call>{"name": "not_offered", "arguments": {}}</tool_call>',
        "| Shell | Year |\n|---|---|\n| bash | 1989 |",
    ],
)
def test_other_text_is_not(text):
    assert not is_written_call(ChatMessageAssistant(content=text), TOOLS)


def test_reasoning_counts_only_when_there_is_no_text():
    thought = ContentReasoning(reasoning=SYNTAXES["GLM"])
    assert is_written_call(ChatMessageAssistant(content=[thought]), TOOLS)
    both = ChatMessageAssistant(content=[thought, *ChatMessageAssistant(content=RIGHT).content_list])
    assert not is_written_call(both, TOOLS)
