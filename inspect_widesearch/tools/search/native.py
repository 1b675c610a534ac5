"""The search of the model's own provider, which runs there."""

import re

from inspect_ai.tool import Tool, ToolDef, web_search

from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.tools.search.providers import PROVIDERS

NATIVE = "native"

_SEARCHING = ("openai", "anthropic", "google", "grok", "mistral", "perplexity", "openrouter")
_OLD_GEMINI = re.compile(r"google/(?:.*/)?gemini-(?:[12](?!\d)|pro$)", re.I)


def require_native_search(model: str) -> None:
    fix = f"Set search to one of: {', '.join(PROVIDERS)}."
    if model.partition("/")[0] not in _SEARCHING:
        raise InputError(
            f"{model} has no search of its own; Inspect offers it for {', '.join(_SEARCHING)}. {fix}"
        )
    if _OLD_GEMINI.match(model):
        raise InputError(
            f"{model} cannot use search=native beside other tools: that takes Gemini 3 or later. {fix}"
        )


def native_search_tool() -> Tool:
    # Naming one built-in provider enables them all, and keeps Inspect from falling back on a Google key.
    plain = ToolDef(web_search("openai"))

    async def execute(query: str) -> str:
        raise ToolServiceError("This model's provider did not run the search. Choose another `search`.")

    return ToolDef(execute, plain.name, plain.description, plain.parameters, options=plain.options).as_tool()
