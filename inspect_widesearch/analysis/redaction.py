"""Rebuilds a log from only the fields that may be published.

Frames and pages are drawn from headers and trials alone. Each is built anew here, field by field, so a
field or an option that is added later stays out of a redacted report until it is listed.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from inspect_widesearch.analysis.header import Header
from inspect_widesearch.analysis.runs import RunLog
from inspect_widesearch.analysis.trial import Task, Trial
from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.catalog.datasets.fingerprint import UNVERIFIED
from inspect_widesearch.grading import RULES, Cell, Grade, gives_no_value
from inspect_widesearch.grading.result import CorrectedCell
from inspect_widesearch.grading.tracing import Sighting, Trace
from inspect_widesearch.scoring.record import UNRECORDED, Effort, Leak, Record, Signature, TraceFigures

_CHOICE = r"[a-z][a-z0-9_]*"
_DIGEST = r"[0-9a-f]+"
_PACKAGES = ("inspect_ai", "inspect-widesearch", "inspect_widesearch")

PUBLIC_TEXT = {
    # Each of these is one of a few words that a program defines.
    **dict.fromkeys(("agent", "search", "fetch", "sandbox", "compaction", "on_overflow"), _CHOICE),
    **dict.fromkeys(("reasoning_effort", "reasoning_summary", "reasoning_history"), _CHOICE),
    **dict.fromkeys(("effort", "verbosity", "language", "tier", "kind"), _CHOICE),
    **dict.fromkeys(("setting", "metric", "stop", "cause", "verdict"), _CHOICE),
    "blame": _CHOICE,
    "dataset": f"({UNVERIFIED})?{_DIGEST}",
    "errata": _DIGEST,
    "version": r"\d+(\.\d+)*(\.?(a|b|rc|dev|post)\d+)*(\+g[0-9a-f.]+)?",
    "search_locale": "none|[a-z]{2,3}(-[A-Za-z]{2,4}){0,2}",
    "max_calls": "task|none",
    "date": r"\d{4}-\d\d-\d\d",
    "task": "|".join(BENCHMARKS),
    "rules": "|".join(RULES),
    "prompts": rf"official|builtin|custom-{_DIGEST}",
    "judge_settings": rf"{UNRECORDED}|({_CHOICE}=([\d.-]+|{_CHOICE}|{_DIGEST}|True|False)(,|$))+",
    "solver": rf"inspect_widesearch/{_CHOICE}|(inspect_ai/)?(react|basic_agent|generate)",
    # A model can call a tool that does not exist, and so put any text here.
    "tool": "bash|fetch|web_search|submit|create_sub_agents",
}
"""A field or a setting keeps its text only if it matches its pattern here. Numbers and booleans stay."""


_FAULTS: dict[str | None, str] = {
    "provider": "the model's provider failed",
    "service": "a service failed",
    "setup": "the run's set-up is at fault",
}
"""These words replace an error's own text. They are chosen by `Record.blame`."""


