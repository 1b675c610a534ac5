"""Writes the text that an audit prints, and the rows of its file of disagreements."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from inspect_widesearch.analysis.audit.agreement import Agreement
from inspect_widesearch.analysis.audit.asking import Case
from inspect_widesearch.analysis.audit.recorded import Shift
from inspect_widesearch.judge.instructions import Judgement
from inspect_widesearch.scoring.errata import guarded

FEW_QUESTIONS = 100
# Landis and Koch (1977) call a κ up to 0.2 slight, and one over 0.6 substantial.
SLIGHT = 0.2
SUBSTANTIAL = 0.6
MAX_CELL = 5_000
"""The most characters in a CSV cell. An entity check quotes a whole reply, too long for a spreadsheet."""


def agreement_table(rows: Sequence[tuple[str, Agreement]], against: str) -> Iterator[str]:
    table = [
        ["", "", "No", "", "", against.capitalize(), "Judge", "Yes to", "No to"],
        ["", "Questions", "verdict", "Agreement", "Cohen's κ", "yes", "yes", "a no", "a yes"],
    ]
    for name, row in rows:
        # Adding 0.0 turns -0.0 into 0.0.
        kappa = "–" if math.isnan(row.kappa) else f"{round(row.kappa, 2) + 0.0:.2f}"
        shares = map(_percent, (row.known_yes, row.judge_yes, row.yes_to_no, row.no_to_yes))
        table.append([name, f"{row.questions:,}", f"{row.unanswered:,}", _percent(row.same), kappa, *shares])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *figures in table:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()


def readings(whole: Agreement) -> Iterator[str]:
    """Yield sentences that explain the figures, wherever the share of agreement alone would mislead."""
    if 0 < whole.known_yes < 1:
        yield f"Saying yes to everything would agree on at most {_percent(whole.known_yes)}, with κ = 0."
    if whole.kappa <= SUBSTANTIAL:
        level = "little or no better than chance" if whole.kappa <= SLIGHT else "too weak to stand in"
        lenient = f" It says yes to {_percent(whole.yes_to_no)} of the noes." if whole.yes_to_no > 0 else ""
        yield f"Warning: this judge's agreement is {level}.{lenient}"
    elif math.isnan(whole.kappa) and whole.unanswered < whole.questions:
        yield "Warning: both sides gave one verdict throughout, so these questions cannot show a weak judge."
    if whole.unanswered:
        yield (
            f"Warning: {whole.unanswered:,} of {whole.questions:,} questions got no verdict, and are in no "
            "share. In a run, each would leave its trial unscored."
        )
    answered = whole.questions - whole.unanswered
    if 0 < answered < FEW_QUESTIONS:
        yield f"Warning: with fewer than {FEW_QUESTIONS} verdicts, these figures are rough."


def shift_line(shift: Shift, trials: int) -> str:
    """Return the line that gives the headline under the log's judge and under the audited one."""
    interval = f"95% interval {100 * shift.low:+.1f} to {100 * shift.high:+.1f}, "
    if math.isnan(shift.low):
        interval = ""
    tasks = "1 task" if shift.tasks == 1 else f"{shift.tasks} tasks"
    among = "" if shift.trials == trials else f", on the {shift.trials} of {trials} trials that both graded"
    return (
        f"Headline {shift.metric}: {100 * shift.before:.1f} under the log's judge, "
        f"{100 * shift.after:.1f} under this one{among}. "
        f"Difference {100 * (shift.after - shift.before):+.1f} "
        f"({interval}paired over {tasks})."
    )


def disagreement_rows(
    cases: Sequence[Case], said: Mapping[Case, Judgement], against: str, trials: Callable[[Case], int] | None
) -> Iterator[list[str]]:
    yield [
        "task",
        "language",
        "kind",
        "column",
        "answer",
        "gold",
        f"{against}_said",
        "judge_said",
        "trials",
        "criterion",
    ]
    for case in cases:
        cells = [
            *(case.task, case.language, case.kind, case.column or "", case.answer, case.gold or ""),
            " ".join(map(in_words, case.known)),
            in_words(said[case]),
            str(trials(case)) if trials else "",
            case.context if isinstance(case.context, str) else "",
        ]
        yield [guarded(cell[:MAX_CELL]) for cell in cells]


def in_words(said: Judgement) -> str:
    if isinstance(said, str):
        return said
    return "yes" if said else "no"


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.1%}"
