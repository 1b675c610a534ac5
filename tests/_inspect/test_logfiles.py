"""These fail if Inspect changes the layout of its `.eval` files, or its recorder."""

from pathlib import Path

import anyio
import pytest
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries, write_eval_log
from inspect_ai.scorer import Score

from inspect_widesearch._inspect.logfiles import read_samples, streamed_log
from inspect_widesearch.logs import LoggedTrial

STORED = Path(__file__).parents[1] / "formats/v1/run.eval"


@pytest.fixture
def log():
    """Three trials, one of them with the NaN of an unscored one."""
    log = read_eval_log(STORED)
    log.samples = [log.samples[0].model_copy(update={"id": "塔 / 1", "epoch": epoch}) for epoch in (1, 2, 3)]
    log.samples[2].scores = {"table_scorer": Score.unscored()}
    return log


def dumped(models):
    return sorted(model.model_dump_json() for model in models)


@pytest.mark.parametrize("suffix", ["eval", "json"])
def test_samples_are_read_as_inspect_reads_them(log, tmp_path, suffix):
    write_eval_log(log, path := tmp_path / f"a.{suffix}")
    read = list(read_samples(str(path), LoggedTrial))
    assert len(read) == 3
    assert dumped(read) == dumped(map(LoggedTrial.of, read_eval_log(path).samples))


def stream(log, path, before_the_end):
    async def write_all():
        header = log.model_copy(update={"samples": None, "results": None})
        async with streamed_log(header, path) as write:
            for sample in log.samples:
                await write(sample)
            header.results = log.results
            before_the_end()

    anyio.run(write_all)


def test_a_streamed_log_is_the_one_that_inspect_would_write_and_appears_only_at_the_end(log, tmp_path):
    ours, theirs, seen = tmp_path / "ours.eval", tmp_path / "theirs.eval", []
    stream(log, ours, lambda: seen.extend(tmp_path.iterdir()))
    write_eval_log(log, theirs)
    assert seen == []
    assert read_eval_log(ours).model_dump_json() == read_eval_log(theirs).model_dump_json()
    assert dumped(read_eval_log_sample_summaries(ours)) == dumped(read_eval_log_sample_summaries(theirs))


def test_a_stream_that_fails_leaves_no_file(log, tmp_path):
    with pytest.raises(ZeroDivisionError):
        stream(log, tmp_path / "a.eval", lambda: 1 / 0)
    assert list(tmp_path.iterdir()) == []
