import pytest

from inspect_widesearch import load_problems
from support.tracing import outcomes, precision_and_recall


@pytest.mark.anyio
async def test_cells_are_found_where_the_synthetic_web_put_them():
    small = [problem for problem in load_problems("synthetic:0").values() if len(problem.gold) <= 30]
    cells = [cell for problem in small[::7] for cell in await outcomes(problem)]
    assert {cell.language for cell in cells} == {"en", "zh", "ko"}
    assert any(cell.forms == {"prose"} for cell in cells)
    assert min(precision_and_recall(cells)) >= 0.95
