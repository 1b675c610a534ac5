"""Finds the URL to which a model's requests go, which Inspect does not tell if the environment set it."""

import os

from inspect_ai.model import Model

_SELF_STARTING = ("vllm", "sglang")


def base_url_of(model: Model) -> object:
    """Return the model's base URL, as a string or as its client's own type, or None if it is unknown."""
    provider = str(model).partition("/")[0]
    from_environment = os.environ.get(f"{provider.upper()}_BASE_URL")
    if provider in _SELF_STARTING:
        # Given no URL, these providers start a server of their own, on another port each time.
        return model.explicit_base_url or from_environment
    # The provider's client knows the URL however it was set, but Inspect does not promise where that is kept.
    client = getattr(model.api, "client", None)
    return getattr(client, "base_url", None) or model.api.base_url or from_environment
