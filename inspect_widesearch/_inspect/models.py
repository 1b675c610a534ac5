"""Holds what we need of a model and Inspect has no public way to give.

Inspect's hooks can watch a request but not answer it, and `basic_agent` and `generate()` take no model that
we could wrap. So the run's own `Model` is changed in place. Outside our trials it behaves as before.

Nothing private is touched on import. The last three functions know Inspect's errors by their words or their
origin. If those change, the error is taken for a fault, so a trial is unscored and not scored wrongly.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from traceback import walk_tb
from typing import Any, NamedTuple
from weakref import WeakSet

from inspect_ai.event import ModelEvent
from inspect_ai.model import GenerateConfig, Model, ModelAPI, ModelOutput, StopDetails

Responder = Callable[..., Awaitable[ModelOutput]]
"""A responder is a function that takes the arguments of `Model.generate`, and answers in its place."""

NATIVE_FINISH_REASON = "native_finish_reason"
"""The key in an output's metadata for the reason that a gateway passed on from the model's own provider."""


class _Interception(NamedTuple):
    model: Model
    respond: Responder


_responder: ContextVar[_Interception | None] = ContextVar("widesearch_responder", default=None)
_wants_reason: ContextVar[bool] = ContextVar("widesearch_wants_reason", default=False)
_reporting: WeakSet[ModelAPI] = WeakSet()
"""The providers whose `generate` has been wrapped already."""


class ModelWrapper(Model):
    """A copy of a model, whose methods a subclass can replace. `Model(api, config)` would lose its role."""

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))
        self.model = model


class _Intercepted(Model):
    async def generate(self, *args: Any, **kwargs: Any) -> ModelOutput:
        current = _responder.get()
        if current is None or current.model is not self:
            return await super().generate(*args, **kwargs)
        with _set(_responder, None):
            return await current.respond(*args, **kwargs)


@cache
def _intercepted(kind: type) -> type[Model]:
    """Return a subclass of a model's class whose `generate` can be intercepted."""
    return _Intercepted if kind is Model else type(kind.__name__, (_Intercepted, kind), {})


@contextmanager
def intercepting(model: Model, respond: Responder | None) -> Iterator[None]:
    """Have `respond` answer each call of `model.generate` within the block.

    The calls that `respond` itself makes reach the real model. Passing None switches off the responder of an
    enclosing block.
    """
    if not isinstance(model, _Intercepted):
        kind: type = type(model)
        model.__class__ = _intercepted(kind)
    with _set(_responder, _Interception(model, respond) if respond else None):
        yield


@contextmanager
def keeping_finish_reasons(model: Model) -> Iterator[None]:
    """Keep the provider's own reason for the end of each reply that is generated within the block.

    Inspect calls `error`, `MALFORMED_FUNCTION_CALL` and `eos_token` all "unknown", and logs the raw response
    of only a trial's first few calls. For such an output the provider's word becomes `stop_details.type`. For
    any other, a gateway's `native_finish_reason` is kept in the output's metadata.
    """
    api = model.api
    generate = api.generate

    @wraps(generate)
    async def reporting(*args: Any, **kwargs: Any) -> Any:
        result = await generate(*args, **kwargs)
        output, call = result if isinstance(result, tuple) else (result, None)
        if _wants_reason.get() and isinstance(output, ModelOutput) and output.choices and call:
            _add_finish_reason(output, call.response or {})
        return result

    if api not in _reporting:
        _reporting.add(api)
        vars(api)["generate"] = reporting
    with _set(_wants_reason, True):
        yield


def _add_finish_reason(output: ModelOutput, response: dict[str, Any]) -> None:
    choice = output.choices[0]
    # Inspect asks Gemini again after a malformed call, and records each response.
    response = (response.get("responses") or [response])[-1]
    raw_choice = (response.get("choices") or response.get("candidates") or [response])[0]
    keys = ("finish_reason", "finishReason", "stop_reason", "stopReason")
    reason = next(filter(None, map(raw_choice.get, keys)), None)

    # Inspect takes a reply of the Responses API for whole, unless it knows why it is not.
    looks_whole = choice.stop_reason in ("stop", "tool_calls")
    if looks_whole and response.get("status") in ("incomplete", "failed", "cancelled"):
        choice.stop_reason = "unknown"
        reason = (response.get("incomplete_details") or {}).get("reason") or response["status"]

    # OpenRouter puts the upstream provider's own reason beside its own. It may be `network_error` even
    # where its own is `stop`.
    native = raw_choice.get(NATIVE_FINISH_REASON)
    if choice.stop_reason == "unknown" and (reason or native):
        choice.stop_details = StopDetails(
            type=str(reason) if reason else None, explanation=str(native) if native else None
        )
    elif native:
        output.metadata = {**(output.metadata or {}), NATIVE_FINISH_REASON: str(native)}


def settings_in_force(model: Model, config: GenerateConfig) -> GenerateConfig | None:
    """Return the model's, the run's and this call's settings merged, without the provider's defaults.

    The run's settings have no public accessor, so the result is None if Inspect's private one is gone.
    """
    resolve = getattr(model, "_resolve_config", None)
    return resolve(config) if resolve else None


def was_cancelled(call: ModelEvent) -> bool:
    """Return whether the call was cancelled while the model was still writing, as by a time limit."""
    return "call cancelled" in (call.error or "")


def arose_in_reading_a_call(error: BaseException) -> bool:
    """Return whether Inspect raised the error while it parsed the arguments of the model's tool call.

    It tells the model about most bad arguments, but raises on some, such as the bare date 2024-13-45.
    """
    return any(frame.f_code.co_name == "parse_tool_call" for frame, _ in walk_tb(error.__traceback__))


def freed_too_little(error: RuntimeError) -> bool:
    """Return whether the error says that a compaction left the conversation above its threshold."""
    return "Compaction insufficient" in str(error)


@contextmanager
def _set(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
