"""All 200 tasks × 4 through the task, against a bare Inspect task with the same samples and model calls.

Each side runs in a process of its own, through the `openai` provider, in the local sandbox without fetch.
The model server is in this process, and is not counted. The verdict cache starts empty.

Usage: python benchmarks/load.py [TASKS]
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
from inspect_ai import Task, eval
from inspect_ai.log import read_eval_log, read_eval_log_samples
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import TaskState, basic_agent
from inspect_ai.tool import bash
from replay import answers_by_task, model_server, models, shared

from inspect_widesearch import load_problems, wide_search, wide_search_dataset


@scorer(metrics=[mean()])
def same_requests(file: str) -> Scorer:
    """Sends the judge what our scorer sent for the same trial, all at once, and grades nothing."""
    prompts = json.loads(Path(file).read_text("utf-8"))

    async def score(state: TaskState, target: Target) -> Score:
        async with anyio.create_task_group() as requests:
            for prompt in prompts[f"{state.sample_id}/{state.epoch}"]:
                requests.start_soon(get_model(role="grader", required=True).generate, prompt)
        return Score(value=0)

    return score


def run(side: str, folder: Path, tasks: int) -> None:
    if side == "ours":
        task = wide_search(data=str(shared.DATASET), prompts="builtin", sandbox="local", fetch=False)
    else:
        task = Task(
            wide_search_dataset(shared.DATASET),
            solver=basic_agent(tools=[bash(120)]),
            scorer=same_requests(str(folder / "requests.json")),
            sandbox="local",
            epochs=4,
        )
    roles = {"grader": f"openai/{model_server.GRADER}"}
    settings = {"log_dir": str(folder / side), "limit": tasks, "display": "none", "log_level": "error"}
    eval(task, f"openai/{model_server.AGENT}", model_roles=roles, **settings)


def measure(side: str, folder: Path, tasks: int) -> tuple[float, Path]:
    problems = load_problems(shared.DATASET)
    agent = model_server.replaying({problems[task].question: own for task, own in answers_by_task().items()})
    with model_server.model_server(agent, model_server.judging(models.parity_reply)) as server:
        env = os.environ | server.env | {"WIDESEARCH_CACHE_DIR": str(folder / "cache")}
        process = subprocess.Popen([sys.executable, __file__, str(tasks), side, str(folder)], env=env)
        _, status, usage = os.wait4(process.pid, 0)
    (file,) = (folder / side).glob("*.eval")
    log = read_eval_log(file, header_only=True)
    if status or not log.results or log.results.completed_samples != 4 * tasks:
        sys.exit(f"The {side} run did not complete: {log.error}")
    seconds = usage.ru_utime + usage.ru_stime
    calls = " + ".join(str(len(requests)) for requests in server.requests.values())
    print(
        f"{side}: {seconds:.1f} CPU s, peak memory {usage.ru_maxrss / 1024:.0f} MB, "
        f"log {file.stat().st_size / 1e6:.1f} MB, agent + judge calls {calls}"
    )
    return seconds, file


def main(tasks: int) -> None:
    with TemporaryDirectory() as name:
        ours, file = measure("ours", Path(name), tasks)
        requests = {
            f"{s.id}/{s.epoch}": [
                e.input[-1].text for e in s.events if e.event == "model" and e.role == "grader"
            ]
            for s in read_eval_log_samples(file, resolve_attachments=True)
        }
        Path(name, "requests.json").write_text(json.dumps(requests), "utf-8")
        bare, _ = measure("bare", Path(name), tasks)
    print(f"ratio: {ours / bare:.2f} (target: 1.5)")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    if sys.argv[2:]:
        run(sys.argv[2], Path(sys.argv[3]), count)
    else:
        main(count)
