"""Keeps keys out of tool results, errors and log records, where services like to echo them."""

import logging
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, unquote

_SHORTEST_KEY = 8
"""A shorter value is no key, and hiding it would damage honest text."""

# A proxy's address may lack its scheme.
_USER_AND_PASSWORD = re.compile(r"(?:\w+://)?([^/:]*)(?::([^/]*))?@")

_secrets: set[str] = set()


def spellings(keys: Iterable[str | None]) -> set[str]:
    """Each key as it is, and as it would stand in an address or in JSON that escapes slashes."""
    return {
        form
        for key in keys
        if key and len(key) >= _SHORTEST_KEY
        for form in (key, quote(key, safe=""), key.replace("/", "\\/"))
    }


def secrets_in_address(address: str | None) -> list[str]:
    """The password of `user:password@host`, alone and in the `Basic <base64>` header that a client sends."""
    if not (found := _USER_AND_PASSWORD.match(address or "")):
        return []
    user, password = found[1], found[2] or ""
    pair = f"{unquote(user)}:{unquote(password)}"
    # In `token@host`, the user's name is the secret.
    secret = password or user
    return [secret, unquote(secret), pair, b64encode(pair.encode()).decode()]


def proxy_secrets() -> list[str]:
    proxies = (value for name, value in os.environ.items() if name.lower().endswith("_proxy"))
    return [secret for proxy in proxies for secret in secrets_in_address(proxy)]


def keep_secret(values: Iterable[str]) -> None:
    """From now on, `hide_secrets` and every log handler hide these."""
    _secrets.update(spellings(values))
    for handler in logging.getLogger().handlers + logging.getLogger("inspect_ai").handlers:
        handler.addFilter(_hide_in_record)


def keep_address_secret(address: str) -> None:
    """Hide the password in a service's address, and that of any proxy on the way to it."""
    keep_secret([*secrets_in_address(address), *proxy_secrets()])


def keep_proxies_secret() -> None:
    if secrets := proxy_secrets():
        keep_secret(secrets)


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
