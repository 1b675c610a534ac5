"""Reads the cause of a failure from an MCP server's words. The protocol has no code for one.

The wordings are those that Tavily's, Exa's, Brave's, Serper's, Jina's and Firecrawl's users report.
"""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

_KEY = r"(?:api.?key|access.?key|(?:subscription|access|api|auth).?token|credentials?)"
_BAD = r"(?:invalid|incorrect|missing|expired|revoked|disabled|required|not (?:valid|set|found|configured))"
_ALLOWANCE = r"(?:quota|credits?|balance|searches|(?:usage|plan|daily|monthly|key|spending)\W?limit)"

# The first that matches is the cause.
_SERVICE_WORDS = {
    # Google calls its limit for one minute a quota.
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
_ADDRESS = re.compile(r"\w+://\S+")
_ERROR_HEADING = re.compile(r"""[\s{"']*[^\n:]{0,40}(?:error|fail(?:ed|ure)|exception|错误|失败)""", re.I)
_ERROR_FIELD = re.compile(r"""\s*\{[^\[]*["'](?:error\w*|detail|message|msg)["']\s*:""", re.I)
_LONGEST_ERROR, _LONGEST_SENTENCE = 2000, 400


def cause_in(message: str, arguments: object = None) -> str:
    """Such as `quota` or `http_404`. Addresses, and whatever repeats the call's `arguments`, are not read."""
    text = _ADDRESS.sub(" ", _without(message, arguments))[:_LONGEST_ERROR]
    for cause, words in _SERVICE_WORDS.items():
        if re.search(words, text, re.I):
            return cause
    if _RATE_LIMIT.search(text):
        return "rate_limit"
    if found := _STATUS.search(text):
        return f"http_{''.join(found.groups(''))}"
    return next((cause for cause, words in _OTHER_WORDS.items() if re.search(words, text, re.I)), "other")


def is_account_fault(cause: str) -> bool:
    # Tavily answers 432 and 433 when a plan or a spending limit is used up.
    return cause in ("quota", "refused_key", "http_401", "http_402", "http_403", "http_432", "http_433")


def may_pass(cause: str) -> bool:
    return cause in ("rate_limit", "http_429", "http_error", "connection") or cause.startswith("http_5")


def may_be_error(result: str) -> bool:
    """Whether a result that is not marked as an error has the shape of one. Tavily's server sends such."""
    if len(result) > _LONGEST_ERROR:
        return False
    sentence = len(result) <= _LONGEST_SENTENCE and "\n" not in result.strip() and not result.startswith("[")
    return bool(sentence or _ERROR_HEADING.match(result) or _ERROR_FIELD.match(result))


def _without(message: str, arguments: object) -> str:
    for text in sorted(texts_in(arguments), key=len, reverse=True):
        for form in {text, json.dumps(text)[1:-1], repr(text)[1:-1], quote(text), quote_plus(text)}:
            if form.strip() and len(form) <= len(message):
                message = re.sub(rf"(?<![^\W_]){re.escape(form)}(?![^\W_])", " ", message, flags=re.I)
    return message


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value.encode(errors="replace").decode()
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
