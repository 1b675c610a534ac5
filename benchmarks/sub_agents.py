"""One trial whose lead hands out 100 sub-agents, 4 at a time and then all at once.

Each sub-agent fetches five real pages, runs a command and submits a row. The model's server takes a second
for each reply. Only the process of `eval()` is counted, and not the servers of the model, the site or fetch.

Usage: python benchmarks/sub_agents.py [AT_ONCE ...]
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import threading
import time
from collections import defaultdict, deque
from dataclasses import replace
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from long_trials import Site
from replay import model_server, runs, shared

from inspect_widesearch.catalog.datasets import write_plain

SUB_AGENTS, PAGES, LATENCY = 100, 5, 1.0
ROWS = [(f"River {number}", f"Port {number}", str(number + 1)) for number in range(SUB_AGENTS)]


class ScriptedAgents:
    """The model. The lead submits the rows that its sub-agents returned, so a lost one shows in the score."""

    def __init__(self, site: str) -> None:
        self.site, self.lock, self.open, self.most_open = site, threading.Lock(), 0, 0

    def __call__(self, request: dict) -> object:
        with self.lock:
            self.open += 1
            self.most_open = max(self.most_open, self.open)
        time.sleep(LATENCY)
        with self.lock:
            self.open -= 1
        question, step = model_server.question_of(request), model_server.step_of(request)
        if question.isdigit():
            return self.sub_agent(int(question), step)
        if not step:
            entries = [{"prompt": str(number), "index": number} for number in range(SUB_AGENTS)]
            return model_server.calls("create_sub_agents", sub_agents=entries)
        rows = [entry["response"] for entry in json.loads(model_server.last_words_of(request))]
        return model_server.calls("submit", answer=runs.table(*rows))

    def sub_agent(self, number: int, step: int) -> object:
        if step < PAGES:
            return model_server.calls("fetch", url=f"{self.site}/{(number + step) % SUB_AGENTS}.html")
        if step == PAGES:
            return model_server.calls("bash", command="true")
        return model_server.calls("submit", answer=" | ".join(ROWS[number]))


def run(folder: str, at_once: int) -> None:
    options = {"agent": "multi", "fetch": True, "max_sub_agents": SUB_AGENTS, "sub_agents_at_once": at_once}
    settings = {"log_dir": folder, "display": "none", "log_level": "error", "max_connections": SUB_AGENTS}
    log = runs.run(f"{folder}/data", model_server.COMPATIBLE, options=options, **settings)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    (sample,) = log.samples
    effort = runs.record_of(sample).effort
    print(
        f"{at_once} at once: {effort.seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU s, "
        f"peak memory {usage.ru_maxrss / 1024:.0f} MB, log {Path(log.location).stat().st_size / 1e6:.0f} MB, "
        f"row F1 {runs.score_of(sample).value['row_f1']}, calls {effort.tool_calls}, "
        f"failed {effort.failed_calls}"
    )


def main(folder: Path, counts: list[str]) -> None:
    with gzip.open(shared.SHARED / "data/pages/tables.jsonl.gz", "rt", encoding="utf-8") as lines:
        for number, line in enumerate(lines):
            (folder / f"{number}.html").write_text(json.loads(line)["html"], "utf-8")
    write_plain(folder / "data", [replace(runs.RIVERS, gold=tuple(ROWS))])
    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=str(folder)))
    site.socket.listen(SUB_AGENTS)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    for count in counts:
        agents = ScriptedAgents(f"http://127.0.0.1:{site.server_port}")
        with model_server.model_server(agents) as server:
            server.requests = defaultdict(partial(deque, maxlen=0))
            env = {"WIDESEARCH_CACHE_DIR": str(folder), "WIDESEARCH_FETCH_PRIVATE_ADDRESSES": "1"}
            command = [sys.executable, __file__, "--run", str(folder), count]
            subprocess.run(command, env=os.environ | server.env | env, check=True)
        print(f"  most requests open at the model's server: {agents.most_open}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        run(sys.argv[2], int(sys.argv[3]))
    else:
        with TemporaryDirectory() as name:
            main(Path(name), sys.argv[1:] or ["4", "100"])
