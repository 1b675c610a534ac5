"""Task options. Each is written once, as a field of a dataclass, and signatures and flags derive from it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial, wraps
from typing import Any, Self, TypeVar

import click

from inspect_widesearch.errors import InputError

T = TypeVar("T")
Check = Callable[[str, Any], object]
"""Takes an option's name and value, and raises InputError if the value will not do."""


def option(default: Any, about: str, check: Check | None = None) -> Any:
    """A field of an `Options` class. Where the default is None, None passes without the check."""
    return field(default=default, metadata={"about": about, "check": check})


@dataclass(frozen=True)
class Options:
    """A group of options that belong together."""

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{f.name: values[f.name] for f in fields(cls) if f.name in values})

    def checks(self) -> list[Callable[[], object]]:
        """Each raises InputError. A group adds those that look at several options, or at the machine."""
        return [
            partial(f.metadata["check"], f.name, value)
            for f in fields(self)
            if f.metadata["check"] and not ((value := getattr(self, f.name)) is f.default is None)
        ]


def count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")


def switch(name: str, value: object) -> None:
    if not isinstance(value, int):
        raise InputError(f"{name} must be true or false, not {value!r}.")


def one_of(*choices: str) -> Check:
    def check(name: str, value: object) -> None:
        if value not in choices:
            raise InputError(f"{name} cannot be {value!r}. Choose one of: {', '.join(choices)}.")

    return check


def takes(*groups: type[Options], **defaults: Any) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Give a function of `**options` a signature of the groups' fields, from which Inspect reads a task's."""
    options = [f for group in groups for f in fields(group)]
    kind = inspect.Parameter.KEYWORD_ONLY
    signature = inspect.Signature(
        [
            inspect.Parameter(f.name, kind, default=defaults.get(f.name, f.default), annotation=f.type)
            for f in options
        ]
    )

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        @wraps(function)
        def with_defaults(**given: Any) -> T:
            bound = signature.bind(**given)
            bound.apply_defaults()
            return function(**bound.arguments)

        described = "".join(f"\n    {f.name}: {f.metadata['about']}" for f in options)
        with_defaults.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:{described}"
        vars(with_defaults)["__signature__"] = signature
        return with_defaults

    return decorate


def flags(group: type[Options], **help_texts: str) -> Callable[[T], T]:
    """Give a click command a flag for each of the group's fields. One that takes a list may be repeated.

    `help_texts` replaces, by field, a description that holds for a task's option but not for the flag.
    """

    def decorate(command: Any) -> Any:
        for f in reversed(fields(group)):
            name = f.name.replace("_", "-")
            command = click.option(
                f"--{name}/--no-{name}" if isinstance(f.default, bool) else f"--{name}",
                type=click.IntRange(min=1) if f.metadata["check"] is count else None,
                multiple="list[" in str(f.type),
                callback=lambda context, flag, value: (list(value) or None) if flag.multiple else value,
                default=f.default,
                help=help_texts.get(f.name, f.metadata["about"]),
            )(command)
        return command

    return decorate
