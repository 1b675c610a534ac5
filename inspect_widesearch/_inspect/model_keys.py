"""Takes a model's key and passwords out of its provider's errors, before Inspect logs or prints them.

A gateway that answers "Incorrect API key provided: sk-..." would otherwise put the key in a shared log.
"""

import os
from functools import wraps
from typing import Any

from inspect_ai.model import Model, ModelOutput

from inspect_widesearch._util.credentials import hide_secrets, proxy_secrets, secrets_in_address, spellings

# Bedrock quotes the whole signed request when it refuses the signature.
_AWS_KEYS = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")
_ADDRESS_NAMES = ("_URL", "_ENDPOINT")


def hide_key_in_errors(model: Model) -> None:
    """Inspect has no hook between a provider's error and the log, so the provider's `generate` is wrapped."""
    api, generate = model.api, model.api.generate
    if hasattr(generate, "hides_key"):
        return

    def hide(value: object) -> None:
        # Read at each failure, because a provider may have refreshed its key.
        keys = [api.api_key, *map(os.environ.get, (*api.api_key_vars, *_AWS_KEYS))]
        # Most providers leave a base address from the environment to their client, and do not record it.
        addresses = [api.base_url, *(v for name, v in os.environ.items() if name.endswith(_ADDRESS_NAMES))]
        passwords = [secret for address in addresses for secret in secrets_in_address(address)]
        _hide(value, spellings([*keys, *passwords, *proxy_secrets()]))

    @wraps(generate)
    async def guarded(*args: Any, **kwargs: Any) -> Any:
        try:
            result = await generate(*args, **kwargs)
        except Exception as error:
            hide(error)
            raise
        output, call = result if isinstance(result, tuple) else (result, None)
        if isinstance(output, Exception) or (call and call.error):
            hide([output, call and call.response])
        return result

    vars(guarded)["hides_key"] = True
    vars(api)["generate"] = guarded


def _hide(value: Any, keys: set[str], depth: int = 12) -> Any:
    """Lists, dicts, errors and outputs are changed in place. A string or a tuple is returned as a copy."""
    if isinstance(value, str):
        return hide_secrets(value, keys)
    if not depth:
        return value
    if type(value) is tuple:
        return tuple(_hide(list(value), keys, depth))
    if isinstance(value, list | dict):
        for place in range(len(value)) if isinstance(value, list) else value:
            value[place] = _hide(value[place], keys, depth - 1)
    elif isinstance(value, BaseException):
        value.args = _hide(value.args, keys, depth - 1)
        _hide([vars(value), value.__cause__ or value.__context__], keys, depth - 1)
    elif isinstance(value, ModelOutput):
        _hide([vars(value), *(vars(choice.message) for choice in value.choices)], keys, depth - 1)
    return value
