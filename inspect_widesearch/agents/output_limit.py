"""Gives a model room for a whole table, where the user has set no output limit and the default is small."""

import logging

from inspect_ai.model import GenerateConfig, Model, ModelName, get_model_info
from inspect_ai.util import store, warn_once

from inspect_widesearch._inspect.models import settings_in_force

logger = logging.getLogger(__name__)

_LIMITS = (16384, 8192)
"""These limits are tried in turn. If the provider refuses both, its own default is used."""
_SMALL = 2048
"""This is Inspect's default for Together, Groq, Cloudflare, SageMaker, Azure AI and Hugging Face."""

_LEARNT = "widesearch:output_limits"
"""This key in a sample's store holds each model's limit, once the trial has shown which one to send."""


class OutputLimit:
    """Chooses `max_tokens` for one request, and learns from its reply what to send with the next."""

    def __init__(self, model: Model, config: GenerateConfig) -> None:
        in_force = settings_in_force(model, config)
        settings = in_force if in_force is not None else model.config.merge(config)
        self.model = model
        self.users_limit = settings.max_tokens
        self.default = model.api.max_tokens_for_config(settings) or model.api.max_tokens()
        # A limit of ours must never replace the user's, so none is sent while the run's settings are unknown.
        self.may_choose = in_force is not None and not _sets_a_limit(settings)
        self.first = self._first_limit()
        self.max_tokens = self.first
        """The limit to send, or None to leave it to the user and the provider."""

    def lower(self) -> bool:
        """Lower our limit after a refusal, which it may have caused. Return False if we sent none."""
        if not self.max_tokens:
            return False
        self.max_tokens = self._highest(below=self.max_tokens)
        return True

    def note_reply(self, cut_off: bool, tokens: int) -> None:
        """Record the limit for the trial's next request, and warn of cuts. `tokens` is the reply's size."""
        following = self.max_tokens
        # A server's own default shows only when it cuts a reply, as DeepSeek's and Fireworks' do.
        if cut_off and self.may_choose:
            highest = self._highest()
            limit_reached = self.max_tokens if self.max_tokens else tokens
            if highest and highest > limit_reached:
                following = highest
        if following != self.first:
            store().set(_LEARNT, {**_learnt_limits(), str(self.model): following})

        flag = f"max_tokens in --model-role {self.model.role}" if self.model.role else "--max-tokens"
        if self.users_limit and self.users_limit < _LIMITS[-1]:
            warn_once(
                logger,
                f"{self.model} may write only {self.users_limit:,} tokens in a reply, and many tables need "
                f"more. Set {flag} to {_LIMITS[0]}, or as high as the model allows.",
            )
        elif cut_off and following == self.max_tokens:
            warn_once(
                logger, f"A reply of {self.model} was cut off at its output limit. Raise that with {flag}."
            )

    def _first_limit(self) -> int | None:
        if not self.may_choose:
            return None
        learnt = _learnt_limits()
        if str(self.model) in learnt:
            return learnt[str(self.model)]
        # Bedrock's defaults are the most that each model takes.
        if self.default and self.default <= _SMALL and ModelName(self.model).api != "bedrock":
            return self._highest()
        return None

    def _highest(self, below: int = _LIMITS[0] + 1) -> int | None:
        """Return the highest limit under `below` that the model takes, if any is above the default."""
        caps = []
        info = get_model_info(self.model)
        if info and info.output_tokens:
            caps.append(info.output_tokens)
        if info and info.context_length:
            # Most servers count the limit against the context window, so it may take only a quarter of that.
            caps.append(info.context_length // 4)
        for wanted in _LIMITS:
            limit = min([wanted, *caps])
            if (self.default or 0) < limit < below:
                return limit
        return None


def _sets_a_limit(settings: GenerateConfig) -> bool:
    """Return whether the user has set a limit, also under a name such as `max_completion_tokens`."""
    in_body = any("max" in name and "tokens" in name for name in settings.extra_body or ())
    return bool(settings.max_tokens) or in_body


def _learnt_limits() -> dict[str, int | None]:
    return store().get(_LEARNT) or {}
