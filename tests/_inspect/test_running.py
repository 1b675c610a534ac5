"""What we read of a run that Inspect does not tell a task. A failure here names what has changed."""

import click
from inspect_ai import Task, eval, eval_retry, task
from inspect_ai._cli.main import inspect
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver, system_message
from inspect_ai.util import registry_info

from inspect_widesearch._inspect import running


def test_only_inspects_own_command_is_taken_for_it():
    assert not running.under_inspects_command()
    with click.Context(inspect.commands["eval"]):
        assert running.under_inspects_command()
    with click.Context(click.Command("mine", callback=lambda: None)):
        assert not running.under_inspects_command()


def test_an_agents_function_is_found_by_its_name():
    assert running.agent_function("react") is react and running.agent_function("generate") is None


def test_a_task_learns_of_the_users_solver_and_of_the_log_that_is_retried():
    retried, later = [], []

    @solver
    def look():
        async def solve(state, generate):
            later.append([registry_info(step).name for step in running.later_steps()])
            raise RuntimeError("So that it is retried.")

        return solve

    @task
    def looking():
        retried.append(running.run_being_retried())
        return Task([Sample("?", id=1)], setup=look())

    (log,) = eval(looking(), "none", solver=system_message("Hello"))
    eval_retry(log)
    assert later == [["inspect_ai/system_message"]] * 2 and running.later_steps() == []
    assert retried == [None, log.eval]
