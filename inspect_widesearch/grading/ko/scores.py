"""Works out Ko-WideSearch's metrics, which measure finding the rows apart from filling their cells."""

from inspect_widesearch.grading.counts import MEMBERSHIP_METRICS, membership_metrics, precision_recall_f1
from inspect_widesearch.grading.result import Grade

KO_METRICS = (
    "success_rate",
    "row_precision",
    "row_recall",
    "row_f1",
    "column_f1",
    *MEMBERSHIP_METRICS,
    "parse_rate",
)


def ko_metrics(grade: Grade) -> dict[str, float]:
    rows = [
        [cell.verdict for c, cell in enumerate(row) if c not in grade.key and cell.verdict != "absent"]
        for row in grade.matched
    ]
    cells = [verdict for row in rows for verdict in row]
    filled = len(cells) - cells.count("blank")
    column_f1 = precision_recall_f1("column", cells.count("right"), filled, len(cells))["column_f1"]
    right_rows = sum(row.count("right") == len(row) for row in rows)
    by_row = precision_recall_f1("row", right_rows, grade.answer_rows, grade.gold_rows)
    return {
        "success_rate": float(by_row["row_f1"] == 1),
        **by_row,
        # Matched rows that have no cell to fill have none wrong.
        "column_f1": column_f1 if cells else float(bool(rows)),
        **membership_metrics(grade),
        "parse_rate": float(grade.parsed),
    }
