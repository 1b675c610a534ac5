"""Keeps keys out of tool results, errors and log records, where services like to echo them."""

import logging
from collections.abc import Iterable
from urllib.parse import quote

_SHORTEST_KEY = 8
"""A shorter value is no key, and hiding it would damage honest text."""

_secrets: set[str] = set()


def spellings(keys: Iterable[str | None]) -> set[str]:
    """Each key as it is, and as it would stand in an address."""
    return {form for key in keys if key and len(key) >= _SHORTEST_KEY for form in (key, quote(key, safe=""))}


def keep_secret(values: Iterable[str]) -> None:
    _secrets.update(spellings(values))
    for handler in logging.getLogger().handlers + logging.getLogger("inspect_ai").handlers:
        handler.addFilter(_hide_in_record)


def hide_secrets(text: str, secrets: Iterable[str] = _secrets) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return text


def describe(error: BaseException) -> str:
    """An error in brief, without the exception groups around it and without keys."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return hide_secrets(f"{type(error).__name__}: {error}")[:1000]


def _hide_in_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = hide_secrets(record.getMessage()), None
    if record.exc_info and record.exc_info[1]:
        record.msg, record.exc_info = f"{record.msg} ({describe(record.exc_info[1])})", None
    return True
