"""How a reply ended. Providers have many words for each way."""

import re
from enum import Enum, auto

from inspect_ai.model import ModelOutput


class Finish(Enum):
    WHOLE = auto()
    OUTPUT_LIMIT = auto()
    OVERFLOW = auto()
    FILTERED = auto()
    MALFORMED_CALL = auto()
    """The model made a call that the provider could not read, and dropped."""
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
# For the words that Inspect does not know. The first pattern that is found decides, and none means BROKEN.
_BY_PROVIDERS_WORD = {
    Finish.MALFORMED_CALL: r"malformed|(unexpected|invalid|too.many).(tool|function)",
    Finish.OVERFLOW: r"context.(window|length)",
    # vLLM and MiMo cut off a model that repeats itself.
    Finish.OUTPUT_LIMIT: r"length|max\w*.tokens|token.limit|repetition",
    Finish.FILTERED: r"filter|safety|sensitive|recitation|prohibited|blocklist|guardrail|refusal|spii",
    Finish.WHOLE: (
        r"^(eos(.token)?|end(.turn|.?of.?(turn|text))?|stop(ped|.sequence|.token|.word)?"
        r"|completed?|finish(ed)?|done|normal|success|(tool|function).(use|calls?))( |$)"
    ),
}


def finish_of(output: ModelOutput) -> Finish:
    if output.empty:
        return Finish.UNSTATED
    if known := _BY_INSPECTS_NAME.get(output.stop_reason):
        return known
    if not (words := providers_words(output)):
        return Finish.UNSTATED
    found = (finish for finish, pattern in _BY_PROVIDERS_WORD.items() if re.search(pattern, words, re.I))
    return next(found, Finish.BROKEN)


def providers_words(output: ModelOutput) -> str:
    details = output.choices[0].stop_details if output.choices else None
    return " ".join(filter(None, [details.type, details.explanation])) if details else ""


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


def _looks_finished(text: str) -> bool:
    """After a row there may be more rows, but not after a closing fence or a sentence."""
    last_line = text.rpartition("\n")[2]
    return not text.count("```") % 2 and "|" not in last_line and last_line.endswith(("```", *".!?。！？"))
