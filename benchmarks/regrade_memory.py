"""The memory that `widesearch score` needs for a full run: 800 trials that each fetched 50 pages.

Eight trials are run, with real answers and 20,000 characters of a Wikipedia article to a page. Their log is
repeated to 100 epochs, and graded again in a process of its own. Exits with 1 if that needs 1 GB.

Usage: python benchmarks/regrade_memory.py [TRIALS]
"""

import gzip
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import lxml.html
from inspect_ai import Task, eval
from inspect_ai.model import ContentText
from inspect_ai.solver import basic_agent
from inspect_ai.tool import ToolDef
from replay import answers_by_task, model_server, models, shared

from inspect_widesearch import load_problems, table_scorer, wide_search_dataset

PAGES, PAGE_LENGTH, TASKS = 50, 20_000, 8


def run_trials(folder: Path) -> str:
    with gzip.open(shared.SHARED / "data/pages/tables.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = sorted(map(json.loads, lines), key=lambda article: -article["visible"])[:PAGES]
    pages = [lxml.html.fromstring(article["html"]).text_content()[:PAGE_LENGTH] for article in articles]
    problems = load_problems(shared.DATASET)
    answers = {problems[task].question: own[0] for task, own in answers_by_task().items()}

    async def fetch(page: int) -> list[ContentText]:
        return [ContentText(text=pages[page])]

    def respond(messages, tools):
        step = sum(message.role == "assistant" for message in messages)
        if step < PAGES:
            return models.call("fetch", page=step)
        return models.call("submit", answer=answers[messages[0].text])

    tool = ToolDef(fetch, "fetch", "Fetch a page.", {"page": "Its number."}).as_tool()
    solver = basic_agent(init=[], tools=[tool], message_limit=1000, max_tool_output=0)
    task = Task(wide_search_dataset(shared.DATASET), solver=solver, scorer=table_scorer(prompts="builtin"))
    options = {
        "limit": TASKS,
        "score": False,
        "log_dir": str(folder),
        "display": "none",
        "log_realtime": False,
    }
    return eval(task, models.model(respond), **options)[0].location


def repeat(source: str, destination: Path, epochs: int) -> None:
    with ZipFile(source) as old, ZipFile(destination, "w", old.infolist()[0].compress_type) as new:
        for name in old.namelist():
            if not name.startswith("samples/"):
                new.writestr(name, old.read(name))
                continue
            sample = json.loads(old.read(name))
            for epoch in range(1, epochs + 1):
                trial = sample | {"epoch": epoch, "uuid": f"{sample['id']}-{epoch}"}
                new.writestr(f"samples/{sample['id']}_epoch_{epoch}.json", json.dumps(trial))


def main(folder: Path, trials: int) -> bool:
    repeat(run_trials(folder), log := folder / "full.eval", trials // TASKS)
    command = [Path(sys.executable).with_name("widesearch"), "score", log, "--log-dir", folder / "new"]
    command += ["--data", shared.DATASET]
    with model_server.model_server(judge=model_server.judging(models.parity_reply)) as server:
        env = os.environ | server.env | {"WIDESEARCH_CACHE_DIR": str(folder)}
        subprocess.run([*command, "--grader", f"openai/{model_server.GRADER}"], env=env, check=True)
    usage, (new,) = resource.getrusage(resource.RUSAGE_CHILDREN), (folder / "new").iterdir()
    print(
        f"{trials} trials: {usage.ru_utime + usage.ru_stime:.0f} CPU s, peak memory "
        f"{usage.ru_maxrss / 1024:.0f} MB, new log {new.stat().st_size / 1e6:.0f} MB"
    )
    return usage.ru_maxrss * 1024 < 1e9


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        sys.exit(
            0 if main(Path(name), int(sys.argv[1]) if sys.argv[1:] else 800) else "It needed 1 GB or more."
        )
