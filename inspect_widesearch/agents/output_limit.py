"""Gives a model room for a whole table, where the user has set no output limit and the default is small."""

import logging

from inspect_ai.model import GenerateConfig, Model, ModelName, get_model_info
from inspect_ai.util import store, warn_once

from inspect_widesearch._inspect.models import settings_in_force

logger = logging.getLogger(__name__)

_LIMITS = (16384, 8192)
"""Tried in turn, and then the provider's own."""
_SMALL = 2048
"""Inspect's default for Together, Groq, Cloudflare, SageMaker, Azure AI and Hugging Face."""

_RAISED = "widesearch:output_limits"
"""The key in a sample's store for each model's limit, where the trial has shown which one to send."""


class OutputLimit:
    """For one request. `ours` is the limit to send, or None to leave it to the user and the provider."""

    def __init__(self, model: Model, config: GenerateConfig) -> None:
        in_force = settings_in_force(model, config)
        settings = in_force or model.config.merge(config)
        self.model, self.users = model, settings.max_tokens
        # A limit of ours must never replace the user's, so none is sent while the run's settings are unknown.
        self.is_open = (
            in_force is not None
            and not self.users
            and not any("max" in k and "tokens" in k for k in settings.extra_body or ())
        )
        self.default = model.api.max_tokens_for_config(settings) or model.api.max_tokens()
        # Bedrock's defaults are the most that each model takes.
        small = self.default and self.default <= _SMALL and ModelName(model).api != "bedrock"
        learnt: dict[str, int | None] = store().get(_RAISED) or {}
        self.first = learnt.get(str(model), self._highest() if small else None) if self.is_open else None
        self.ours = self.first

    def lower(self) -> bool:
        """After a refusal, which our limit may have caused. False if we sent none."""
        if not self.ours:
            return False
        self.ours = self._highest(below=self.ours)
        return True

    def note_reply(self, cut_off: bool, tokens: int) -> None:
        # A server's own default shows only when it cuts a reply, as DeepSeek's and Fireworks' do.
        higher = self._highest() if cut_off and self.is_open else None
        following = higher if higher and higher > (self.ours or tokens) else self.ours
        if following != self.first:
            store().set(_RAISED, {**(store().get(_RAISED) or {}), str(self.model): following})
        flag = f"max_tokens in --model-role {self.model.role}" if self.model.role else "--max-tokens"
        if self.users and self.users < _LIMITS[-1]:
            warn_once(
                logger,
                f"{self.model} may write only {self.users:,} tokens in a reply, and many tables need more. "
                f"Set {flag} to {_LIMITS[0]}, or as high as the model allows.",
            )
        elif cut_off and following == self.ours:
            warn_once(
                logger, f"A reply of {self.model} was cut off at its output limit. Raise that with {flag}."
            )

    def _highest(self, below: int = _LIMITS[0] + 1) -> int | None:
        """Within what the model is known to take. Most servers count the limit against the context window."""
        info = get_model_info(self.model)
        caps = [info.output_tokens, info.context_length and info.context_length // 4] if info else []
        limits = (min([limit, *filter(None, caps)]) for limit in _LIMITS)
        return next((limit for limit in limits if (self.default or 0) < limit < below), None)
