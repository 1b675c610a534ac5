"""Tells logs from files of answers, and decides which of a folder's files to grade."""

import re
from pathlib import Path

from inspect_widesearch.catalog.datasets.records import CHUNK_BYTES, SUFFIXES, open_unpacked, unpacked_name
from inspect_widesearch.errors import InputError


def is_log(path: Path) -> bool:
    """Return whether the file is an Inspect log, in either the `.eval` or the `.json` format."""
    if path.suffix != ".json" or not path.is_file():
        return path.suffix == ".eval"
    with open_unpacked(path) as file:
        return bool(re.match(rb'\s*\{\s*"version":\s*\d+,\s*"status":', file.read(100)))


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the files to grade, and the files passed over that a user might expect to be graded.

    The reference harness's `…_response.jsonl` files come first, and the results beside them are ignored. A
    folder without any gives its files of answers, and a folder without those gives its logs. A `report.json`
    or a file of errata has no `instance_id`, and so is not taken for answers.
    """
    visible = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    logs = list(filter(is_log, visible))
    others = [path for path in visible if unpacked_name(path).suffix.lower() in SUFFIXES and path not in logs]
    responses = [path for path in others if unpacked_name(path).name.endswith("_response.jsonl")]
    if responses:
        return responses, []
    answers = list(filter(_has_instance_id, others))
    # With neither answers nor logs, the other files are read so that the error can say what they lack.
    for chosen in (answers, logs, others):
        if chosen:
            return chosen, [path for path in [*others, *logs] if path not in chosen]
    raise InputError(f"{folder} holds no {', '.join(SUFFIXES)} or .eval file. Name the folder that does.")


def _has_instance_id(path: Path) -> bool:
    """Search the whole file for the name `instance_id`, since it may follow a transcript of any length."""
    with open_unpacked(path) as file:
        text = b""
        while chunk := file.read(CHUNK_BYTES):
            # The end of the last chunk is kept, since the name may be split between two.
            text = text[-10:] + chunk
            if re.search(rb"(?i)instance[ _-]id", text):
                return True
    return False
