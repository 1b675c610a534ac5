"""These fail if Inspect changes the layout of its `.eval` files."""

import math
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries, write_eval_log
from inspect_ai.scorer import Score

from inspect_widesearch._inspect.logfiles import join_logs, read_samples, replace_samples
from inspect_widesearch.scoring.logs import LoggedTrial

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


def test_a_joined_log_is_the_one_that_inspect_would_write(log, tmp_path):
    def edit(sample):
        return None if sample["epoch"] == 1 else sample | {"target": "other"}

    stale = log.samples[1].model_copy(update={"scores": None})
    for name, samples in {"a": [log.samples[0], stale], "b": log.samples[1:]}.items():
        write_eval_log(log.model_copy(update={"samples": samples}), tmp_path / f"{name}.eval")
    ours, theirs = tmp_path / "a.eval", tmp_path / "theirs.eval"
    join_logs(log, [ours, tmp_path / "b.eval"], ours, tmp_path, edit)
    log.samples = [sample.model_copy(update={"target": "other"}) for sample in log.samples[1:]]
    write_eval_log(log, theirs)
    assert read_eval_log(ours).model_dump_json() == read_eval_log(theirs).model_dump_json()
    assert dumped(read_eval_log_sample_summaries(ours)) == dumped(read_eval_log_sample_summaries(theirs))
    assert math.isnan(read_eval_log_sample_summaries(ours)[1].scores["table_scorer"].value)
    with ZipFile(ours) as a, ZipFile(theirs) as b:
        assert set(a.namelist()) == {name for name in b.namelist() if "_journal/summaries" not in name}


def test_a_join_that_fails_leaves_the_log_as_it_was(log, tmp_path):
    path = Path(shutil.copy(STORED, tmp_path))
    with pytest.raises(ZeroDivisionError):
        join_logs(log, [path], path, tmp_path, lambda sample: 1 / 0)
    assert path.read_bytes() == STORED.read_bytes()


@pytest.mark.parametrize("suffix", ["eval", "json"])
def test_samples_are_replaced_in_place(log, tmp_path, suffix):
    write_eval_log(log, path := tmp_path / f"a.{suffix}")
    header = read_eval_log(path, header_only=True).model_copy(update={"invalidated": True})
    replace_samples(str(path), [log.samples[1].model_copy(update={"target": "other"})], header)
    after = read_eval_log(path)
    assert [sample.target == "other" for sample in after.samples] == [False, True, False]
    assert after.invalidated
    assert list(tmp_path.iterdir()) == [path]
