"""The list of samples in `inspect view`."""

from inspect_ai.viewer import ScoreColorScale, TaskSamplesColumn, TaskSamplesView, ViewerConfig

from inspect_widesearch.grading import RULES
from inspect_widesearch.scoring.metrics import is_quoted


def viewer(rules: str) -> ViewerConfig:
    """The papers' metrics beside each id. A table squeezed into the answer column would hide them."""
    metrics = sorted(RULES[rules].metrics, key=is_quoted, reverse=True)
    columns = [
        *(TaskSamplesColumn(id=name) for name in ("sampleStatus", "sampleId", "epoch")),
        *(TaskSamplesColumn.score("table_scorer", name) for name in metrics),
        TaskSamplesColumn(id="answer", visible=False),
    ]
    colours = dict.fromkeys(metrics, ScoreColorScale(palette="good-high", min=0, max=1))
    view = TaskSamplesView(name="Tables", columns=columns, score_color_scales=colours)
    return ViewerConfig(task_samples_view=view)
