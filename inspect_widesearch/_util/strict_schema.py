"""Rewrites a JSON schema so that OpenAI's strict mode and Gemini both accept it, and fits values to it.

Strict mode wants every property to be required and every object to be closed, and the two providers accept
few keywords in common.
"""

import json
from contextlib import suppress
from typing import Any

Schema = dict[str, Any]

_NULL = {"type": "null"}
# These keywords move into the description, where a model reads them. The tool itself enforces them.
_DESCRIBED = (
    *("default", "format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}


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
            shape = object_schema(form, strict)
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


def object_schema(form: Schema, strict: bool) -> Schema:
    """Rewrite an object's schema. If it is `strict`, every property is required."""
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


def completed(value: Any, schema: Schema) -> Any:
    """Return a model's value as the strict schema wants it: with every property, and open values as JSON."""
    form = _form_of(value, schema)
    if properties := form.get("properties"):
        optional = [name for name in properties if name not in form.get("required", ())]
        defaults = {name: properties[name].get("default") for name in optional if value.get(name) is None}
        filled = value | defaults
        return {name: completed(item, properties.get(name, _NULL)) for name, item in filled.items()}
    if form.get("type") == "array":
        return [completed(item, form.get("items", {})) for item in value]
    if not isinstance(value, str | None) and any(map(_is_open, _forms(schema))):
        return json.dumps(value, ensure_ascii=False)
    return value


def restored(value: Any, schema: Schema) -> Any:
    """Return a completed value as the tool wants it: without optional nulls, and with open values parsed."""
    form = _form_of(value, schema)
    if "properties" in form:
        return {
            name: restored(item, form["properties"].get(name, _NULL))
            for name, item in value.items()
            if item is not None or name in form.get("required", ())
        }
    if form.get("type") == "array":
        return [restored(item, form.get("items", {})) for item in value]
    if isinstance(value, str) and any(map(_is_open, _forms(schema))):
        with suppress(ValueError):
            return json.loads(value)
    # JSON Schema takes 5.0 for an integer, and Python does not.
    if isinstance(value, float) and [each.get("type") for each in _forms(schema)] == ["integer"]:
        return int(value)
    return value
