"""Puts our code between an agent and its model.

An agent calls `get_model().generate()`, and Inspect has no public way to step in: basic_agent takes no
model, and a task cannot wrap the solver that the user names. So we replace what `get_model()` returns,
within one sample.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from inspect_ai.model import ChatMessage, Model, ModelOutput, get_model
from inspect_ai.model._model import active_model_context_var

Responder = Callable[..., Awaitable[ModelOutput]]
"""Takes the arguments of `Model.generate`."""


class StandIn(Model):
    def __init__(self, model: Model, respond: Responder) -> None:
        vars(self).update(vars(model))
        self.real, self.respond = model, respond

    async def generate(self, input: str | list[ChatMessage], *args: Any, **kwargs: Any) -> ModelOutput:
        return await self.respond(input, *args, **kwargs)

    # Inspect applies the run's settings, such as --max-tokens, to a model that equals the active one.
    def __eq__(self, other: object) -> bool:
        return other is self or other is self.real

    def __hash__(self) -> int:
        return hash(self.real)


def model_under_test() -> Model:
    model = get_model()
    return model.real if isinstance(model, StandIn) else model


def stand_in(respond: Responder) -> None:
    """For the rest of the sample's solvers. Its scorers run in another context."""
    active_model_context_var.set(StandIn(model_under_test(), respond))


@contextmanager
def standing_in(respond: Responder) -> Iterator[None]:
    before = get_model()
    stand_in(respond)
    try:
        yield
    finally:
        active_model_context_var.set(before)
