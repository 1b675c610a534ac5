"""The errors that cross from one part of the package to another."""

import click


class InputError(click.ClickException, ValueError):
    """A file, an option or the machine is not as it must be. The message names the cause and the fix.

    As a ClickException, it reaches the user of `inspect` or `widesearch` without a traceback.
    """


class ToolServiceError(RuntimeError):
    """The sandbox, or a service behind a tool, has failed. The trial ends unscored."""
