"""A sealed record's `column_specs`, in any of its shapes, as one format for each column."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import column_name


def read_formats(specs: object, names: Sequence[str], key: Sequence[str]) -> dict[str, str | None]:
    """Formats such as `name`, `float:2` or `enum:A|B`, by column name."""
    match specs:
        case None | []:
            return {}
        # {"columns": {"Year": "int"}}
        case {"columns": dict() | list() as inner} if "columns" not in names:
            return read_formats(inner, names, key)
        # {"Year": "int"} or {"Year": {"type": "int"}}
        case dict():
            return {column_name(label): _format(spec, label) for label, spec in specs.items()}
        # [{"name": "Year", "type": "int"}]
        case list() if all(map(_label, specs)):
            return read_formats({_label(spec): spec for spec in specs}, names, key)
        # [{"Year": "int"}]
        case list() if all(isinstance(s, dict) and s and set(map(column_name, s)) <= {*names} for s in specs):
            return read_formats({label: spec for s in specs for label, spec in s.items()}, names, key)
        # ["name", "int"], for all the columns or for those after the key
        case list():
            for order in (names, [name for name in names if name not in key]):
                if len(order) == len(specs):
                    return read_formats(dict(zip(order, specs, strict=True)), names, key)
    raise InputError("field `column_specs` does not say which format is which column's.")


def _label(spec: object) -> str | None:
    return _text(spec, "column", "name", "column_name", "col") if isinstance(spec, dict) else None


def _format(spec: object, label: str) -> str | None:
    match spec:
        case None | str():
            return spec
        case dict():
            kind, form = _text(spec, "type", "dtype", "kind"), _text(spec, "format", "spec")
            # {"type": "date", "format": "YYYY-MM"} is date:YYYY-MM. A format such as `float:2` is whole.
            if form and (not kind or re.match(r"(?!yy)[a-z_]+(:|$)", form)):
                return form
            options = next((spec[name] for name in ("values", "options", "choices") if spec.get(name)), None)
            detail = (
                "|".join(map(str, options)) if isinstance(options, list) else form or spec.get("decimals")
            )
            return f"{kind}:{detail}" if kind and detail is not None else kind
    raise InputError(f"field `column_specs.{label}` must be a format such as `int`, or an object with one.")


def _text(spec: Mapping[str, Any], *fields: str) -> str | None:
    return next((spec[field] for field in fields if isinstance(spec.get(field), str)), None)
