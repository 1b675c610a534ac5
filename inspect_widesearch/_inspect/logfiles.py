"""Reads a large log's scores quickly, and writes a log one sample at a time.

Inspect has no public call for either. Each shortcut is compared with the public way first, and the public way
is taken if they differ, so a change in Inspect costs only time or memory.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from zipfile import ZipFile

from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalLog,
    EvalResults,
    EvalSample,
    EvalSpec,
    condense_sample,
    read_eval_log,
    read_eval_log_async,
    read_eval_log_sample,
    read_eval_log_sample_summaries,
    write_eval_log_async,
)
from inspect_ai.scorer import Score
from pydantic import BaseModel

from inspect_widesearch._inspect.probing import outcome_of

Fields = TypeVar("Fields", bound=BaseModel)
WriteSample = Callable[[EvalSample], Awaitable[None]]

_TRANSCRIPT = {"messages", "events", "store", "attachments"}


def read_samples(file: str, fields: type[Fields]) -> Iterator[Fields]:
    """Yield each sample of a log as `fields`: a model with some fields of `EvalSample`, but no transcript."""
    entries = _sample_entries(file, fields)
    if entries:
        # Inspect's `exclude_fields` still walks every token in Python, which takes seven times as long.
        with ZipFile(file) as archive:
            for name in entries:
                yield fields.model_validate_json(archive.read(name))
    else:
        log = read_eval_log(file, exclude_fields=set(_TRANSCRIPT))
        for sample in log.samples or ():
            yield fields.model_validate(sample, from_attributes=True)


def _sample_entries(file: str, fields: type[BaseModel]) -> list[str]:
    """Return the names of the samples in a local `.eval` archive, or none if it is laid out in another way.

    Inspect must count as many samples as we find, and must read the smallest of them as we do.
    """
    if not file.endswith(".eval") or not Path(file).is_file():
        return []
    # If the file is damaged, Inspect's own reader will say so. Importing Inspect has taught `zipfile` the
    # compression that it uses.
    with suppress(Exception), ZipFile(file) as archive:
        # A sample that was logged twice has one name, under which the later entry is read.
        names = dict.fromkeys(archive.namelist())
        entries = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
        smallest = min(entries, key=lambda name: archive.getinfo(name).file_size)
        ours = fields.model_validate_json(archive.read(smallest))
        key = ours.model_dump(include={"id", "epoch"})
        theirs = read_eval_log_sample(file, key["id"], key["epoch"], exclude_fields=set(_TRANSCRIPT))
        # They are compared as JSON, in which the NaN of an unscored trial equals itself.
        same = ours.model_dump_json() == fields.model_validate(theirs, from_attributes=True).model_dump_json()
        if same and len(entries) == len(read_eval_log_sample_summaries(file)):
            return entries
    return []


def streamed_log(header: EvalLog, path: Path) -> AbstractAsyncContextManager[WriteSample]:
    """Return a context manager that yields a function for writing one sample to a new log.

    Nothing is at `path` until the block ends without an error. The log then gets the header as it is by that
    time, so the block may add the results to it.
    """
    if outcome_of(_recorder_works) is True:
        return _through_recorder(header, path)
    return _all_at_once(header, path)


@asynccontextmanager
async def _through_recorder(header: EvalLog, path: Path) -> AsyncIterator[WriteSample]:
    """Write as `inspect score --stream` does. Its recorder builds the log in a file without a name."""
    from inspect_ai.log._recorders.eval import EvalRecorder

    recorder = EvalRecorder(str(path.parent))
    spec = header.eval

    async def write(sample: EvalSample) -> None:
        await recorder.log_sample(spec, condense_sample(sample))
        await recorder.write_buffered_samples(spec)

    await recorder.log_init(spec, str(path), clean=True)
    await recorder.log_start(spec, header.plan)
    yield write
    await recorder.log_finish(
        *(spec, header.status, header.stats, header.results, header.reductions, header.error),
        header_only=True,
        invalidated=header.invalidated,
        log_updates=header.log_updates,
        config_updates=header.config_updates,
        total_samples=header.total_samples,
    )


@asynccontextmanager
async def _all_at_once(header: EvalLog, path: Path) -> AsyncIterator[WriteSample]:
    """Write through Inspect's public call, which needs all the samples in memory."""
    samples: list[EvalSample] = []

    async def write(sample: EvalSample) -> None:
        samples.append(sample.model_copy())

    yield write
    await write_eval_log_async(header.model_copy(update={"samples": samples}), path)


async def _recorder_works() -> bool:
    """Write a tiny log in both ways, and see whether Inspect reads the same from each."""
    created = datetime.now(UTC).isoformat()
    spec = EvalSpec(created=created, task="probe", dataset=EvalDataset(), model="none", config=EvalConfig())
    header = EvalLog(eval=spec, status="success", results=EvalResults(total_samples=1), invalidated=True)
    sample = EvalSample(id=1, epoch=1, input="Hello", target="", scores={"probe": Score(value=1)})
    logs = []
    with TemporaryDirectory() as folder:
        for number, writer in enumerate((_through_recorder, _all_at_once)):
            path = Path(folder) / f"{number}.eval"
            async with writer(header, path) as write:
                await write(sample)
                if path.exists():
                    return False
            logs.append((await read_eval_log_async(path)).model_dump_json())
    return logs[0] == logs[1]
