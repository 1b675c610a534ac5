"""What we need of a model that Inspect has no public way to give.

Its hooks can watch a request but not answer it, and `basic_agent` and `generate()` take no model to wrap.
So the run's own `Model` is changed in place. Outside our trials it behaves as before.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from traceback import walk_tb
from typing import Any
from weakref import WeakSet

from inspect_ai.event import ModelEvent
from inspect_ai.model import GenerateConfig, Model, ModelAPI, ModelOutput, StopDetails

Responder = Callable[..., Awaitable[ModelOutput]]
"""Takes the arguments of `Model.generate`."""

NATIVE_FINISH_REASON = "native_finish_reason"
"""The key in an output's metadata for the reason that a gateway passed on from the model's own provider."""

_responder: ContextVar[tuple[Model, Responder] | None] = ContextVar("widesearch_responder", default=None)
_wants_reason: ContextVar[bool] = ContextVar("widesearch_wants_reason", default=False)
_reporting: WeakSet[ModelAPI] = WeakSet()


class ModelWrapper(Model):
    """The same model, for a subclass to replace methods of. `Model(api, config)` would lose its role."""

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))
        self.model = model


class _Intercepted(Model):
    async def generate(self, *args: Any, **kwargs: Any) -> ModelOutput:
        current = _responder.get()
        if current is None or current[0] is not self:
            return await super().generate(*args, **kwargs)
        with _set(_responder, None):
            return await current[1](*args, **kwargs)


@cache
def _intercepted(kind: type) -> type[Model]:
    return _Intercepted if kind is Model else type(kind.__name__, (_Intercepted, kind), {})


@contextmanager
def intercepting(model: Model, respond: Responder | None) -> Iterator[None]:
    """Within the block, `respond` answers `model.generate`, and its own calls reach the model.

    None lifts an outer block's responder.
    """
    if not isinstance(model, _Intercepted):
        kind: type = type(model)
        model.__class__ = _intercepted(kind)
    with _set(_responder, respond and (model, respond)):
        yield


@contextmanager
def keeping_finish_reasons(model: Model) -> Iterator[None]:
    """Within the block, an output that ended "unknown" has the provider's own word as `stop_details.type`.

    Inspect gives `error`, `MALFORMED_FUNCTION_CALL` and `eos_token` that one name, and keeps the raw
    response of only a trial's first few calls.
    """
    api, generate = model.api, model.api.generate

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
    """As by a time limit, while the model was still writing."""
    return "call cancelled" in (call.error or "")


def arose_in_reading_a_call(error: BaseException) -> bool:
    """Inspect tells the model of arguments that are no JSON, but raises on such as the date 2024-13-45."""
    return any(frame.f_code.co_name == "parse_tool_call" for frame, _ in walk_tb(error.__traceback__))


def freed_too_little(error: RuntimeError) -> bool:
    """Whether this is a compaction's error for a conversation that it left above the threshold."""
    return "Compaction insufficient" in str(error)


@contextmanager
def _set(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
