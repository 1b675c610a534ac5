"""Packs each task's trials into compressed JSON, which the page unpacks when a reader opens the task."""

import base64
import gzip
import json
import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, get_args

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.analysis.cells import cell_sources
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.stale import Dispute, Side
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.losses import CAUSES
from inspect_widesearch.grading.same_row import plain_rows, unmatched_pairs
from inspect_widesearch.judge import DecisionLog
from inspect_widesearch.report.errata import Offers, offers
from inspect_widesearch.scoring.record import Record

MAX_REPLY = 100_000


class _Pool(dict[Hashable, int]):
    """Gives each distinct item a number, so that the JSON holds it once.

    A task's trials repeat most of each other's cells, rows and questions.
    """

    def __missing__(self, item: Hashable) -> int:
        self[item] = len(self)
        return self[item]


def pack_tasks(runs: Sequence[Run]) -> dict[str, str]:
    """Return, by task id, the JSON that viewer.js draws, gzipped and in base64."""
    tasks: dict[str, list[tuple[Run, Trial]]] = {}
    for run in runs:
        for trial in run.trials:
            tasks.setdefault(trial.task.id, []).append((run, trial))
    return {task: _pack(trials) for task, trials in tasks.items()}


def pack_votes(dispute: Dispute, runs: Sequence[Run]) -> str:
    """Return the JSON that votes.js draws: each value given for the cell, with the answers that give it."""
    numbers = {run.name: number for number, run in enumerate(runs)}
    groups: dict[tuple[str, str, str], list[tuple[int, ...]]] = {}
    for vote in sorted(dispute.votes, key=lambda vote: get_args(Side).index(vote.side)):
        place = numbers[vote.run], vote.epoch, vote.row, vote.column
        groups.setdefault((vote.side, vote.answer, vote.joined_key), []).append(place)
    return json.dumps(
        [[*said, places] for said, places in groups.items()], ensure_ascii=False, separators=(",", ":")
    )


def _pack(trials: Sequence[tuple[Run, Trial]]) -> str:
    cells = _Pool()
    rows = _Pool()
    questions = _Pool()

    def numbered(table: Iterable[Sequence[Hashable]]) -> list[int]:
        return [rows[tuple(map(cells.__getitem__, row))] for row in table]

    packed = []
    for run, trial in trials:
        entry: dict[str, Any] = {
            "run": run.name,
            **{
                name: getattr(trial, name)
                for name in ("epoch", "status", "cause", "redacted", "edited", "log")
            },
            # JSON has no NaN, and a metric that does not apply is NaN.
            "metrics": {name: value for name, value in trial.metrics.items() if not math.isnan(value)},
        }
        if record := trial.record:
            entry |= {"stop": record.stop, "leaks": [leak.model_dump() for leak in record.leaks or ()]}
            entry |= {
                "signature": str(record.signature),
                "decisions": _decisions(trial, record, questions),
            }
        if grade := trial.grade():
            entry |= {n: getattr(grade, n) for n in ("notes", "columns", "types", "key", "header", "marks")}
            entry |= {name: numbered(getattr(grade, name)) for name in ("missing", "extra")}
            entry["matched"] = numbered(grade.matched if trial.redacted else _with_offers(grade, trial))
            # A row's cells share one passage, so each part of a source is numbered too.
            entry["sources"] = numbered(
                [tuple(cells[part] for part in source) for source in row]
                for row in cell_sources(trial, grade)
            )
            entry["pairs"] = [] if trial.redacted else _pairs(grade, trial)
            entry["doubtful"] = [] if trial.redacted else _doubtful(grade)
        if not grade or not (grade.matched or grade.extra):
            entry["reply"] = trial.reply[:MAX_REPLY]
            if len(trial.reply) > MAX_REPLY:
                entry["reply"] += "\n… The log has the rest."
        packed.append(entry)
    run, first = trials[0]
    task = {
        "question": first.task.question,
        "language": first.task.labels.get("language", ""),
        "headline": run.headline,
        "causes": {cause: f"{term.title}. {term.meaning}" for cause, term in CAUSES.items()},
        "cells": list(cells),
        "rows": list(rows),
        "questions": list(questions),
        "trials": packed,
    }
    text = remove_lone_surrogates(json.dumps(task, ensure_ascii=False, separators=(",", ":")))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _with_offers(grade: Grade, trial: Trial) -> Iterator[list[Hashable]]:
    """Yield the matched rows, with the errata on offer added to each cell that differs from the gold."""
    for row in grade.matched:
        yield [
            cell
            if cell.answer == cell.gold or cell.verdict not in ("right", "wrong")
            else (*cell, offers(cell.answer, cell.gold, cell.verdict == "right", column))
            for cell, column in zip(row, trial.task.columns, strict=True)
        ]


def _doubtful(grade: Grade) -> list[int]:
    """Return the indexes of the matched rows that may be about another entity than their gold row."""
    return sorted(set(range(len(grade.matched))) - plain_rows(grade))


def _pairs(grade: Grade, trial: Trial) -> list[tuple[int, int, dict[int, Offers]]]:
    """Pair extra and missing rows that are about the same entity, with the errata on offer for their keys."""
    columns = trial.task.columns
    return [
        (a, g, {k: offers(grade.extra[a][k], grade.missing[g][k], False, columns[k]) for k in grade.key})
        for a, g in unmatched_pairs(grade)
    ]


def _decisions(trial: Trial, record: Record, questions: _Pool) -> list[tuple[object, ...]]:
    """Return, for each of the judge's decisions, its question's number, its request and the cells it decided.

    The list of candidates in an alignment is left out.
    """
    decisions = DecisionLog.from_json(record.questions).decisions
    # A link must name the request's event. The viewer draws no span of one event, so a link to the span
    # would open the transcript at its top.
    spans = dict.fromkeys(decision.span for decision in decisions if decision.span)
    events = dict(zip(spans, trial.requests, strict=False))
    packed: list[tuple[object, ...]] = []
    for decision in decisions:
        if decision.cells or decision.kind == "keys" or not decision.verdict:
            criterion = decision.context if isinstance(decision.context, str) else ""
            question = questions[decision.kind, criterion, decision.answer, decision.gold, decision.verdict]
            request = decision.span
            if request:
                request = events.get(request) or request
            packed.append((question, request, decision.cells))
    return packed
