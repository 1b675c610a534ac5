"""Works out the cause of a failure from an MCP server's message, since the protocol has no code for it.

The patterns follow the messages that users of Tavily, Exa, Brave, Serper, Jina and Firecrawl report.
"""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

from inspect_widesearch._util.text import remove_lone_surrogates

_KEY = r"(?:api.?key|access.?key|(?:subscription|access|api|auth).?token|credentials?)"
_BAD = r"(?:invalid|incorrect|missing|expired|revoked|disabled|required|not (?:valid|set|found|configured))"
_ALLOWANCE = r"(?:quota|credits?|balance|searches|(?:usage|plan|daily|monthly|key|spending)\W?limit)"

# The order matters: the first pattern that matches names the cause.
_SERVICE_WORDS = {
    # Google calls its per-minute limit a quota, so this pattern comes before the one for quotas.
    "rate_limit": r"(?:quota|limit).{0,120}per.(?:second|minute)",
    "quota": rf"{_ALLOWANCE}.{{0,30}}(?:exceed|exhaust|used up|reached|depleted|too low|insufficient)"
    rf"|(?:exceed|exhaust|used up|reached|insufficient|not.enough|out.of|no.more).{{0,40}}{_ALLOWANCE}"
    r"|payment required|(?:余额|额度|配额|积分).{0,4}(?:不足|用完|用尽|耗尽)|한도.{0,4}초과",
    "refused_key": rf"{_BAD}.{{0,20}}{_KEY}|{_KEY}.{{0,30}}{_BAD}|invalid.(?:token|key)|unauthori[sz]ed"
    r"|authentication.(?:failed|error|required)|(?:密钥|令牌|key).{0,4}(?:无效|错误|过期)|鉴权失败",
}
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests", re.I)
_OTHER_WORDS = {
    "timeout": r"timed.?out|\btimeout",
    "connection": r"\bconnect(?:ion|error|\b)|econn|enotfound|name or service|certificate|\bssl",
    "private_address": r"(?:private|non-public)\W+(?:ip|address|or\b)",
    "bad_arguments": r"validation error|invalid (?:argument|param|input|url)",
}
_STATUS = re.compile(
    r"(?:http|status|code|error)\W{1,4}([45]\d\d)\b"
    r"|^\W*([45]\d\d) [A-Z]|\b([45]\d\d) (?:client|server) error",
    re.I,
)
_URL = re.compile(r"\w+://\S+")
_ERROR_HEADING = re.compile(r"""[\s{"']*[^\n:]{0,40}(?:error|fail(?:ed|ure)|exception|错误|失败)""", re.I)
_ERROR_FIELD = re.compile(r"""\s*\{[^\[]*["'](?:error\w*|detail|message|msg)["']\s*:""", re.I)
_LONGEST_ERROR = 2000
_LONGEST_SENTENCE = 400


def cause_in(message: str, arguments: object = None) -> str:
    """Return the cause that a message names, such as `quota` or `http_404`, or `other` if it names none.

    URLs and repetitions of the call's `arguments` are ignored. So "No hits for fishing quota exceeded" is
    `other` if the query was "fishing quota exceeded".
    """
    text = _URL.sub(" ", _without_arguments(message, arguments))[:_LONGEST_ERROR]
    for cause, words in _SERVICE_WORDS.items():
        if re.search(words, text, re.I):
            return cause
    if _RATE_LIMIT.search(text):
        return "rate_limit"
    if found := _STATUS.search(text):
        return f"http_{''.join(found.groups(''))}"
    return next((cause for cause, words in _OTHER_WORDS.items() if re.search(words, text, re.I)), "other")


def is_account_fault(cause: str) -> bool:
    """Return whether the cause is a used-up account or a refused key."""
    # Tavily answers 432 and 433 when a plan or a spending limit is used up.
    return cause in ("quota", "refused_key", "http_401", "http_402", "http_403", "http_432", "http_433")


def is_transient(cause: str) -> bool:
    """Return whether a failure with this cause may go away if the call is tried again."""
    return cause in ("rate_limit", "http_429", "http_error", "connection") or cause.startswith("http_5")


def may_be_error(result: str) -> bool:
    """Return whether a result that is not marked as an error has the shape of one.

    That is one short line, a text that opens with a word such as "Error", or JSON with a field such as
    `error`. Tavily's server sends its errors as ordinary results.
    """
    if len(result) > _LONGEST_ERROR:
        return False
    is_short_line = len(result) <= _LONGEST_SENTENCE and "\n" not in result.strip()
    if is_short_line and not result.startswith("["):
        return True
    return bool(_ERROR_HEADING.match(result) or _ERROR_FIELD.match(result))


def _without_arguments(message: str, arguments: object) -> str:
    """Remove each argument's text from the message, whether it is plain, escaped or URL-encoded there."""
    for text in sorted(texts_in(arguments), key=len, reverse=True):
        for form in {text, json.dumps(text)[1:-1], repr(text)[1:-1], quote(text), quote_plus(text)}:
            if form.strip() and len(form) <= len(message):
                message = re.sub(rf"(?<![^\W_]){re.escape(form)}(?![^\W_])", " ", message, flags=re.I)
    return message


def texts_in(value: object) -> Iterator[str]:
    """Yield every string in a JSON value, at any depth, other than the names of fields."""
    if isinstance(value, str):
        yield remove_lone_surrogates(value)
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
