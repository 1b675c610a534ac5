"""Runs two stand-in models on a few tasks of the synthetic web."""

from inspect_ai import eval
from inspect_ai.log import EvalLog

from inspect_widesearch.cli.demo.judge import rule_based_judge
from inspect_widesearch.cli.demo.model import stand_in
from inspect_widesearch.synthetic import world_named

_DIFFICULTY = "hard,tasks=2"
"""This gives the standard set's hard tasks on a web of their own, which is quicker to write."""


def run_demo(log_dir: str) -> list[EvalLog]:
    """Run both stand-ins and return their logs. `semantic` is on so that a judge takes part."""
    options = {"category": "wind-farms", "difficulty": _DIFFICULTY, "semantic": True, "judge_cache": False}
    return [
        log
        for careful in (True, False)
        for log in eval(
            "inspect_widesearch/synthetic_wide_search",
            task_args=options,
            model=stand_in(world_named(f"synthetic:0:{_DIFFICULTY}"), careful),
            model_roles={"grader": rule_based_judge()},
            log_dir=log_dir,
            display="none",
        )
    ]
