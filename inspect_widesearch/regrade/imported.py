"""Reads files of answers that were made elsewhere, and sorts the answers into runs."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessage, ChatMessageUser, ModelOutput

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.catalog import Dataset
from inspect_widesearch.catalog.datasets.records import read_records, unpacked_name
from inspect_widesearch.errors import InputError
from inspect_widesearch.regrade.folders import files_in, is_log
from inspect_widesearch.transcript.imported import MessageStore

FAULTS_SHOWN = 10
REQUIRED = ("instance_id", "response")
FIELDS = (*REQUIRED, "trial_idx", "run")


class ImportedAnswer(NamedTuple):
    run: str
    task: str
    trial: int
    response: str
    file: Path
    place: str
    messages: Callable[[], list[ChatMessage]] = list


class Inputs(NamedTuple):
    """The files that the command's arguments stand for."""

    answers: dict[Path, str]
    """Each file of answers, with the run to which its records belong if they name none."""
    logs: list[Path]
    passed_over: list[Path]


def find_files(paths: Sequence[Path]) -> Inputs:
    """Sort the given files, and those in the given folders, into answers and logs. None is taken twice."""
    given = {path.resolve(): path for path in paths}
    stems = Counter(unpacked_name(resolved).stem for resolved in given)
    found = Inputs({}, [], [])
    seen = set()
    for resolved, path in given.items():
        stem = unpacked_name(resolved).stem
        if stems[stem] > 1:
            run = path.as_posix()
        elif path.is_dir():
            run = resolved.name
        else:
            run = stem
        files, passed_over = files_in(path) if path.is_dir() else ([path], [])
        found.passed_over.extend(passed_over)
        for file in files:
            if file.resolve() in seen:
                continue
            seen.add(file.resolve())
            if is_log(file):
                found.logs.append(file)
            else:
                found.answers[file] = _text(run)
    return found


def read_answers(
    files: dict[Path, str], tasks: Collection[str], name: str | None
) -> dict[str, list[ImportedAnswer]]:
    """Return the answers by run. One InputError lists all the faults, before a judge is paid."""
    answers: dict[tuple[str, str, int], ImportedAnswer] = {}
    faults: list[str] = []
    store = MessageStore()
    for path, run in files.items():
        for answer in _read_file(path, run, tasks, faults, store):
            key = (name or answer.run, answer.task, answer.trial)
            if answer.task not in tasks:
                faults.append(
                    f"{answer.place}: the dataset has no task {answer.task[:60]!r}. Its ids are like "
                    f"{next(iter(tasks))!r}; correct the id, or pass the right --benchmark or --data."
                )
            elif key in answers:
                faults.append(
                    f"{answer.place}: {answer.task} has this trial already, at {answers[key].place}. "
                    "Give each attempt its own `trial_idx`, or each system its own `run`."
                )
            else:
                answers[key] = answer
    if faults:
        more = [f"… and {len(faults) - FAULTS_SHOWN} more."] if len(faults) > FAULTS_SHOWN else []
        raise InputError("\n".join(["Nothing was graded.", *faults[:FAULTS_SHOWN], *more]))
    runs: dict[str, list[ImportedAnswer]] = {}
    for (run, _, _), answer in answers.items():
        runs.setdefault(run, []).append(answer)
    return runs


def by_epoch(answers: Sequence[ImportedAnswer]) -> dict[tuple[str | int, int], ImportedAnswer]:
    """Return a run's answers by task and epoch. The trial numbers 0, 5 and 9 become epochs 1, 2 and 3."""
    epochs = {trial: epoch for epoch, trial in enumerate(sorted({answer.trial for answer in answers}), 1)}
    return {(a.task, epochs[a.trial]): a for a in sorted(answers, key=lambda a: (a.trial, a.task))}


