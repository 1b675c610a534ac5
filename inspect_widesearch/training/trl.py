"""Offers episodes to TRL's GRPOTrainer, which takes an environment's public methods for its tools."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature
from typing import Any

from inspect_widesearch.errors import InputError
from inspect_widesearch.training.calls import SUBMIT
from inspect_widesearch.training.episode import Episode
from inspect_widesearch.web.descriptions import PYTHON_TYPES


def trl_environment(task: str, max_completion_length: int) -> type:
    """Return a class to give GRPOTrainer as its `environment_factory`. This does not import TRL.

    Each row of the dataset needs a `task`. A reward function finds each rollout's `Episode` as the `episode`
    of its `environments`.

    Args:
        task: Any one of the dataset's tasks. The others must have the same tools.
        max_completion_length: The trainer's setting of that name.
    """
    tools = Episode(task).tools

    def reset(self: Any, /, task: str, **row: object) -> None:
        self.episode = Episode(task)
        if self.episode.tools != tools:
            raise InputError(
                f"The tools of {task} differ from those of this environment, as `starter`'s do from the "
                "other tiers'. Give `environment_factory` a dict with an environment for each tier."
            )

    methods = {tool["function"]["name"]: _method(tool["function"], max_completion_length) for tool in tools}
    return type("WideSearch", (), {"reset": reset, **methods})


def _method(function: Mapping[str, Any], max_completion_length: int) -> Callable[..., str]:
    """Return a method with the signature and the docstring from which TRL makes this tool's schema again."""
    name = function["name"]
    properties = function["parameters"]["properties"]

    def call(self: Any, /, **arguments: object) -> str:
        result: str = self.episode.call(name, arguments)
        if name == SUBMIT.name and self.episode.done:
            # TRL ends a rollout early only for a result that is too long, which it then leaves out.
            return "end " * max_completion_length
        return result

    described = "".join(
        f"\n    {argument}: {schema['description']}" for argument, schema in properties.items()
    )
    call.__name__ = name
    call.__doc__ = f"{function['description']}\n\nArgs:{described}"
    call.__annotations__ = {argument: PYTHON_TYPES[schema["type"]] for argument, schema in properties.items()}
    parameters = [
        Parameter(argument, Parameter.KEYWORD_ONLY, annotation=kind)
        for argument, kind in call.__annotations__.items()
    ]
    call.__signature__ = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *parameters])  # type: ignore[attr-defined]
    return call
