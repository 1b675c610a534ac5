"""Configures the list of samples in `inspect view`."""

from inspect_ai.viewer import (
    ScannerResultView,
    ScoreColorScale,
    TaskSamplesColumn,
    TaskSamplesView,
    ViewerConfig,
)

from inspect_widesearch.grading import RULES
from inspect_widesearch.scoring.flag import ABOVE_ONE, FLAG, JUDGE_FAILED, LEAK, UNSCORED
from inspect_widesearch.scoring.metrics import is_quoted

# The viewer cuts a heading after about ten letters, so `membership_f1` and `membership_recall` look alike.
_SHORT = {
    "membership": "Set",
    "column": "Col",
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "judged": "2nd",
    "rate": "",
    "accuracy": "",
    "share": "",
}


def viewer(rules: str, semantic: bool = False) -> ViewerConfig:
    """Show the papers' metrics beside each id. The answer is hidden, as its table would crowd them out."""
    names = RULES[rules].metrics + (RULES[rules].judged_metrics if semantic else ())
    metrics = sorted(names, key=is_quoted, reverse=True)
    columns = [
        # Only the status is sure to mark a trial that ended in an error. The viewer draws the flag's column
        # only if some trial without an error has a flag.
        *(TaskSamplesColumn(id=name) for name in ("sampleStatus", "sampleId", "epoch")),
        TaskSamplesColumn.score(FLAG),
        *(TaskSamplesColumn.score("table_scorer", name) for name in metrics),
        TaskSamplesColumn(id="answer", visible=False),
    ]
    view = TaskSamplesView(
        name="Tables",
        columns=columns,
        score_labels={name: _label(name) for name in (*metrics, *RULES[rules].judged_metrics)}
        | {FLAG: "Needs a look"},
        score_color_scales={
            **dict.fromkeys(metrics, ScoreColorScale(palette="good-high", min=0, max=1)),
            FLAG: {LEAK: "warn", ABOVE_ONE: "warn", JUDGE_FAILED: "bad", UNSCORED: "bad"},
        },
    )
    # This panel, beside the transcript, is the only place where the viewer makes a link of `[E1]`.
    panel = ScannerResultView(fields=["explanation"], exclude_fields=["answer", "metadata", "value"])
    return ViewerConfig(task_samples_view=view, scanner_result_view=panel)


def _label(metric: str) -> str:
    return " ".join(_SHORT.get(word, word.title()) for word in metric.split("_")).strip()
