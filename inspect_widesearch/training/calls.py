"""Describes an episode's tools and checks a model's calls of them, in the words that an eval uses."""

import json
from collections.abc import Mapping
from typing import Any

from jsonschema import Draft7Validator

from inspect_widesearch._util.strict_schema import completed, object_schema, restored
from inspect_widesearch.catalog.prompts.loop import SUBMIT_DESCRIPTION
from inspect_widesearch.web.descriptions import ToolDescription, argument

SUBMIT = ToolDescription("submit", SUBMIT_DESCRIPTION, {"answer": argument("string", "Submitted answer")})

_LONGEST_ECHO = 16_000


class BadCallError(Exception):
    """A call does not fit its tool, and so does not run. The message is written for the model."""


class Tool:
    """A tool's strict schema, which is what the model sees, and the check of a call against it."""

    def __init__(self, told: ToolDescription) -> None:
        self.told = told
        self._validator = Draft7Validator(object_schema(told.parameters, strict=True))

    def in_openai_form(self) -> dict[str, Any]:
        parameters = object_schema(self.told.parameters, strict=True)
        function = {"name": self.told.name, "description": self.told.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def with_defaults(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Return the arguments with every one that the strict schema requires."""
        filled: dict[str, Any] = completed(dict(arguments), self.told.parameters)
        return filled

    def checked(self, arguments: object) -> dict[str, Any]:
        """Return the arguments to run the tool with, or raise BadCallError. They may be given as JSON."""
        filled = self.with_defaults(self.by_name(arguments))
        errors = [f"- {error.message}" for error in self._validator.iter_errors(filled)]
        if errors:
            heading = f"Found {len(errors)} validation errors parsing tool input arguments:"
            raise BadCallError("\n".join([heading, *errors])[:_LONGEST_ECHO])
        runnable: dict[str, Any] = restored(filled, self.told.parameters)
        return runnable

    def by_name(self, arguments: object) -> Mapping[str, Any]:
        """Return the arguments by name. As in an eval, a bare value is taken for the first argument."""
        if isinstance(arguments, str):
            written = arguments.strip()
            try:
                arguments = json.loads(written or "null")
            except (ValueError, RecursionError) as error:
                if written.startswith("{"):
                    raise BadCallError(
                        "Error parsing the following tool call arguments:\n\n"
                        f"{written[:_LONGEST_ECHO]}\n\nError details: {error}"
                    ) from None
        if isinstance(arguments, Mapping):
            return arguments
        return {next(iter(self.told.arguments)): arguments}
