"""Defines `widesearch seal`, which encrypts a set again after it was reviewed."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import anyio
import click

from inspect_widesearch.authoring.check import check_entry
from inspect_widesearch.authoring.review import read_unsealed
from inspect_widesearch.catalog.datasets import write_sealed
from inspect_widesearch.catalog.folder import is_sealed, require_sealable, scan, split_faults
from inspect_widesearch.errors import InputError, one_line


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The sealed set's folder."
)
@click.option("--overwrite", is_flag=True, help="Replace the sealed set that is there.")
def seal(folder: Path, out: Path, overwrite: bool) -> None:
    """Seal the files that `unseal` wrote, with any edits."""
    entries, faults = split_faults(read_unsealed(folder))
    if faults:
        raise InputError("Nothing was sealed.\n" + "\n".join(map(str, faults)))
    if not entries:
        raise InputError(f"{folder} holds no unsealed tasks. Give the folder that `widesearch unseal` wrote.")
    if folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the plain text, which would be published too. Choose another --out.")
    if is_sealed(out) and not overwrite:
        raise InputError(f"{out} already holds a sealed set. Choose another --out, or pass --overwrite.")
    require_sealable(out)
    for entry in entries:
        for finding in anyio.run(check_entry, entry, "ko"):
            click.echo(one_line(f"warning: {finding}"), err=True)
    before = {entry.problem.id for entry in scan(out)[0]} if is_sealed(out) else set()
    if gone := before - {entry.problem.id for entry in entries}:
        click.echo(one_line(f"Dropped from {out}: {', '.join(sorted(gone))}."))
    write_sealed(out, [e.problem for e in entries], {e.problem.id: _resealed(e.details) for e in entries})
    click.echo(f"Tasks sealed in {out}: {len(entries)}.")
    click.echo(f"To run them: inspect eval inspect_widesearch/ko_wide_search -T data={shlex.quote(str(out))}")


def _resealed(details: Mapping[str, Any]) -> Mapping[str, Any]:
    """Add `resealed` to the provenance, since what the verifier confirmed may have been edited."""
    provenance = details["provenance"]
    if not provenance:
        return details
    return {**details, "provenance": provenance | {"resealed": True}}
