"""The address to which a model's requests go, which Inspect does not tell when the environment set it."""

import os

from inspect_ai.model import Model

_SELF_STARTING = ("vllm", "sglang")


def address_of(model: Model) -> object:
    provider = str(model).partition("/")[0]
    if provider in _SELF_STARTING:
        # Given no address, these start a server of their own, on another port each time.
        return model.explicit_base_url or os.environ.get(f"{provider.upper()}_BASE_URL")
    # Only the client knows an address that came from the environment, as OPENAI_BASE_URL does.
    return getattr(getattr(model.api, "client", None), "base_url", None) or model.api.base_url
