"""Web addresses, with or without their scheme."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_ADDRESS = re.compile(
    r"(?:https?://(?:[\w.:%-]++@)?(?P<host>[a-z\d-]++(?:\.[a-z\d-]++)++(?!\.\w)|[\w-]++(?:\.[\w-]++)*+)"
    r"|(?<![a-z\d@./-])(?P<bare>(?:[a-z\d-]{1,63}+\.){1,9}[a-z]{2,24}+)(?![a-z\d@-]))"
    r"(?P<port>:\d++)?(?P<path>/[^\s?#<>\"。、]*+)?(?P<rest>[?#][^\s<>\"。、]*+)?",
    re.IGNORECASE,
)
_WRITTEN_IN_FULL = re.compile(r"(?:https?://|www\.)\S++(?: (?:https?://|www\.)\S++)*+", re.IGNORECASE)


class Address(NamedTuple):
    host: str
    """In lower case, without `www.` or a default port."""
    path: str
    """Decoded, without a final slash."""


def read_addresses(text: str) -> list[Address]:
    return [
        Address(
            (found["host"] or found["bare"]).lower().removeprefix("www.")
            + (found["port"] if found["port"] not in (None, ":80", ":443") else ""),
            unquote(found["path"] or "").rstrip("/.,;)"),
        )
        for found in _ADDRESS.finditer(text)
    ]


def holds_address(text: str) -> bool:
    return _ADDRESS.search(text) is not None


def is_address(text: str) -> bool:
    """Whether the text is addresses alone. A bare host is not enough: `Amazon.com` is also a name."""
    return _WRITTEN_IN_FULL.fullmatch(text) is not None
