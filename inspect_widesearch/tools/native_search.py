"""Offers `search=native`, a web search that the model's own provider runs on its servers."""

import re
from typing import Any

from inspect_ai.model import get_model_info
from inspect_ai.tool import Tool, ToolDef, WebSearchProviders, web_search

from inspect_widesearch.catalog.webs import KNOWN_REPOSITORIES
from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.web.live import PROVIDERS, locale_for

NATIVE = "native"

_PROVIDERS_WITH_SEARCH = ("openai", "anthropic", "google", "grok", "mistral", "perplexity", "openrouter")

# Each pattern matches `provider/model` names that cannot search, and maps to the reason. Inspect would offer
# these models the search as a plain function that nothing answers, or fail at their first request.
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
    """Raise InputError unless the model can search. `beside_tools` means that it gets other tools too."""
    fix = f"Set search to one of: {', '.join(PROVIDERS)}."
    if model.partition("/")[0] not in _PROVIDERS_WITH_SEARCH:
        providers = ", ".join(_PROVIDERS_WITH_SEARCH)
        raise InputError(f"{model} has no search of its own; Inspect offers it for {providers}. {fix}")
    # A deployed model may have any name, so we prefer the family that its user gave to `set_model_info`.
    info = get_model_info(model)
    name = f"{model.rpartition('/')[0]}/{info.family}" if info and info.family else model
    reasons = _CANNOT_SEARCH | _CANNOT_SEARCH_BESIDE_TOOLS if beside_tools else _CANNOT_SEARCH
    for pattern, reason in reasons.items():
        if re.match(pattern, name, re.I):
            raise InputError(f"{model} cannot use search=native: {reason}. {fix}")


def native_search_tool(locale: str | None = None, block_leaks: bool = True) -> Tool:
    """Return the provider's search tool. `locale` is the option `search_locale`, or the task's language."""
    located: dict[str, Any] = {}
    perplexity: dict[str, Any] = {}
    if place := locale_for(locale):
        located = {"user_location": {"type": "approximate", "country": place.country}}
        perplexity = {"user_location": {"country": place.country}}
    # Only Anthropic's filter takes a path. The others would withhold all of GitHub and Hugging Face.
    blocked = {"blocked_domains": list(KNOWN_REPOSITORIES)} if block_leaks else {}
    # Inspect takes either a provider's settings, or True for its defaults.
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
