"""The error that a user can put right."""

import click


class InputError(click.ClickException, ValueError):
    """A file, an option or the machine is not as it must be. The message names the cause and the fix.

    As a ClickException, it reaches the user of `inspect` or `widesearch` without a traceback.
    """