def as_sample(answer: ImportedAnswer, epoch: int, dataset: Dataset, model: str) -> EvalSample:
    problem = dataset.problems[answer.task]
    sample = dataset.sample(problem)
    output = ModelOutput.from_content(model, answer.response)
    messages = answer.messages()
    if not messages or messages[0].role != "user":
        messages.insert(0, ChatMessageUser(content=problem.question))
    if messages[-1].role != "assistant" or messages[-1].text != answer.response:
        messages.append(output.message)
    return EvalSample(
        id=answer.task,
        epoch=epoch,
        uuid=uuid4().hex[:22],
        input=sample.input,
        target=sample.target,
        messages=messages,
        output=output,
        metadata={**(sample.metadata or {}), "trial_idx": answer.trial},
    )


def _read_file(
    path: Path, run: str, tasks: Collection[str], faults: list[str], store: MessageStore
) -> list[ImportedAnswer]:
    try:
        records = [
            (place, list(_known_fields(record, store))) for place, record in read_records(path, REQUIRED)
        ]
    except InputError as error:
        faults.append(str(error))
        return []
    if _starts_with_settings([dict(fields) for _, fields in records], tasks):
        del records[0]
    if not records:
        faults.append(f"{path} holds no answer. Fill it or leave it out.")
    answers = []
    for place, fields in records:
        try:
            answers.append(_answer(fields, path, run, place))
        except InputError as error:
            faults.append(f"{place}: {error}")
    return answers


def _known_fields(record: dict[str, Any], store: MessageStore) -> Iterator[tuple[str, Any]]:
    """Yield the fields that we read, under their usual names. `Instance ID` is read as `instance_id`."""
    for spelled, value in record.items():
        name = re.sub(r"[\s-]+", "_", spelled.strip().lower())
        if name in FIELDS:
            yield name, value
        elif spelled == "messages" and isinstance(value, list):
            yield spelled, partial(store.get, store.put(value))


def _starts_with_settings(records: Sequence[dict[str, Any]], tasks: Collection[str]) -> bool:
    """Return whether a file's first record holds a harness's settings, and not an answer.

    Settings have no `response`. They may have an `instance_id` as a filter, such as `ws_en_001,ws_en_002`,
    or as the single task that the other records answer.
    """
    if len(records) < 2 or "response" in records[0]:
        return False
    task, *answered = (_text(record.get("instance_id")) for record in records)
    return task not in tasks or (task in answered and "trial_idx" not in records[0])


def _answer(pairs: Sequence[tuple[str, Any]], path: Path, run: str, place: str) -> ImportedAnswer:
    fields = dict(pairs)
    twice = [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]
    if twice:
        raise InputError(f"`{twice[0]}` is given twice. Delete one.")
    lacking = [f"`{name}`" for name in REQUIRED if name not in fields]
    if lacking:
        raise InputError(
            f"there is no {' and no '.join(lacking)}. Each answer needs `instance_id` and `response`."
        )
    task = _text(fields["instance_id"])
    response = fields["response"]
    if not isinstance(response, str | None):
        raise InputError(
            f"`response` is a {type(response).__name__}. It must be the reply's text, as a string."
        )
    trial = _text(fields.get("trial_idx"))
    # The reference harness puts the model, the trial and the kind of agent in the name of each file.
    reference_name = (
        rf"(?P<model>.+)_{re.escape(task)}_(?P<trial>\d+)(?P<agent>_multi_agent)?_response\.jsonl"
    )
    named = re.fullmatch(reference_name, _text(unpacked_name(path).name))
    if named:
        run = named["model"] + (named["agent"] or "")
        trial = trial or named["trial"]
    # pandas writes the whole numbers of a column with gaps as 1.0.
    number = re.fullmatch(r"(\d{1,9})(\.0)?", trial or "0")
    if not number:
        raise InputError(f"`trial_idx` is {trial[:60]!r}. It must be a whole number, from 0.")
    return ImportedAnswer(
        _text(fields.get("run")) or run,
        task,
        int(number[1]),
        remove_lone_surrogates(response or ""),
        path,
        place,
        fields.get("messages", list),
    )


def _text(value: object) -> str:
    return "" if value is None else remove_lone_surrogates(str(value)).strip()
