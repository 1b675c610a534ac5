"""Runs probes: small experiments that show whether the installed Inspect still behaves as we expect."""

import contextvars
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any

import anyio
from inspect_ai.model import GenerateConfig, Model, ModelAPI, ModelCall, ModelOutput, get_model, modelapi
from inspect_ai.util import concurrency

from inspect_widesearch.errors import InputError

LAST_TESTED = "0.3.299"
"""The newest release of Inspect on which this package's tests have passed."""

Probe = Callable[[], Awaitable[bool]]
"""A probe returns True if all is well. If it returns False or raises an error, Inspect has changed."""

ProviderResult = ModelOutput | tuple[ModelOutput | Exception, ModelCall]

_PROVIDER = "widesearch-self-check"
_PATIENCE_SECONDS = 60


def changed_inspect(*lost: str) -> InputError:
    """Return the error that refuses a run. Each of `lost` completes the words "can no longer"."""
    return InputError(
        f"With Inspect {version('inspect-ai')}, inspect-widesearch can no longer {'; or '.join(lost)}. "
        f"Upgrade inspect-widesearch, or install the last Inspect that it was tested with: "
        f"pip install inspect-ai=={LAST_TESTED}"
    )


def require(probes: dict[str, Probe]) -> None:
    """Raise InputError unless every probe passes. Each key says what we cannot do if its probe fails."""
    lost = []
    for purpose, probe in probes.items():
        outcome = outcome_of(probe)
        if isinstance(outcome, Exception):
            lost.append(f"{purpose} ({outcome!r:.200})")
        elif not outcome:
            lost.append(purpose)
    if lost:
        raise changed_inspect(*lost)


@cache
def outcome_of(probe: Probe) -> bool | Exception:
    """Run a probe, once in a process, and return its result or its error.

    Inspect keeps the transcript, the usage and the limits in context variables. So the probe gets an empty
    context, and a thread of its own because the caller may already be inside an event loop.
    """

    async def run() -> bool | Exception:
        try:
            with anyio.fail_after(_PATIENCE_SECONDS):
                return await probe()
        except Exception as error:
            return error

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(lambda: contextvars.Context().run(lambda: anyio.run(run))).result()


class _ScriptedProvider(ModelAPI):
    """Replies without a network, and reports no usage, which Inspect would add to the process's totals."""

    def __init__(self, model_name: str, reply: Callable[[], Awaitable[ProviderResult]], **settings: Any):
        super().__init__(model_name, api_key=settings["api_key"], config=settings["config"])
        self.reply = reply

    async def generate(self, *args: Any, **kwargs: Any) -> ProviderResult:
        return await self.reply()


async def scripted_model(reply: Callable[[], Awaitable[ProviderResult]], api_key: str | None = None) -> Model:
    """Return a real Inspect model for a probe, whose provider answers each request by calling `reply`."""
    modelapi(_PROVIDER)(_ScriptedProvider)
    # With a fixed number of connections, Inspect starts no controller that the run's limits could follow.
    config = GenerateConfig(max_retries=0, max_connections=1)
    model = get_model(f"{_PROVIDER}/probe", config=config, api_key=api_key, memoize=False, reply=reply)
    # This only keeps the model's connection pool out of the footer of Inspect's display.
    with suppress(Exception):
        from inspect_ai.model._model import model_concurrency_key

        async with concurrency(_PROVIDER, 1, model_concurrency_key(model.api), visible=False):
            pass
    return model
