import pytest

from support.tracing import outcomes, precision_and_recall


@pytest.mark.anyio
async def test_cells_are_found_where_the_synthetic_web_put_them(world):
    small = [task for task in world.tasks.values() if task.difficulty.tier != "expert"]
    cells = [cell for task in small for cell in await outcomes(world, task)]
    assert {cell.language for cell in cells} == {"en", "zh", "ko"}
    assert any(cell.forms == {"prose"} for cell in cells)
    assert min(precision_and_recall(cells)) >= 0.95
