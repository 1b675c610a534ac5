"""Defines the `widesearch` command. Each subcommand is a module of this package."""

from importlib import import_module

import click

COMMANDS = ("demo", "score", "report", "compare", "audit", "serve", "check", "build", "seal", "unseal")


class Commands(click.Group):
    """This group imports a subcommand only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=Commands)
@click.version_option(package_name="inspect-widesearch")
def main() -> None:
    """Score, report on and build wide-search benchmarks. To run one, use `inspect eval`."""
