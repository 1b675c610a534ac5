"""What Inspect has no public call for: a large log's scores read quickly, and a log written as a stream."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar
from zipfile import ZipFile

from inspect_ai.log import EvalLog, EvalSample, condense_sample, read_eval_log
from inspect_ai.log._recorders.eval import EvalRecorder
from pydantic import BaseModel

Fields = TypeVar("Fields", bound=BaseModel)


def read_samples(file: str, fields: type[Fields]) -> Iterator[Fields]:
    """Each sample, with those of `EvalSample`'s fields that `fields` has. The transcript is skipped."""
    if file.endswith(".eval") and Path(file).is_file():
        # Inspect's `exclude_fields` still walks every token in Python, which takes seven times as long.
        # Importing Inspect has taught `zipfile` the compression that it uses.
        with ZipFile(file) as archive:
            # A sample that was logged twice has one name, under which the later entry is read.
            for name in dict.fromkeys(archive.namelist()):
                if name.startswith("samples/") and name.endswith(".json"):
                    yield fields.model_validate_json(archive.read(name))
    else:
        log = read_eval_log(file, exclude_fields={"messages", "events", "store", "attachments"})
        yield from (fields.model_validate(sample, from_attributes=True) for sample in log.samples or ())


@asynccontextmanager
async def streamed_log(header: EvalLog, path: Path) -> AsyncIterator[Callable[[EvalSample], Awaitable[None]]]:
    """Yield a function that writes one sample, through the recorder of `inspect score --stream`.

    The recorder builds the log in a file without a name. Nothing is at `path` until the block ends without
    an error, and then the log has the header as it is by that time.
    """
    recorder, spec = EvalRecorder(str(path.parent)), header.eval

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
