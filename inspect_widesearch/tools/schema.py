"""Gives a tool a schema that OpenAI's strict mode and Gemini both accept, and keeps short calls working.

Strict mode wants every property to be required and every object to be closed, and the two providers accept
few keywords in common. Most models still leave optional arguments out, so those are filled in before Inspect
checks a call. For example, `fetch(url="...")` is checked as if it had also given the default `start_index`.
"""

import json
from contextlib import suppress
from typing import Any

from inspect_ai.tool import Tool, ToolDef, ToolParams, ToolResult

from inspect_widesearch._inspect.tool_arguments import complete_arguments
from inspect_widesearch.tools.output import as_text

Schema = dict[str, Any]

_NULL = {"type": "null"}
# These keywords move into the description, where a model reads them. The tool itself enforces them.
_DESCRIBED = (
    *("default", "format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}

_ORIGINAL = "widesearch_original"
"""The attribute in which a tool that `portable` returned keeps the tool that it was made from."""


def portable(tool: Tool | ToolDef) -> Tool:
    """Return the tool with a strict schema. An argument that is left out or null gets its default, if any."""
    original = tool if isinstance(tool, ToolDef) else ToolDef(tool)
    strict = _with_schema(original, strict=True)
    setattr(strict, _ORIGINAL, original)
    return strict


def lenient(tool: Tool) -> Tool:
    """Return a copy of a `portable` tool whose schema itself allows short calls. Other tools are unchanged.

    This is for Inspect's sandbox bridge, which checks a call without letting us fill in its arguments first.
    """
    original = getattr(tool, _ORIGINAL, None)
    return _with_schema(original, strict=False) if original else tool


def _with_schema(original: ToolDef, strict: bool) -> Tool:
    schema = original.parameters.model_dump(mode="json", exclude_none=True)
    parameters = ToolParams.model_validate(_object_schema(schema, strict))

    def complete(arguments: dict[str, Any]) -> Any:
        return _completed(arguments, schema) if parameters.properties else arguments

    async def execute(**kwargs: Any) -> ToolResult:
        return as_text(await original.tool(**_restored(complete(kwargs), schema)))

    complete_arguments(execute, complete)
    kept = {name: getattr(original, name) for name in ("parallel", "viewer", "max_output", "options")}
    description = original.description or original.name
    return ToolDef(execute, original.name, description, parameters, **kept).as_tool()


def _forms(schema: Schema) -> list[Schema]:
    """Return the forms that a value may take, each with one type. `{"type": ["string", "null"]}` has two."""
    for keyword in ("anyOf", "oneOf", "allOf"):
        choices = schema.get(keyword)
        if not choices:
            continue
        if keyword == "allOf" and len(choices) > 1:
            # Strict mode cannot say that several schemas must all hold, so any value is allowed.
            return [{}]
        return [form for choice in choices for form in _forms(choice)]
    allowed = [schema["const"]] if "const" in schema else schema.get("enum")
    return [schema | {"type": name, "enum": allowed} for name in _type_names(schema, allowed)]


def _type_names(schema: Schema, allowed: list[Any] | None) -> list[str | None]:
    """Return the types that a schema states, or else those that it implies. None stands for any type."""
    if stated := schema.get("type"):
        return [stated] if isinstance(stated, str) else list(stated)
    if allowed:
        return list(dict.fromkeys(_TYPES.get(type(value), "null") for value in allowed))
    return ["object"] if "properties" in schema else [None]


def _is_open(form: Schema) -> bool:
    """Tell whether a form allows any value, or an object with any keys.

    Strict mode has neither, so the model is asked to write such a value as JSON in a string.
    """
    return not form.get("type") or (form["type"] == "object" and not form.get("properties"))


def _value_schema(schema: Schema, strict: bool, optional: bool = False) -> Schema:
    """Rewrite one value's schema in the keywords that all providers accept.

    For example, `{"type": "integer", "maximum": 9}` becomes an integer described as "(maximum: 9)".
    """
    forms = _forms(schema)
    notes = {keyword: form[keyword] for form in [*forms, schema] for keyword in _DESCRIBED if keyword in form}
    shapes: list[Schema] = []
    for form in forms:
        shape = {"type": form.get("type")}
        if _is_open(form):
            shape = {"type": "string"} if strict else {}
            notes["written as"] = "JSON"
        elif form["type"] == "object":
            shape = _object_schema(form, strict)
        elif form["type"] == "array":
            shape["items"] = _value_schema(form.get("items", {}), strict)
        elif form["enum"] and form["type"] == "string":
            shape["enum"] = [value for value in form["enum"] if isinstance(value, str)]
        elif form["enum"]:
            notes["one of"] = form["enum"]
        if shape not in shapes:
            shapes.append(shape)
    # Some gateways to Gemini refuse null, so a strict schema offers it only where there is no default.
    nullable = optional and not (strict and "default" in schema)
    if nullable and _NULL not in shapes:
        shapes.append(_NULL)
    rewritten = shapes[0] if len(shapes) == 1 else {"anyOf": shapes}
    return rewritten | {"description": _description(schema, notes)}


def _description(schema: Schema, notes: dict[str, Any]) -> str | None:
    description: str = schema.get("description", "")
    if notes:
        listed = (f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in notes.items())
        description += f" ({'; '.join(listed)})"
    return description.strip() or None


def _object_schema(form: Schema, strict: bool) -> Schema:
    required = form.get("required", ())
    properties = {
        name: _value_schema(inner, strict, optional=name not in required)
        for name, inner in form["properties"].items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if strict or name in required],
        "additionalProperties": False,
    }


def _form_of(value: object, schema: Schema) -> Schema:
    """Return the form that a list or an object has, or {} for any other value.

    If the schema allows several kinds of object, the one whose keys differ least from the value's is taken.
    """
    if not isinstance(value, dict | list):
        return {}
    kind = "object" if isinstance(value, dict) else "array"
    keys = set(value) if isinstance(value, dict) else set()
    forms = [form for form in _forms(schema) if form.get("type") == kind]
    return min(forms, key=lambda form: len(keys ^ set(form.get("properties", ()))), default={})


def _completed(value: Any, schema: Schema) -> Any:
    """Return a model's value as the strict schema wants it: with every property, and open values as JSON."""
    form = _form_of(value, schema)
    if properties := form.get("properties"):
        optional = [name for name in properties if name not in form.get("required", ())]
        defaults = {name: properties[name].get("default") for name in optional if value.get(name) is None}
        filled = value | defaults
        return {name: _completed(item, properties.get(name, _NULL)) for name, item in filled.items()}
    if form.get("type") == "array":
        return [_completed(item, form.get("items", {})) for item in value]
    if not isinstance(value, str | None) and any(map(_is_open, _forms(schema))):
        return json.dumps(value, ensure_ascii=False)
    return value


def _restored(value: Any, schema: Schema) -> Any:
    """Return a completed value as the tool wants it: without optional nulls, and with open values parsed."""
    form = _form_of(value, schema)
    if "properties" in form:
        return {
            name: _restored(item, form["properties"].get(name, _NULL))
            for name, item in value.items()
            if item is not None or name in form.get("required", ())
        }
    if form.get("type") == "array":
        return [_restored(item, form.get("items", {})) for item in value]
    if isinstance(value, str) and any(map(_is_open, _forms(schema))):
        with suppress(ValueError):
            return json.loads(value)
    return value
