"""The search of the model's own provider, which runs there."""

import re
from typing import Any

from inspect_ai.model import get_model_info
from inspect_ai.tool import Tool, ToolDef, WebSearchProviders, web_search

from inspect_widesearch.catalog.webs import KNOWN_REPOSITORIES
from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.web.live import PROVIDERS, locale_for

NATIVE = "native"

_SEARCHING = ("openai", "anthropic", "google", "grok", "mistral", "perplexity", "openrouter")

# Patterns for `provider/model`, each with the reason. Inspect would offer these models the search as a plain
# function that nothing answers, or fail at their first request.
_CANNOT_SEARCH = {
    r"openai/(?!(?:\w+/)?(?:openai\.)?(?:gpt-4o|gpt-4\.1|o3|o4-mini|gpt-(?:[5-9]|[12]\d)(?!\d)))": (
        "Inspect offers OpenAI's search from gpt-4o, o3 and o4-mini on"
    ),
    r"anthropic/bedrock/": "Bedrock does not run Anthropic's search",
    r"anthropic/.*claude-(?:instant|2|3(?![-.]7))": "Anthropic's search takes Claude 3.7 or later",
    r"google/(?:.*/)?(?:gemma|gemini-(?:1(?!\d)|pro$))": "Google's search takes Gemini 2 or later",
    r"grok/grok-[23](?!\d)": "xAI's search takes Grok 4 or later",
    r"mistral/.*voxtral": "Voxtral cannot use Mistral's search",
}
_CANNOT_SEARCH_BESIDE_TOOLS = {
    r"google/(?:.*/)?gemini-2(?!\d)": "searching beside other tools takes Gemini 3 or later",
    r"perplexity/": "Perplexity takes no other tools, so it works only with agent=hosted",
}


def require_native_search(model: str, beside_tools: bool = True) -> None:
    fix = f"Set search to one of: {', '.join(PROVIDERS)}."
    if model.partition("/")[0] not in _SEARCHING:
        raise InputError(
            f"{model} has no search of its own; Inspect offers it for {', '.join(_SEARCHING)}. {fix}"
        )
    # A deployment may have any name, and its user tells Inspect its family with `set_model_info`.
    info = get_model_info(model)
    name = f"{model.rpartition('/')[0]}/{info.family}" if info and info.family else model
    for pattern, reason in (_CANNOT_SEARCH | (_CANNOT_SEARCH_BESIDE_TOOLS if beside_tools else {})).items():
        if re.match(pattern, name, re.I):
            raise InputError(f"{model} cannot use search=native: {reason}. {fix}")


def native_search_tool(locale: str | None = None, block_leaks: bool = True) -> Tool:
    """`locale` is the option `search_locale`, or else the task's language."""
    located: dict[str, Any] = {}
    perplexity: dict[str, Any] = {}
    if place := locale_for(locale):
        located = {"user_location": {"type": "approximate", "country": place.country}}
        perplexity = {"user_location": {"country": place.country}}
    # Only Anthropic's filter takes a path. The others would withhold all of GitHub and Hugging Face.
    blocked = {"blocked_domains": list(KNOWN_REPOSITORIES)} if block_leaks else {}
    providers = WebSearchProviders(
        openai=located or True,
        anthropic=(located | blocked) or True,
        openrouter=located or True,
        perplexity=perplexity or True,
        gemini=True,
        grok=True,
        mistral=True,
    )
    plain = ToolDef(web_search(providers))

    async def execute(query: str) -> str:
        raise ToolServiceError("This model's provider did not run the search. Choose another `search`.")

    return ToolDef(execute, plain.name, plain.description, plain.parameters, options=plain.options).as_tool()
