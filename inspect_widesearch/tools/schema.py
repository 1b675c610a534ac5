"""Gives a tool a schema that OpenAI's strict mode and Gemini both accept, and keeps short calls working.

Strict mode wants every property required and every object closed, and the two accept few keywords in
common. Most models still leave optional arguments out, so those are filled in before Inspect checks a call.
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


def portable(tool: Tool | ToolDef) -> Tool:
    """The same tool. An argument that the model leaves out or sets to null is its default, or absent."""
    plain = tool if isinstance(tool, ToolDef) else ToolDef(tool)
    schema = plain.parameters.model_dump(mode="json", exclude_none=True)
    strict = ToolParams.model_validate(_strict_object(schema))

    async def execute(**kwargs: Any) -> ToolResult:
        return as_text(await plain.tool(**_restored(kwargs, schema)))

    complete_arguments(execute, lambda given: _completed(given, schema) if strict.properties else given)
    kept = {name: getattr(plain, name) for name in ("parallel", "viewer", "max_output", "options")}
    return ToolDef(execute, plain.name, plain.description or plain.name, strict, **kept).as_tool()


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


def _strict(schema: Schema, optional: bool = False) -> Schema:
    forms = _forms(schema)
    described = {word: form[word] for form in [*forms, schema] for word in _DESCRIBED if word in form}
    shapes: list[Schema] = []
    for form in forms:
        shape = {"type": form.get("type")}
        if _is_open(form):
            shape, described["written as"] = {"type": "string"}, "JSON"
        elif form["type"] == "object":
            shape = _strict_object(form)
        elif form["type"] == "array":
            shape["items"] = _strict(form.get("items", {}))
        elif form["enum"] and form["type"] == "string":
            shape["enum"] = [value for value in form["enum"] if isinstance(value, str)]
        elif form["enum"]:
            described["one of"] = form["enum"]
        shapes.append(shape)
    # An argument with a default needs no null, which some gateways to Gemini refuse.
    shapes += [_NULL] if optional and "default" not in schema else []
    shapes = [shape for place, shape in enumerate(shapes) if shape not in shapes[:place]]
    notes = "; ".join(f"{word}: {json.dumps(value, ensure_ascii=False)}" for word, value in described.items())
    description = f"{schema.get('description', '')} {notes and f'({notes})'}".strip()
    return ({"anyOf": shapes} if shapes[1:] else shapes[0]) | {"description": description or None}


def _strict_object(form: Schema) -> Schema:
    properties = {
        name: _strict(inner, optional=name not in form.get("required", ()))
        for name, inner in form["properties"].items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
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