class Redactor:
    """Redacts the logs of one report.

    A withheld value is numbered, so runs that differ in it still differ. A digest would do that too, but
    the digest of `localhost:8000` is soon guessed.
    """

    def __init__(self, redact: bool | None) -> None:
        """If `redact` is None, only the logs of sealed datasets are redacted."""
        self._redact = redact
        self._withheld: dict[str, dict[str, int]] = defaultdict(dict)

    def apply(self, logs: list[RunLog], skipped: list[str]) -> tuple[list[RunLog], list[str]]:
        """Return the logs, redacted where needed, and the warnings about files that were left out.

        Those warnings, `skipped`, give paths. So if any log is redacted, a count replaces them.
        """
        if skipped and any(map(self._must_redact, logs)):
            skipped = [f"Files left out because they are not readable logs of these tasks: {len(skipped)}."]
        return [self._log(log) if self._must_redact(log) else log for log in logs], skipped

    def _must_redact(self, log: RunLog) -> bool:
        if self._redact is None:
            return any(trial.task.sealed for trial in log.trials)
        return self._redact

    def _log(self, log: RunLog) -> RunLog:
        return RunLog(self._header(log.header), [self._trial(trial) for trial in log.trials])

    def _withhold(self, name: str, value: object) -> str:
        numbers = self._withheld[name]
        return f"withheld-{numbers.setdefault(repr(value), len(numbers) + 1)}"

    def _value(self, name: str, value: Any) -> Any:
        """Return the value if it may be published, and otherwise a placeholder such as `withheld-1`."""
        if not value or isinstance(value, int | float):
            return value
        public = isinstance(value, str) and name in PUBLIC_TEXT and re.fullmatch(PUBLIC_TEXT[name], value)
        return value if public else self._withhold(name, value)

    def _settings(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {self._value("setting", name): self._value(name, value) for name, value in settings.items()}

    def _keys(self, kind: str, counts: Mapping[str, Any]) -> dict[str, Any]:
        return {self._value(kind, name): count for name, count in counts.items()}

    def _model(self, name: str) -> str:
        """Withhold the folders in a model's name.

        `vllm//home/me/run7` becomes `vllm/withheld-1/run7`, while `together/meta-llama/Llama-4` stays.
        """
        provider, *parts = re.split(r"[/\\]", name)
        folders = "/".join(parts[:-1])
        if len(parts) > 1 and not re.fullmatch(r"[\w-]+", folders):
            return f"{provider}/{self._withhold('model', folders)}/{parts[-1]}"
        return name

    def _header(self, header: Header) -> Header:
        return Header(
            file=self._withhold("file", header.file),
            attempt_of=self._withhold("attempt_of", header.attempt_of),
            date=self._value("date", header.date),
            packages={n: self._value("version", v) for n, v in header.packages.items() if n in _PACKAGES},
            task=self._value("task", header.task),
            task_version=self._value("version", header.task_version),
            options=self._settings(header.options),
            passed={self._value("setting", name) for name in sorted(header.passed)},
            limits=self._settings(header.limits),
            regraded=header.regraded,
            model=self._model(header.model),
            model_args={"all": self._withhold("model_args", header.model_args)} if header.model_args else {},
            generation=self._settings(header.generation),
            sub_agent_model=self._model(header.sub_agent_model) if header.sub_agent_model else None,
            solver=self._value("solver", header.solver),
            solver_args=self._settings(header.solver_args),
            selected=header.selected,
            listed=header.listed,
            size=header.size,
            scopes=header.scopes,
            full_size=header.full_size,
        )

    def _trial(self, trial: Trial) -> Trial:
        task = trial.task
        grade = trial.grade()
        trace = trial.trace()
        return Trial(
            benchmark=trial.benchmark,
            task=Task(task.id, "", task.labels, task.set_size, task.table_width, task.key_width, task.sealed),
            epoch=trial.epoch,
            status=trial.status,
            metrics=self._keys("metric", trial.metrics),
            record=self._record(trial.record, trial.benchmark.id, grade, trace) if trial.record else None,
            edited=trial.edited,
            spending=trial.spending,
            cause=_FAULTS.get(trial.record.blame if trial.record else None, ""),
            redacted=True,
            kept_causes=trial.causes(grade, trace) if grade else None,
        )

    def _record(self, record: Record, benchmark: str, grade: Grade | None, trace: Trace | None) -> Record:
        judge = record.signature.judge
        signature = self._settings(record.signature.model_dump())
        signature["judge"] = self._model(judge) if judge else judge
        return Record(
            format=record.format,
            benchmark=benchmark,
            signature=Signature.model_validate(signature),
            stop=self._value("stop", record.stop),
            blame=self._value("blame", record.blame),
            # One empty leak keeps the flag without its evidence.
            leaks=[Leak(sign="", where="", quote="")] if record.leaks else record.leaks,
            effort=self._effort(record.effort) if record.effort else None,
            calls=record.calls,
            discovery=record.discovery,
            grade=self._grade(grade).to_json() if grade else None,
            trace=self._trace(trace).to_json() if trace else None,
            traced=self._figures(record.traced) if record.traced else None,
            no_trace=record.no_trace,
            hidden=[self._value("cause", reason) for reason in record.hidden],
            lost=record.lost,
        )

    def _trace(self, trace: Trace) -> Trace:
        def places(rows: list[list[Sighting]]) -> list[list[Sighting]]:
            return [[Sighting(self._value("verdict", seen.where)) for seen in row] for row in rows]

        cells, gold, missing, extra = map(places, (trace.cells, trace.gold, trace.missing, trace.extra))
        return Trace(cells, gold, missing, extra, trace.complete)

    def _figures(self, traced: TraceFigures) -> TraceFigures:
        return TraceFigures(
            metric=self._value("metric", traced.metric),
            not_shown=traced.not_shown,
            shown_only=traced.shown_only,
        )

    def _effort(self, effort: Effort) -> Effort:
        causes = {tool: self._keys("cause", own) for tool, own in effort.failed_calls.items()}
        numbers: dict[str, Any] = {name: value for name, value in effort if isinstance(value, int | float)}
        return Effort(
            **numbers,
            tool_calls=self._keys("tool", effort.tool_calls),
            empty_calls=self._keys("tool", effort.empty_calls),
            failed_calls=self._keys("tool", causes),
        )

    def _grade(self, grade: Grade) -> Grade:
        def word(text: str | None) -> Any:
            return self._value("verdict", text)

        blank = [""] * len(grade.columns)
        return Grade(
            metrics=self._keys("metric", grade.metrics),
            notes=[],
            parsed=grade.parsed,
            columns=[f"column {number}" for number in range(1, len(blank) + 1)],
            types=list(map(word, grade.types)),
            key=grade.key,
            matched=[
                [
                    Cell(
                        _filled(c.answer),
                        _filled(c.gold),
                        word(c.verdict),
                        word(c.by),
                        "",
                        word(c.second_pass),
                    )
                    for c in row
                ]
                for row in grade.matched
            ],
            missing=[blank] * len(grade.missing),
            extra=[blank] * len(grade.extra),
            answer_rows=grade.answer_rows,
            gold_rows=grade.gold_rows,
            cause=word(grade.cause),
            marks=[CorrectedCell(word(mark.part), mark.row, mark.column, "") for mark in grade.marks],
        )


def _filled(cell: str) -> str:
    """Return `…` for a cell that gives a value, and "" for one that does not."""
    return "" if gives_no_value(cell) else "…"
