"""What makes two judges the same judge, to the cache and to a signature."""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from inspect_ai.model import Model

_THINKING = {"reasoning_effort", "reasoning_tokens", "effort"}
# These say how a request travels or what comes back beside the reply. `max_tokens` is among them because
# a reply that it cuts off gives no verdict. Any other setting counts, even one that Inspect adds later.
_INERT = {
    *("max_retries", "timeout", "attempt_timeout", "stream_idle_timeout", "max_connections", "batch"),
    *("adaptive_connections", "cache", "cache_prompt", "extra_headers", "fail_on_refusal", "max_tokens"),
    *("logprobs", "top_logprobs", "prompt_logprobs", "reasoning_summary", "reasoning_history"),
    *("parallel_tool_calls", "internal_tools", "max_tool_output"),
}
_INERT_ARGUMENT = re.compile(
    r"key|token$|secret|password|credential|header|timeout|retries|stream|device|batch|^aws_|^custom_outputs$"
)
_SHOWN = re.compile(r"[\w.+-]{1,20}")
_SELF_STARTING = ("vllm", "sglang")


@dataclass(frozen=True)
class Identity:
    model: str
    settings: str | None
    """Such as `temperature=0.6,reasoning_effort=low`. Free text stands as a digest."""
    server: str | None
    """Such as `localhost:8000`. No part of a signature: a run may be finished through another gateway."""
    in_first_release: object | None
    """What release 0.1's cache called this judge, unless that release would have run it otherwise."""

    def __str__(self) -> str:
        details = ",".join(filter(None, (self.settings, self.server and f"server={self.server}")))
        return f"{self.model} ({details})" if details else self.model

    @classmethod
    def of(cls, model: Model) -> "Identity":
        config = model.config.model_dump(mode="json", exclude=_INERT, exclude_none=True)
        if not config.get("temperature"):
            config.pop("temperature", None)
        settings = {
            name: value if _SHOWN.fullmatch(str(value)) and name != "system_message" else _digest(value)
            for name, value in sorted(config.items())
        }
        if arguments := _arguments(model):
            settings["model_args"] = _digest(arguments)
        old = (str(model), sorted(pair for pair in config.items() if pair[1]))
        return cls(
            str(model),
            ",".join(f"{name}={value}" for name, value in settings.items()) or None,
            server_at(_address(model)),
            old if config.keys() <= _THINKING else None,
        )


def _arguments(model: Model) -> dict[str, str]:
    """The provider's own arguments, such as `model_path`, without credentials or live objects."""
    found = {}
    for name, value in model.model_args.items():
        if not _INERT_ARGUMENT.search(name.lower()):
            with suppress(TypeError, ValueError):
                found[name] = json.dumps(value, sort_keys=True)
    return found


def _address(model: Model) -> object:
    provider = str(model).partition("/")[0]
    if provider in _SELF_STARTING:
        # Given no address, these start a server of their own, on another port each time.
        return model.explicit_base_url or os.environ.get(f"{provider.upper()}_BASE_URL")
    # Only the client knows an address that came from the environment, as OPENAI_BASE_URL does.
    return getattr(getattr(model.api, "client", None), "base_url", None) or model.api.base_url


def server_at(address: object) -> str | None:
    """The host and port, and a digest of any path."""
    if not address:
        return None
    parts = urlsplit(str(address) if "//" in str(address) else f"//{address}")
    host, path = parts.netloc.rpartition("@")[2].lower(), parts.path.rstrip("/").removesuffix("/v1")
    # A gateway's path may hold an account's id, and an audit prints this.
    return f"{host}/{_digest(path)}" if path else host


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
