"""Decides when two judges count as the same judge, in the cache and in a signature."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from inspect_ai.model import GenerateConfig, Model, ModelConfig

from inspect_widesearch._inspect.model_url import base_url_of

# These settings cannot change a verdict: they say how a request travels, or what comes back beside the reply.
# `max_tokens` is among them because a reply that it cuts off gives no verdict. Any other setting counts, even
# one that Inspect adds later.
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


@dataclass(frozen=True)
class Identity:
    """A judge's model, with everything else that can change its verdicts."""

    model: str
    settings: str | None
    """The settings, such as `reasoning_effort=low,temperature=0.6`. Free text is replaced by a digest."""
    server: str | None
    """The server, such as `localhost:8000`. A signature omits it, so a run can end on another gateway."""

    def __str__(self) -> str:
        server = f"server={self.server}" if self.server else None
        details = ",".join(filter(None, (self.settings, server)))
        return f"{self.model} ({details})" if details else self.model

    @classmethod
    def of(cls, model: Model) -> "Identity":
        return cls(str(model), _settings(model.config, model.model_args), server_at(base_url_of(model)))

    @classmethod
    def logged(cls, role: ModelConfig) -> "Identity":
        """Read a judge from a log's header, which has the server only if its URL was given as a setting."""
        return cls(role.model, _settings(role.config, role.args), server_at(role.base_url))


def _settings(config: GenerateConfig, model_args: Mapping[str, Any]) -> str | None:
    given = config.model_dump(mode="json", exclude=_INERT, exclude_none=True)
    if not given.get("temperature"):
        given.pop("temperature", None)
    settings = {
        name: value if _SHOWN.fullmatch(str(value)) and name != "system_message" else _digest(value)
        for name, value in sorted(given.items())
    }
    arguments = _arguments(model_args)
    if arguments:
        settings["model_args"] = _digest(arguments)
    return ",".join(f"{name}={value}" for name, value in settings.items()) or None


def _arguments(given: Mapping[str, Any]) -> dict[str, str]:
    """Return the provider's own arguments, such as `model_path`, without credentials or live objects."""
    found = {}
    for name, value in given.items():
        if not _INERT_ARGUMENT.search(name.lower()):
            with suppress(TypeError, ValueError):
                found[name] = json.dumps(value, sort_keys=True)
    return found


def server_at(url: object) -> str | None:
    """Return a URL's host and port, with a digest of its path if that is more than `/v1`."""
    if not url:
        return None
    parts = urlsplit(str(url) if "//" in str(url) else f"//{url}")
    host = parts.netloc.rpartition("@")[2].lower()
    path = parts.path.rstrip("/").removesuffix("/v1")
    # A gateway's path may hold an account's id, and an audit prints this.
    return f"{host}/{_digest(path)}" if path else host


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
