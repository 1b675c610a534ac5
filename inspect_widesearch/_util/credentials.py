"""Keeps keys out of tool results, errors and log records, where services like to echo them."""

import logging
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, unquote

_SHORTEST_KEY = 8
"""A shorter value is not treated as a key, since hiding it would damage ordinary text."""

# A proxy's URL may lack its scheme.
_USER_AND_PASSWORD = re.compile(r"(?:\w+://)?([^/:]*)(?::([^/]*))?@")

_secrets: set[str] = set()


def spellings(keys: Iterable[str | None]) -> set[str]:
    """Return each key as it is, as it would stand in a URL, and as JSON that escapes slashes writes it."""
    return {
        form
        for key in keys
        if key and len(key) >= _SHORTEST_KEY
        for form in (key, quote(key, safe=""), key.replace("/", "\\/"))
    }


def secrets_in_url(url: str | None) -> list[str]:
    """Return the forms in which the password of a URL such as `user:password@host` could show up.

    One of them is the base64 that a client sends in its `Authorization: Basic` header.
    """
    found = _USER_AND_PASSWORD.match(url or "")
    if not found:
        return []
    user = found[1]
    password = found[2] or ""
    pair = f"{unquote(user)}:{unquote(password)}"
    # In `token@host`, the user's name is the secret.
    secret = password or user
    return [secret, unquote(secret), pair, b64encode(pair.encode()).decode()]


def proxy_secrets() -> list[str]:
    proxies = (value for name, value in os.environ.items() if name.lower().endswith("_proxy"))
    return [secret for proxy in proxies for secret in secrets_in_url(proxy)]


def keep_secret(values: Iterable[str]) -> None:
    """Register these values, so that `hide_secrets` and the current log handlers hide them from now on."""
    _secrets.update(spellings(values))
    for handler in logging.getLogger().handlers + logging.getLogger("inspect_ai").handlers:
        handler.addFilter(_hide_in_record)


def keep_url_secret(url: str) -> None:
    """Hide the password in a service's url, and that of any proxy on the way to it."""
    keep_secret([*secrets_in_url(url), *proxy_secrets()])


def keep_proxies_secret() -> None:
    if secrets := proxy_secrets():
        keep_secret(secrets)


def hide_secrets(text: str, secrets: Iterable[str] = _secrets) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return text


def describe(error: BaseException) -> str:
    """Return an error's type and message, without keys and without the exception groups around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return hide_secrets(f"{type(error).__name__}: {error}")[:1000]


def _hide_in_record(record: logging.LogRecord) -> bool:
    record.msg = hide_secrets(record.getMessage())
    record.args = None
    if record.exc_info and record.exc_info[1]:
        # A traceback would print the error's own message, so a safe description replaces it.
        record.msg += f" ({describe(record.exc_info[1])})"
        record.exc_info = None
    return True
