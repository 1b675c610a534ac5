"""Answers per second through `model_judge`, on the 600 real answers under `official`.

The judge is Inspect's `openai` provider, and a scripted server in another process that replies at once.
Exits with 1 unless every way of calling gives the same scores.

Usage: python benchmarks/judge_speed.py
"""

import asyncio
import multiprocessing
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from replay import model_server, models, shared

from inspect_widesearch import grade, grade_batch, load_problems, model_judge

THREADS = 16


def serve(environments):
    with model_server.model_server(judge=model_server.judging(models.parity_reply)) as server:
        environments.put(server.env)
        threading.Event().wait()


def in_threads(pairs, judge, rules):
    """Each answer gets an event loop of its own, as in a synchronous reward function."""
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(lambda pair: asyncio.run(grade(*pair, judge, rules=rules)), pairs))


def main():
    environments = multiprocessing.SimpleQueue()
    multiprocessing.Process(target=serve, args=(environments,), daemon=True).start()
    os.environ.update(environments.get())
    problems = load_problems(shared.DATASET)
    pairs = [(problems[answer["instance_id"]], answer["response"]) for answer in shared.real_answers()]
    scores = []
    for call in (grade_batch, in_threads):
        with TemporaryDirectory() as os.environ["WIDESEARCH_CACHE_DIR"]:
            judge = model_judge(f"openai/{model_server.GRADER}", prompts="builtin")
            for cache in ("empty", "full"):
                wall, cpu = time.perf_counter(), time.process_time()
                scores.append([result.metrics for result in call(pairs, judge, rules="official")])
                wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
                rates = f"{len(pairs) / wall:.0f} answers a second, {len(pairs) / cpu:.0f} a CPU second"
                print(f"{call.__name__}, {cache} cache: {rates}", flush=True)
    return all(other == scores[0] for other in scores)


if __name__ == "__main__":
    sys.exit(0 if main() else "The scores differ.")
