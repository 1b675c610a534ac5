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
    """The shapes that a value may have, each with one type: `{"type": ["string", "null"]}` has two."""
    for word in ("anyOf", "oneOf", "allOf"):
        if choices := schema.get(word):
            # Several schemas that must all hold have no strict form.
            return [{}] if word == "allOf" and choices[1:] else [f for each in choices for f in _forms(each)]
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    types = schema.get("type") or list(dict.fromkeys(_TYPES.get(type(v), "null") for v in values or ()))
    listed = [types] if isinstance(types, str) else types or ["object" if "properties" in schema else None]
    return [schema | {"type": name, "enum": values} for name in listed]


def _is_open(form: Schema) -> bool:
    """Whether any value fits, or an object with any keys. Strict mode has neither, so it travels as text."""
    return not form.get("type") or (form["type"] == "object" and not form.get("properties"))


def _value_schema(schema: Schema, strict: bool, optional: bool = False) -> Schema:
    forms = _forms(schema)
    described = {word: form[word] for form in [*forms, schema] for word in _DESCRIBED if word in form}
    shapes: list[Schema] = []
    for form in forms:
        shape = {"type": form.get("type")}
        if _is_open(form):
            shape, described["written as"] = {"type": "string"} if strict else {}, "JSON"
        elif form["type"] == "object":
            shape = _object_schema(form, strict)
        elif form["type"] == "array":
            shape["items"] = _value_schema(form.get("items", {}), strict)
        elif form["enum"] and form["type"] == "string":
            shape["enum"] = [value for value in form["enum"] if isinstance(value, str)]
        elif form["enum"]:
            described["one of"] = form["enum"]
        shapes.append(shape)
    # An argument with a default needs no null, which some gateways to Gemini refuse.
    if optional and not (strict and "default" in schema):
        shapes.append(_NULL)
    shapes = [shape for place, shape in enumerate(shapes) if shape not in shapes[:place]]
    notes = "; ".join(f"{word}: {json.dumps(value, ensure_ascii=False)}" for word, value in described.items())
    description = f"{schema.get('description', '')} {notes and f'({notes})'}".strip()
    return ({"anyOf": shapes} if shapes[1:] else shapes[0]) | {"description": description or None}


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
    """The shape that a list or an object has, or {}. Of several objects, the one with most of its keys."""
    kind = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else ""
    keys = set(value) if isinstance(value, dict) else set()
    forms = [form for form in _forms(schema) if form.get("type") == kind]
    return min(forms, key=lambda form: len(keys ^ set(form.get("properties", ()))), default={})


def _completed(value: Any, schema: Schema) -> Any:
    """A model's value as the strict schema wants it."""
    form = _form_of(value, schema)
    if properties := form.get("properties"):
        optional = [name for name in properties if name not in form.get("required", ())]
        value = value | {
            name: properties[name].get("default") for name in optional if value.get(name) is None
        }
        return {name: _completed(item, properties.get(name, _NULL)) for name, item in value.items()}
    if form.get("type") == "array":
        return [_completed(item, form.get("items", {})) for item in value]
    as_text = any(map(_is_open, _forms(schema))) and not isinstance(value, str | None)
    return json.dumps(value, ensure_ascii=False) if as_text else value


def _restored(value: Any, schema: Schema) -> Any:
    """A value of the strict schema as the tool wants it."""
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
