"""Declares task options. Each is one field of a dataclass, from which tasks and commands take it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial, wraps
from typing import Any, Self, TypeVar

import click

from inspect_widesearch.errors import InputError

T = TypeVar("T")
Check = Callable[[str, Any], object]
"""A check takes an option's name and value, and raises InputError if the value is not valid."""


def option(default: Any, about: str, check: Check | None = None) -> Any:
    """Declare a field of an `Options` class. If the default is None, the value None is not checked."""
    return field(default=default, metadata={"about": about, "check": check})


@dataclass(frozen=True)
class Options:
    """A subclass of this holds a group of options that belong together."""

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """Make the group from those of the values that are its fields, and ignore the rest."""
        return cls(**{f.name: values[f.name] for f in fields(cls) if f.name in values})

    def checks(self) -> list[Callable[[], object]]:
        """Return a function for each check of these options. It raises InputError if the check fails.

        A subclass adds the checks that look at several options together, or at the machine.
        """
        checks: list[Callable[[], object]] = []
        for each in fields(self):
            value = getattr(self, each.name)
            is_unset = value is None and each.default is None
            if each.metadata["check"] and not is_unset:
                checks.append(partial(each.metadata["check"], each.name, value))
        return checks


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
    """Decorate a function of `**options` so that it has a keyword parameter for each field of the groups.

    Inspect reads a task's options from its signature. `defaults` replaces the defaults of some fields.
    """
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
