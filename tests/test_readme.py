import re

import pytest

from inspect_widesearch import Problem, grade
from inspect_widesearch.grading.problem import Column
from support.shared import ROOT


@pytest.mark.anyio
async def test_the_worked_example_has_the_grade_that_it_states():
    example = (ROOT / "README.md").read_text("utf-8").split("## An example")[1].split("\n## ")[0]
    gold, answer = re.findall(r"(?m)(?:^\|.*\n)+", example)
    header, _, *rows = [tuple(map(str.strip, line.split("|")[1:-1])) for line in gold.splitlines()]
    name, *numbers = header
    columns = [Column(name.lower(), name, "exact_match", ("norm_str",))]
    columns += [Column(label.lower(), label, "number_near", ("extract_number",), 0) for label in numbers]
    problem = Problem("example", "?", "en", tuple(columns), (name.lower(),), tuple(rows), needs_judge=False)
    metrics = (await grade(problem, answer, None)).metrics
    stated = dict(re.findall(r"\*\*([\w ]+) is ([\d.]+)\*\*", example))
    assert stated == {
        "item F1": f"{metrics['item_f1']:.2f}",
        "row F1": f"{metrics['row_f1']:.2f}",
        "success": f"{metrics['success_rate']:.0f}",
    }
