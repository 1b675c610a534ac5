"""The grader that a command's `--grader` names, or else the one that a log records."""

from typing import Any

import yaml
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model, ModelConfig, get_model
from pydantic import ValidationError
from rich.text import Text

from inspect_widesearch.errors import InputError
from inspect_widesearch.scoring import MAX_RETRIES

_EXAMPLE = "'{model: openai/gpt-5, reasoning_effort: low}'"


def grader_named(text: str | None, log: EvalLog | None = None) -> Model:
    """`text` is a model's name, or a YAML or JSON mapping as `inspect eval --model-role` takes it."""
    return grader_in(grader_role(text, log))


def grader_role(text: str | None, log: EvalLog | None) -> ModelConfig:
    """The grader as a log's header names it."""
    logged = (log.eval.model_roles or {}).get("grader") if log else None
    if text and text.lstrip().startswith("{"):
        return _with_settings(text)
    if text and isinstance(logged, ModelConfig) and text == logged.model:
        # A grader that is named again keeps its settings, but is looked for where the environment says.
        return ModelConfig(model=text, config=logged.config)
    if text:
        return ModelConfig(model=text)
    if not isinstance(logged, ModelConfig):
        raise InputError(
            "These rules need a judge. Add --grader MODEL. "
            "WideSearch's published results use openai/gpt-4.1-2025-04-14."
        )
    if logged.model.startswith("mockllm/"):
        raise InputError(
            f"The log's grader, {logged.model}, was a stand-in that ended with its run. Add --grader MODEL."
        )
    return logged


def grader_in(role: ModelConfig) -> Model:
    try:
        config = GenerateConfig(max_retries=MAX_RETRIES).merge(role.config)
        arguments: dict[str, Any] = {"base_url": role.base_url} | role.args
        return get_model(role.model, config=config, memoize=False, **arguments)
    except Exception as error:
        cause = Text.from_markup(str(getattr(error, "message", error))).plain
        raise InputError(
            f"The grader {role.model} cannot be used. Put this right, or pass another --grader:\n{cause}"
        ) from error


def _with_settings(text: str) -> ModelConfig:
    """No message quotes a value, since one of them may be a key."""
    try:
        settings = {str(name): value for name, value in yaml.safe_load(text).items()}
    except (yaml.YAMLError, AttributeError):
        raise InputError(f"--grader is not valid YAML or JSON. Write it as {_EXAMPLE}.") from None
    if "model" not in settings:
        raise InputError(f"--grader names no `model`. Write it as {_EXAMPLE}, with a space after each colon.")
    role = {"model": settings.pop("model"), "base_url": settings.pop("base_url", None)}
    args = settings.pop("model_args", {})
    if unknown := sorted(
        name.partition(":")[0] for name in settings.keys() - GenerateConfig.model_fields.keys()
    ):
        raise InputError(
            f"--grader has a setting that Inspect does not know, `{unknown[0]}`. Correct it, with a space "
            "after its colon, or put a provider's own argument under `model_args`."
        )
    try:
        return ModelConfig.model_validate({**role, "args": args, "config": settings})
    except ValidationError as error:
        fault = error.errors()[0]
        name = "model_args" if fault["loc"][0] == "args" else fault["loc"][:2][-1]
        raise InputError(f"--grader has a wrong `{name}`: {fault['msg']}.") from None
