"""Runs both real tasks on the demo site."""

from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai import eval
from inspect_ai.log import EvalLog

from inspect_widesearch.cli.demo.agent import rule_based_agent
from inspect_widesearch.cli.demo.judge import rule_based_judge
from inspect_widesearch.cli.demo.problems import write_datasets
from inspect_widesearch.cli.demo.site import serve


def run_demo(log_dir: str) -> list[EvalLog]:
    logs = []
    with serve(), TemporaryDirectory() as folder:
        plain, sealed = write_datasets(Path(folder))
        offline = {"sandbox": "local", "search": "searxng", "prompts": "builtin", "judge_cache": False}
        for name, options, epochs in [
            ("wide_search", offline | {"data": str(plain)}, 2),
            ("ko_wide_search", offline | {"data": str(sealed), "semantic": True}, 1),
        ]:
            logs += eval(
                f"inspect_widesearch/{name}",
                task_args=options,
                model=rule_based_agent(),
                model_roles={"grader": rule_based_judge()},
                epochs=epochs,
                log_dir=log_dir,
                display="none",
                # The local sandbox's warning is for real models. This one runs a single, fixed command.
                log_level="error",
            )
    return logs
