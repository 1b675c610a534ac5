"""How a reply ended. Providers have many words for each way."""

import re
from enum import Enum, auto

from inspect_ai.model import ModelOutput

from inspect_widesearch._inspect.models import NATIVE_FINISH_REASON


class Finish(Enum):
    WHOLE = auto()
    OUTPUT_LIMIT = auto()
    OVERFLOW = auto()
    FILTERED = auto()
    MALFORMED_CALL = auto()
    """The model made a call that the provider could not read, or that did not fit its tool's schema."""
    BROKEN = auto()
    """The provider gave up on it, as with `error` or `insufficient_system_resource`."""
    UNSTATED = auto()
    """The provider gave no reason. Some never do, and so ends a stream that is dropped."""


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
    if output.empty:
        return Finish.UNSTATED
    known = _BY_INSPECTS_NAME.get(output.stop_reason)
    if known and known is not Finish.WHOLE:
        return known
    words = providers_words(output)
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


def providers_words(output: ModelOutput) -> str:
    """Return the provider's own reason for the reply's end, such as `network_error`, or an empty string."""
    if output.empty:
        return ""
    native = (output.metadata or {}).get(NATIVE_FINISH_REASON, "")
    details = output.choices[0].stop_details
    if not details or output.stop_reason != "unknown":
        return str(native)
    return " ".join(filter(None, [details.type, details.explanation]))


def is_blank(output: ModelOutput) -> bool:
    """Whether it holds neither text nor a call. It may hold reasoning."""
    return output.empty or not (output.message.text.strip() or output.message.tool_calls)


def broke_off(output: ModelOutput) -> bool:
    """Whether it is text that the model had not finished."""
    if output.empty or output.message.tool_calls:
        return False
    if (finish := finish_of(output)) is Finish.UNSTATED:
        return not _looks_finished(output.message.text.rstrip())
    return finish in (Finish.OUTPUT_LIMIT, Finish.BROKEN)


def was_stopped(output: ModelOutput) -> bool:
    """Return whether the provider says that it stopped the model in the middle of the reply."""
    return finish_of(output) in (Finish.OUTPUT_LIMIT, Finish.OVERFLOW, Finish.FILTERED, Finish.BROKEN)


def _looks_finished(text: str) -> bool:
    """After a row there may be more rows, but not after a closing fence or a sentence."""
    last_line = text.rpartition("\n")[2]
    return not text.count("```") % 2 and "|" not in last_line and last_line.endswith(("```", *".!?。！？"))
