"""Trials that each fetch 50 full pages, against a bare Inspect task whose tool hands over the same text.

Each side runs in a process of its own, through the `openai` provider, with every trial under way at once.
Only that process is counted: not the model's server, the site, or the fetch servers, which a real run has
in its containers. Then `widesearch score` grades our side's log again.

Usage: python benchmarks/long_trials.py [TRIALS]
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import threading
from collections import defaultdict, deque
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai import Task, eval
from inspect_ai.log import read_eval_log, read_eval_log_sample
from inspect_ai.model import ContentText
from inspect_ai.scorer import includes
from inspect_ai.solver import basic_agent
from inspect_ai.tool import ToolDef, bash
from replay import answers_by_task, model_server, models, shared

from inspect_widesearch import cli, load_problems, wide_search, wide_search_dataset

PAGES = 50
GRADER = f"openai/{model_server.GRADER}"


class Site(SimpleHTTPRequestHandler):
    def guess_type(self, path: object) -> str:
        return "text/html; charset=utf-8"

    def log_message(self, *_: object) -> None:
        pass


def bare_task(folder: Path) -> Task:
    pages = json.loads((folder / "pages.json").read_text("utf-8"))

    async def fetch(url: str) -> list[ContentText]:
        return [ContentText(text=pages[url])]

    tools = [bash(120), ToolDef(fetch, "fetch", "Fetch a page.", {"url": "Its address."}).as_tool()]
    solver = basic_agent(tools=tools, message_limit=1_000_000)
    return Task(wide_search_dataset(shared.DATASET), solver=solver, scorer=includes(), sandbox="local")


def run(side: str, folder: Path, trials: int) -> None:
    if side == "score":
        (log,) = (folder / "ours").glob("*.eval")
        flags = ["--data", str(shared.DATASET), "--grader", GRADER, "--log-dir", str(folder / side)]
        cli.main(["score", str(log), *flags], standalone_mode=False)
    else:
        options = {"data": str(shared.DATASET), "prompts": "builtin", "sandbox": "local"}
        task = wide_search(**options, max_steps=PAGES + 1) if side == "ours" else bare_task(folder)
        settings = {"log_dir": str(folder / side), "display": "none", "log_level": "error"}
        limits = {"limit": trials, "epochs": 1, "max_samples": trials, "max_sandboxes": trials}
        eval(task, f"openai/{model_server.AGENT}", model_roles={"grader": GRADER}, **settings, **limits)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    (folder / "usage.json").write_text(json.dumps([usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]))


def measure(side: str, folder: Path, trials: int, env: dict[str, str]) -> tuple[float, Path]:
    command = [sys.executable, __file__, str(trials), side, str(folder)]
    subprocess.run(command, env=os.environ | env, check=True, stdout=subprocess.DEVNULL)
    (file,) = (folder / side).glob("*.eval")
    log = read_eval_log(file, header_only=True)
    if not log.results or log.results.completed_samples != trials:
        sys.exit(f"The {side} run did not complete: {log.error}")
    seconds, memory = json.loads((folder / "usage.json").read_text())
    print(f"{side}: {seconds:.1f} CPU s, peak memory {memory:.0f} MB, log {file.stat().st_size / 1e6:.0f} MB")
    return seconds, file


def main(folder: Path, trials: int) -> None:
    with gzip.open(shared.SHARED / "data/pages/tables.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = sorted(map(json.loads, lines), key=lambda article: -article["visible"])[:PAGES]
    for number, article in enumerate(articles):
        (folder / f"{number}.html").write_text(article["html"], "utf-8")
    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=str(folder)))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    addresses = [f"http://127.0.0.1:{site.server_port}/{number}.html" for number in range(PAGES)]
    problems = load_problems(shared.DATASET)
    answer = model_server.replaying(
        {problems[task].question: own[:1] for task, own in answers_by_task().items()}
    )

    def agent(request: dict) -> object:
        step = model_server.step_of(request)
        return model_server.calls("fetch", url=addresses[step]) if step < PAGES else answer(request)

    with model_server.model_server(agent, model_server.judging(models.parity_reply)) as server:
        server.requests = defaultdict(partial(deque, maxlen=0))
        env = server.env | {"WIDESEARCH_CACHE_DIR": str(folder), "WIDESEARCH_FETCH_PRIVATE_ADDRESSES": "1"}
        ours, file = measure("ours", folder, trials, env)
        sample = read_eval_log_sample(file, next(iter(problems)), resolve_attachments=True)
        texts = [
            m.text for m in sample.messages if m.role == "tool" and m.function == "fetch" and not m.error
        ]
        (folder / "pages.json").write_text(json.dumps(dict(zip(addresses, texts, strict=True))), "utf-8")
        bare, _ = measure("bare", folder, trials, env)
        size = sum(map(len, texts)) // PAGES
        print(f"ratio: {ours / bare:.2f} (target: 1.3), with pages of {size} characters")
        measure("score", folder, trials, env)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 32
    if sys.argv[2:]:
        run(sys.argv[2], Path(sys.argv[3]), count)
    else:
        with TemporaryDirectory() as name:
            main(Path(name), count)
