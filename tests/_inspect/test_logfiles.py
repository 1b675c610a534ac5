"""The shortcuts for reading and writing logs, and the public calls that stand in if Inspect changes."""

import json
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import anyio
import pytest
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries, write_eval_log
from inspect_ai.log._recorders.eval import EvalRecorder
from inspect_ai.scorer import Score

from inspect_widesearch._inspect import logfiles, probing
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


def test_the_shortcuts_work_with_this_inspect(log, tmp_path, monkeypatch):
    """If this fails, nothing is wrong, but reading or regrading a large log has become slower."""
    write_eval_log(log, path := tmp_path / "a.eval")
    monkeypatch.delattr(logfiles, "read_eval_log")
    assert len(list(read_samples(str(path), LoggedTrial))) == 3
    assert probing.outcome_of(logfiles._recorder_works) is True


@pytest.mark.parametrize("change", ["all samples moved", "one sample moved", "scores moved"])
def test_an_archive_with_another_layout_is_read_by_inspect(log, tmp_path, monkeypatch, change):
    write_eval_log(log, usual := tmp_path / "usual.eval")
    with ZipFile(usual) as source, ZipFile(changed := tmp_path / "changed.eval", "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.startswith("samples/") and change == "scores moved":
                content = json.dumps(json.loads(content) | {"scores": None})
            elif change == "all samples moved" or name.endswith("_epoch_2.json"):
                name = name.replace("samples/", "trials/")
            target.writestr(name, content)
    # The Inspect that wrote such an archive would read it as ours reads the usual one.
    for name in ("read_eval_log", "read_eval_log_sample", "read_eval_log_sample_summaries"):
        reader = getattr(logfiles, name)
        monkeypatch.setattr(logfiles, name, lambda _, *a, reader=reader, **k: reader(usual, *a, **k))
    expected = dumped(map(LoggedTrial.of, read_eval_log(usual).samples))
    assert dumped(read_samples(str(changed), LoggedTrial)) == expected


@pytest.fixture(params=["as it is", "removed", "method renamed", "drops samples"])
def recorder(request, monkeypatch):
    """Changes the recorder as we import it. Inspect's own modules keep the real one."""

    class Renamed(EvalRecorder):
        write_buffered_samples = None

    class Dropping(EvalRecorder):
        async def log_sample(self, *args, **kwargs):
            pass

    changed = {"removed": None, "method renamed": Renamed, "drops samples": Dropping}
    if request.param in changed:
        module = SimpleNamespace(**vars(sys.modules[EvalRecorder.__module__]))
        module.EvalRecorder = changed[request.param]
        if request.param == "removed":
            del module.EvalRecorder
        monkeypatch.setitem(sys.modules, EvalRecorder.__module__, module)
    # Under a new name, the probe is run again.
    monkeypatch.setattr(logfiles, "_recorder_works", partial(logfiles._recorder_works))
    assert (probing.outcome_of(logfiles._recorder_works) is True) == (request.param == "as it is")


def stream(log, path, before_the_end):
    async def write_all():
        header = log.model_copy(update={"samples": None, "results": None})
        async with streamed_log(header, path) as write:
            for sample in log.samples:
                await write(sample)
            header.results = log.results
            before_the_end()

    anyio.run(write_all)


def test_a_streamed_log_is_what_inspect_would_write_and_appears_only_at_the_end(log, tmp_path, recorder):
    ours, theirs, seen = tmp_path / "ours.eval", tmp_path / "theirs.eval", []
    stream(log, ours, lambda: seen.extend(tmp_path.iterdir()))
    write_eval_log(log, theirs)
    assert seen == []
    assert read_eval_log(ours).model_dump_json() == read_eval_log(theirs).model_dump_json()
    assert dumped(read_eval_log_sample_summaries(ours)) == dumped(read_eval_log_sample_summaries(theirs))


def test_a_stream_that_fails_leaves_no_file(log, tmp_path, recorder):
    with pytest.raises(ZeroDivisionError):
        stream(log, tmp_path / "a.eval", lambda: 1 / 0)
    assert list(tmp_path.iterdir()) == []
