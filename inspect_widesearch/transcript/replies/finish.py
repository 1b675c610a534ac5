"""Tells how a reply ended, for which each provider has words of its own."""

import re
from enum import Enum, auto

from inspect_ai.model import ModelOutput

from inspect_widesearch._inspect.models import NATIVE_FINISH_REASON


class Finish(Enum):
    """How a reply ended."""

    WHOLE = auto()
    OUTPUT_LIMIT = auto()
    """The reply reached the most tokens that one reply may have."""
    OVERFLOW = auto()
    """The conversation filled the context window."""
    FILTERED = auto()
    MALFORMED_CALL = auto()
    """The model made a call that the provider could not read, or that did not fit its tool's schema."""
    BROKEN = auto()
    """The provider gave up on the reply, as with `error` or `insufficient_system_resource`."""
    UNSTATED = auto()
    """The provider gave no reason. Some providers never give one, and a dropped stream has none."""


_BY_INSPECTS_NAME = {
    "stop": Finish.WHOLE,
    "tool_calls": Finish.WHOLE,
    "max_tokens": Finish.OUTPUT_LIMIT,
    "model_length": Finish.OVERFLOW,
    "content_filter": Finish.FILTERED,
}
# These patterns are for the words that Inspect does not know. The first one that is found decides.
_BY_PROVIDERS_WORD = {
    Finish.MALFORMED_CALL: r"malformed|(unexpected|invalid|too.many).(tool|function)|schema.enforcement",
    Finish.OVERFLOW: r"context.(window|length)",
    # vLLM and MiMo cut off a model that repeats itself.
    Finish.OUTPUT_LIMIT: r"length|max\w*.tokens|token.limit|repetition|continuation",
    Finish.FILTERED: (
        r"filter|safety|sensitive|recitation|prohibited|blocklist|guardrail|refusal|spii"
        r"|model.armor|escalation|\blanguage\b"
    ),
    Finish.BROKEN: (
        r"error|fail|time.?out|deadline|abort|cancel|interrupt|disconnect|overload|unavailable|insufficient"
        r"|incomplete|disabled|missing|other\b|no.image|pause|compaction|steered|max.messages"
    ),
    Finish.UNSTATED: r"unspecified",
    Finish.WHOLE: (
        r"^(eos(.token)?|end(.turn|.?of.?(turn|text))?|stop(ped|.sequence|.token|.word)?"
        r"|completed?|finish(ed)?|done|normal|success|(tool|function).(use|calls?))( |$)"
    ),
}


def finish_of(output: ModelOutput) -> Finish:
    """Return how the reply ended. The provider's own reason counts where Inspect's is vague or normal."""
    if output.empty:
        return Finish.UNSTATED
    known = _BY_INSPECTS_NAME.get(output.stop_reason)
    if known and known is not Finish.WHOLE:
        return known
    words = provider_reason(output)
    named = _finish_named(words)
    if known is Finish.WHOLE:
        return Finish.WHOLE if named is None or named is Finish.UNSTATED else named
    if not words:
        return Finish.UNSTATED
    if named:
        return named
    # A word that nobody knows may stand for a failure, unless the reply's calls show that it is whole.
    calls = output.message.tool_calls
    return Finish.WHOLE if calls and not any(call.parse_error for call in calls) else Finish.BROKEN


def _finish_named(words: str) -> Finish | None:
    for finish, pattern in _BY_PROVIDERS_WORD.items():
        if re.search(pattern, words, re.IGNORECASE):
            return finish
    return None


def provider_reason(output: ModelOutput) -> str:
    """Return the provider's own reason for the reply's end, such as `network_error`, or an empty string."""
    if output.empty:
        return ""
    native = (output.metadata or {}).get(NATIVE_FINISH_REASON, "")
    details = output.choices[0].stop_details
    if not details or output.stop_reason != "unknown":
        return str(native)
    return " ".join(filter(None, [details.type, details.explanation]))


def is_blank(output: ModelOutput) -> bool:
    """Return whether the reply holds neither text nor a tool call. It may hold reasoning."""
    return output.empty or not (output.message.text.strip() or output.message.tool_calls)


def needs_continuing(output: ModelOutput) -> bool:
    """Return whether the reply is text that the model had not finished, and can be asked to finish."""
    if output.empty or output.message.tool_calls:
        return False
    finish = finish_of(output)
    if finish is Finish.UNSTATED:
        return not _looks_finished(output.message.text.rstrip())
    return finish in (Finish.OUTPUT_LIMIT, Finish.BROKEN)


def was_stopped(output: ModelOutput) -> bool:
    """Return whether the provider says that it stopped the model in the middle of the reply."""
    return finish_of(output) in (Finish.OUTPUT_LIMIT, Finish.OVERFLOW, Finish.FILTERED, Finish.BROKEN)


def _looks_finished(text: str) -> bool:
    """Return whether the text ends with a closing code fence or a sentence. After a row, more may follow."""
    in_code_block = text.count("```") % 2 == 1
    last_line = text.rpartition("\n")[2]
    return not in_code_block and "|" not in last_line and last_line.endswith(("```", *".!?。！？"))
