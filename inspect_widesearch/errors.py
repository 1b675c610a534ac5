"""The error that a user can put right."""


class InputError(ValueError):
    """A file, an option or the machine is not as it must be. The message names the cause and the fix."""
