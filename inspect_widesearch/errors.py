"""The errors that cross from one part of the package to another."""

import unicodedata

import click

FAILURES_IN_A_ROW = 20
"""After this many trials or answers that were lost to a fault, work stops."""


def one_line(text: str) -> str:
    """With escapes for the characters that move a terminal's cursor, end a line or reverse what follows."""
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else char
        for char in text
    )


class InputError(click.ClickException, ValueError):
    """A file, an option or the machine is not as it must be. The message names the cause and the fix.

    As a ClickException, it reaches the user of `inspect` or `widesearch` without a traceback.
    """

    def format_message(self) -> str:
        """As it is printed. It may quote an id or a name from the user's files."""
        return "\n".join(map(one_line, self.message.split("\n")))


class ToolServiceError(RuntimeError):
    """The sandbox, or a service behind a tool, has failed. The trial ends unscored."""
