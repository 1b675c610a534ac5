"""What Inspect has no public call for: a large log's scores read quickly, and logs joined on disk.

An `.eval` file is a zip archive, with each sample in `samples/` and their summaries in `summaries.json`.
Only this module relies on that. Importing Inspect has taught `zipfile` the compression that it uses.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from zipfile import ZipFile

from inspect_ai.log import (
    EvalLog,
    EvalSample,
    EvalSampleSummary,
    read_eval_log,
    read_eval_log_sample_summaries,
    write_eval_log,
)
from pydantic import BaseModel

Fields = TypeVar("Fields", bound=BaseModel)

Edit = Callable[[dict[str, Any]], dict[str, Any] | None]
"""From the JSON of a sample, or of its summary, to what is written. None leaves the sample out."""

PART = ".part"
"""The suffix of an `.eval` file that is only there to be joined. Inspect lists no such file as a log."""

_SUMMARIES = "summaries.json"


def read_samples(file: str, fields: type[Fields]) -> Iterator[Fields]:
    """Each sample, with those of `EvalSample`'s fields that `fields` has. The transcript is skipped."""
    if _is_archive(file):
        # Inspect's `exclude_fields` still walks every token in Python, which takes seven times as long.
        with ZipFile(file) as archive:
            for name in _sample_names(archive):
                yield fields.model_validate_json(archive.read(name))
    else:
        log = read_eval_log(file, exclude_fields={"messages", "events", "store", "attachments"})
        yield from (fields.model_validate(sample, from_attributes=True) for sample in log.samples or ())


def join_logs(
    header: EvalLog, sources: Sequence[Path], destination: Path, scratch: Path, edit: Edit | None = None
) -> None:
    """Write a log of this header and the sources' samples, holding one sample at a time.

    Of a sample that is in several sources, the last is taken. `destination` may be one of them. It is
    replaced at one stroke by a file built in `scratch`, a folder on the same disk.
    """
    frame, whole = scratch / "header.tmp", scratch / "joined.tmp"
    write_eval_log(header.model_copy(update={"samples": []}), frame, format="eval")
    try:
        with ZipFile(frame) as empty, ZipFile(whole, "w", empty.getinfo(_SUMMARIES).compress_type) as joined:
            for name in empty.namelist():
                if name != _SUMMARIES:
                    joined.writestr(name, empty.read(name))
            for name, sample in _members(sources, edit):
                joined.writestr(name, sample)
            joined.writestr(_SUMMARIES, f"[{','.join(_summaries(sources, edit))}]")
        with whole.open("r+b") as written:
            os.fsync(written.fileno())
        whole.replace(destination)
    finally:
        whole.unlink(missing_ok=True)


def replace_samples(location: str, samples: Iterable[EvalSample], header: EvalLog) -> None:
    """Put these samples, and this header, in place of the log's own."""
    if not _is_archive(location):
        latest = {(s.id, s.epoch): s for s in [*(read_eval_log(location).samples or ()), *samples]}
        write_eval_log(header.model_copy(update={"samples": list(latest.values())}), location)
        return
    sources = [Path(location)]
    with TemporaryDirectory(dir=sources[0].parent) as scratch:
        for sample in samples:
            sources.append(Path(scratch, f"{len(sources)}{PART}"))
            write_eval_log(EvalLog(eval=header.eval, samples=[sample]), sources[-1], format="eval")
        join_logs(header, sources, sources[0], Path(scratch))


def _members(sources: Sequence[Path], edit: Edit | None) -> Iterator[tuple[str, bytes | str]]:
    taken: set[str] = set()
    for source in reversed(sources):
        with ZipFile(source) as archive:
            for name in _sample_names(archive):
                if name in taken:
                    continue
                taken.add(name)
                if edit is None:
                    yield name, archive.read(name)
                elif sample := edit(json.loads(archive.read(name))):
                    yield name, json.dumps(sample, separators=(",", ":"))


def _summaries(sources: Sequence[Path], edit: Edit | None) -> Iterator[str]:
    found = (summary for source in sources for summary in read_eval_log_sample_summaries(source, "eval"))
    for summary in {(str(summary.id), summary.epoch): summary for summary in found}.values():
        if fields := (edit or dict)(summary.model_dump()):
            # Validating cuts long values short, as every summary's are.
            yield EvalSampleSummary.model_validate(fields).model_dump_json(exclude_none=True)


def _is_archive(file: str) -> bool:
    return file.endswith((".eval", PART)) and Path(file).is_file()


def _sample_names(archive: ZipFile) -> list[str]:
    """A sample that was logged twice has one name, under which the later entry is read."""
    return [n for n in dict.fromkeys(archive.namelist()) if n.startswith("samples/") and n.endswith(".json")]
