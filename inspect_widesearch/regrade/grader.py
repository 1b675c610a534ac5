"""Sets up the grader that a command's `--grader` names.

Anyone may have written a log, so the grader that it records is never set up. Its URL, headers and arguments
would say where the user's key is sent. Even its name picks a provider, and with that a host, a key, or code
and weights to run on this machine.
"""

import re
import shlex
from typing import Any

import yaml
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model, ModelConfig, get_model
from pydantic import ValidationError
from rich.text import Text

from inspect_widesearch._inspect.model_keys import hide_key_in_errors
from inspect_widesearch.errors import InputError
from inspect_widesearch.judge import MAX_RETRIES, Identity

_EXAMPLE = "'{model: openai/gpt-5, reasoning_effort: low}'"

# These settings are safe to take from a log, since each is a number or a word from a fixed list. Any other,
# such as `extra_body` or `fallback_models`, can send a request elsewhere or change what it says.
_TAKEN_FROM_A_LOG = {
    *("temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty", "max_tokens"),
    *("reasoning_effort", "reasoning_tokens", "reasoning_mode", "effort", "verbosity"),
    *("max_connections", "max_retries", "timeout", "attempt_timeout"),
}


def logged_grader(log: EvalLog | None) -> ModelConfig | None:
    """Return the `grader` role as the log's header records it, or None if it has none."""
    if log is None:
        return None
    role = (log.eval.model_roles or {}).get("grader")
    return role if isinstance(role, ModelConfig) else None


def grader_role(text: str, logged: ModelConfig | None) -> ModelConfig:
    """Parse `--grader`, which is a model's name or a mapping such as `inspect eval --model-role` takes.

    If the name is that of the log's grader, its sampling settings are kept, so that it is the same judge.
    """
    if text.lstrip().startswith("{"):
        return _parse_mapping(text)
    kept = logged.config.model_dump(include=_TAKEN_FROM_A_LOG) if logged and logged.model == text else {}
    return ModelConfig(model=text, config=GenerateConfig(**kept))


def settings_left_out(text: str | None, logged: ModelConfig | None, grader: Model) -> str | None:
    """Return a remark if `--grader` names the log's grader, which had settings that are not taken over."""
    if not logged or logged.model != text:
        return None
    names = sorted(logged.config.model_dump(exclude=_TAKEN_FROM_A_LOG, exclude_none=True))
    if logged.args:
        names.append("model_args")
    if Identity.logged(logged).server not in (None, Identity.of(grader).server):
        names.append("base_url")
    if not names:
        return None
    return (
        f"The log's grader also had {', '.join(names)}, which no log can set. "
        "To use yours, write --grader '{model: NAME, SETTING: VALUE}'."
    )


def grader_advice(logged: ModelConfig | None) -> str:
    """Return the last sentences of an error that asks for a grader, with the option to paste."""
    if not logged:
        return "Add --grader MODEL. WideSearch's published results use openai/gpt-4.1-2025-04-14."
    if logged.model.startswith("mockllm/"):
        return "The log's grader was a stand-in that ended with its run. Add --grader MODEL."
    # A "name" such as `{model: …, base_url: …}` would be read as settings once it was pasted.
    name = shlex.quote(logged.model) if re.fullmatch(r"\w[\w.:@+/-]*", logged.model) else "MODEL"
    return f"A log cannot choose the model that is asked. For its own judge, add --grader {name}"


def load_grader(role: ModelConfig) -> Model:
    try:
        config = GenerateConfig(max_retries=MAX_RETRIES).merge(role.config)
        arguments: dict[str, Any] = {"base_url": role.base_url} | role.args
        grader = get_model(role.model, config=config, memoize=False, **arguments)
    except Exception as error:
        cause = Text.from_markup(str(getattr(error, "message", error))).plain
        raise InputError(
            f"The grader {role.model} cannot be used. Fix this, or pass another --grader:\n{cause}"
        ) from error
    # This refuses an Inspect with which the key could not be hidden, before any trial is graded.
    hide_key_in_errors(grader)
    return grader


def _parse_mapping(text: str) -> ModelConfig:
    """Parse a grader that is written in YAML or JSON. No error quotes a value, which may be a key."""
    try:
        settings = {str(name): value for name, value in yaml.safe_load(text).items()}
    except (yaml.YAMLError, AttributeError):
        raise InputError(f"--grader is not valid YAML or JSON. Write it as {_EXAMPLE}.") from None
    if "model" not in settings:
        raise InputError(f"--grader names no `model`. Write it as {_EXAMPLE}, with a space after each colon.")
    role = {"model": settings.pop("model"), "base_url": settings.pop("base_url", None)}
    args = settings.pop("model_args", {})
    unknown = sorted(name.partition(":")[0] for name in settings.keys() - GenerateConfig.model_fields.keys())
    if unknown:
        raise InputError(
            f"--grader has a setting that Inspect does not know, `{unknown[0]}`. Correct it, with a space "
            "after its colon, or put a provider's own argument under `model_args`."
        )
    try:
        return ModelConfig.model_validate({**role, "args": args, "config": settings})
    except ValidationError as error:
        fault = error.errors()[0]
        # The place of a fault is like ("model",), ("args", …) or ("config", "temperature", …).
        name = "model_args" if fault["loc"][0] == "args" else fault["loc"][:2][-1]
        raise InputError(f"--grader has a wrong `{name}`: {fault['msg']}.") from None
