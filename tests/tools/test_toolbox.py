import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate

from inspect_widesearch.tools import ToolOptions
from inspect_widesearch.tools.toolbox import workspace_tools
from support.models import model


@pytest.mark.parametrize(("fetch", "offered"), [(True, ["fetch"]), (False, [])])
def test_the_tools_serve_a_task_and_a_solver_that_are_not_ours(fetch, offered):
    options = vars(ToolOptions(sandbox="none", fetch=fetch))
    setup = workspace_tools(**{name: value for name, value in options.items() if name != "image"})
    naming_its_tools = model(lambda messages, tools: str([tool.name for tool in tools]))
    (log,) = eval(Task([Sample("Which tools?")], setup=setup, solver=generate()), naming_its_tools)
    assert log.samples[0].output.completion == str(offered)
