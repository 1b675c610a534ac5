"""The `widesearch` command. Each subcommand is a module of this package."""

from importlib import import_module
from typing import Any

import click

from inspect_widesearch.errors import InputError

COMMANDS = ("demo", "score", "report", "check", "build", "seal", "unseal")


class Commands(click.Group):
    """Imports a subcommand only when it is used, and shows an InputError without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="inspect-widesearch")
def main() -> None:
    """Score, report on and build wide-search benchmarks. To run one, use `inspect eval`."""
