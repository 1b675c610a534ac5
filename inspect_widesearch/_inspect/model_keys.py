"""Takes a model's key and passwords out of its provider's errors, before Inspect logs or prints them.

A gateway that answers "Incorrect API key provided: sk-..." would otherwise put the key in a shared log.
"""

import os
import traceback
from functools import wraps
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.model import Model, ModelCall, ModelOutput

from inspect_widesearch._inspect.probing import Probe, ProviderResult, require, scripted_model
from inspect_widesearch._util.credentials import hide_secrets, proxy_secrets, secrets_in_url, spellings

# Bedrock quotes the whole signed request when it refuses the signature.
_AWS_KEYS = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")
_URL_VARIABLE_ENDINGS = ("_URL", "_ENDPOINT")


def hide_key_in_errors(model: Model) -> None:
    """Hide the model's secrets in its errors from now on. Raise InputError if Inspect no longer lets us."""
    require(KEY_PROBES)
    _wrap_provider(model)


def _wrap_provider(model: Model) -> None:
    """Wrap the provider's `generate`, because Inspect has no hook between a provider's error and the log."""
    api = model.api
    generate = api.generate
    if hasattr(generate, "hides_key"):
        return

    def hide(value: object) -> None:
        # The secrets are read at each failure, because a provider may have refreshed its key.
        keys = [api.api_key, *map(os.environ.get, (*api.api_key_vars, *_AWS_KEYS))]
        # Most providers leave a base URL from the environment to their client, and do not record it.
        urls = [url for name, url in os.environ.items() if name.endswith(_URL_VARIABLE_ENDINGS)]
        passwords = [secret for url in (api.base_url, *urls) for secret in secrets_in_url(url)]
        _hide(value, spellings([*keys, *passwords, *proxy_secrets()]))

    @wraps(generate)
    async def guarded(*args: Any, **kwargs: Any) -> Any:
        try:
            result = await generate(*args, **kwargs)
        except Exception as error:
            hide(error)
            raise
        # A provider may also return its error, beside the record of the call.
        output, call = result if isinstance(result, tuple) else (result, None)
        if isinstance(output, Exception) or (call and call.error):
            hide([output, call.response if call else None])
        return result

    vars(guarded)["hides_key"] = True
    vars(api)["generate"] = guarded


def _hide(value: Any, secrets: set[str], depth: int = 12) -> Any:
    """Return the value without the secrets. A list, dict, error or model output is changed in place."""
    if isinstance(value, str):
        return hide_secrets(value, secrets)
    if not depth:
        return value
    if type(value) is tuple:
        return tuple(_hide(list(value), secrets, depth))
    if isinstance(value, list | dict):
        places = range(len(value)) if isinstance(value, list) else value
        for place in places:
            value[place] = _hide(value[place], secrets, depth - 1)
    elif isinstance(value, BaseException):
        value.args = _hide(value.args, secrets, depth - 1)
        _hide([vars(value), value.__cause__ or value.__context__], secrets, depth - 1)
    elif isinstance(value, ModelOutput):
        _hide([vars(value), *(vars(choice.message) for choice in value.choices)], secrets, depth - 1)
    return value


async def _keys_stay_hidden() -> bool:
    """Have a provider quote a made-up key, in an error that it raises and in one that it returns."""
    key = "sk-made-up-for-the-self-check"
    refusal = f"Refused the key {key}"

    async def raises_an_error() -> ProviderResult:
        raise RuntimeError(refusal)

    async def returns_an_error() -> ProviderResult:
        call = ModelCall.create({}, {"error": refusal})
        call.error = True
        return RuntimeError(refusal), call

    for reply in (raises_an_error, returns_an_error):
        model = await scripted_model(reply, api_key=key)
        _wrap_provider(model)
        try:
            shown = (await model.generate("Hello")).model_dump_json()
        except Exception as error:
            shown = "".join(traceback.format_exception(error))
        logged = "".join(event.model_dump_json() for event in transcript().events)
        # Without the provider's other words, the key would be absent only because the call went wrong.
        if "Refused the key" not in shown or key in shown + logged:
            return False
    return True


KEY_PROBES: dict[str, Probe] = {"keep API keys out of logs and error messages": _keys_stay_hidden}
