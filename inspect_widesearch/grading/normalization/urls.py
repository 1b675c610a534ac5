"""Reads the URLs in a cell, with or without their scheme."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_URL = re.compile(
    r"(?:https?://(?:[\w.:%-]++@)?(?P<host>[a-z\d-]++(?:\.[a-z\d-]++)++(?!\.\w)|[\w-]++(?:\.[\w-]++)*+)"
    r"|(?<![a-z\d@./-])(?P<bare>(?:[a-z\d-]{1,63}+\.){1,9}[a-z]{2,24}+)(?![a-z\d@-]))"
    r"(?P<port>:\d++)?(?P<path>/[^\s?#<>\"。、]*+)?(?P<rest>[?#][^\s<>\"。、]*+)?",
    re.IGNORECASE,
)
_WRITTEN_IN_FULL = re.compile(r"(?:https?://|www\.)\S++(?: (?:https?://|www\.)\S++)*+", re.IGNORECASE)


class Url(NamedTuple):
    host: str
    """The host is in lower case, without `www.` or a default port."""
    path: str
    """The path is decoded, and has no final slash."""


def read_urls(text: str) -> list[Url]:
    return [_url(found) for found in _URL.finditer(text)]


def _url(found: re.Match[str]) -> Url:
    host = (found["host"] or found["bare"]).lower().removeprefix("www.")
    if found["port"] not in (None, ":80", ":443"):
        host += found["port"]
    return Url(host, unquote(found["path"] or "").rstrip("/.,;)"))


def holds_url(text: str) -> bool:
    return _URL.search(text) is not None


def is_url(text: str) -> bool:
    """Return whether the text is nothing but URLs. A bare host is not enough: `Amazon.com` is also a name."""
    return _WRITTEN_IN_FULL.fullmatch(text) is not None
