"""Defines `widesearch unseal`, which decrypts a sealed set for review."""

import shlex
from pathlib import Path

import click

from inspect_widesearch.authoring.review import write_unsealed
from inspect_widesearch.catalog.folder import is_sealed, make_folder, read_folder
from inspect_widesearch.errors import InputError


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new or empty folder."
)
def unseal(folder: Path, out: Path) -> None:
    """Write a sealed set as files to review and edit.

    Each task becomes ID.txt (the question), ID.csv (the gold) and ID.json (the rest).
    """
    if not is_sealed(folder):
        raise InputError(f"{folder} holds no sealed set. Give the folder with easy, medium or hard.jsonl.")
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty, and may hold edits. Choose another --out.")
    if out.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{out} would be published with the sealed set. Choose an --out outside {folder}.")
    entries = read_folder(folder)
    make_folder(out)
    write_unsealed(out, entries)
    click.echo(f"Tasks written to {out}: {len(entries)}. They are in plain text: do not publish them.")
    again = ["widesearch", "seal", str(out), "--out", str(folder), "--overwrite"]
    click.echo(f"After editing: {shlex.join(again)}")
