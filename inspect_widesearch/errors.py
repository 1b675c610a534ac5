"""Defines the errors that are raised in one package and handled in another."""

import unicodedata

import click

FAILURES_IN_A_ROW = 20
"""A run, a regrading or an audit stops once this many trials or requests in a row were lost to a fault."""


def one_line(text: str) -> str:
    """Return the text in a form that is safe to print as one line of a terminal.

    Characters that would move the cursor, end the line or reverse the text after them are written as escapes.
    """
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
        """Return the message for printing. It is escaped, since it may quote names from the user's files."""
        return "\n".join(map(one_line, self.message.split("\n")))


class ToolServiceError(RuntimeError):
    """The sandbox, or a service behind a tool, has failed. The trial ends unscored."""
