"""The synthetic web from a cold start: time to the first trial, time for a search, and memory.

    python benchmarks/synthetic_speed.py

Two processes run one seed at once, each with an empty cache. Times are CPU seconds, imports included. A
ninth of the queries also go to SQLite's FTS5, for a ratio. Exits 1 if a target is missed.
"""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from statistics import median

import anyio
from inspect_ai import eval

from inspect_widesearch import open_web
from inspect_widesearch.cli.demo.model import stand_in
from inspect_widesearch.synthetic import TIERS, SyntheticWeb, World, synthetic_web, world_named
from inspect_widesearch.tasks import synthetic_wide_search
from inspect_widesearch.web.archive.query import terms_of

SEED = 7
TARGETS = {
    "tasks ready, s": 30,
    "slowest search, ms": 20,
    "peak memory, MB": 1500,
    "a starter world of one task, ms": 20,
    "a hard world of one task, ms": 2000,
}


def making_time(tier):
    """Return the median milliseconds to make a world of one task, with its pages and their index."""
    times = []
    for seed in range(12):
        start = time.process_time()
        world = World(seed, ((TIERS[tier], 1),), ("en",), ("wind-farms",))
        assert world.problems and SyntheticWeb(world).in_language("en")
        times.append(1000 * (time.process_time() - start))
    return median(times)


async def search_times(queries):
    times = []
    async with open_web(f"synthetic:{SEED}") as web:
        for query in queries:
            # The first search in a language writes that language's pages in another thread.
            start = time.thread_time()
            await web.search(query)
            times.append(1000 * (time.thread_time() - start))
    return times


def fts5_time(queries):
    """Milliseconds for the ten best pages, without snippets."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE pages USING fts5(terms)")
    web = synthetic_web(world_named(f"synthetic:{SEED}"))
    pages = (page for language in web.world.languages for page in web.in_language(language).pages.values())
    texts = (" ".join([page.title, *page.texts()]) for page in pages)
    database.executemany("INSERT INTO pages VALUES (?)", ([" ".join(terms_of(text))] for text in texts))
    times = []
    for query in queries:
        start, match = time.thread_time(), " OR ".join(f'"{term}"' for term in terms_of(query))
        database.execute("SELECT rowid FROM pages(?) ORDER BY rank LIMIT 10", [match]).fetchall()
        times.append(1000 * (time.thread_time() - start))
    return median(times)


def measure(folder):
    world = world_named(f"synthetic:{SEED}")
    task = next(task for task in world.tasks.values() if task.difficulty.tier == "easy")
    model = stand_in(world, careful=True)
    benchmark = synthetic_wide_search(seed=SEED)
    ready = time.process_time()
    (log,) = eval(benchmark, model=model, sample_id=task.id, log_dir=folder, display="none")
    assert log.samples[0].scores["table_scorer"].value["item_f1"] == 1
    first = time.process_time()
    queries = [
        query
        for p in world.problems
        for query in (p.question.partition("\n")[0], f"{p.gold[0][0]} {p.columns[-1].label}")
    ]
    times = anyio.run(search_times, queries)
    return {
        "tasks ready, s": ready,
        "first trial ended, s": first,
        "median search, ms": median(times),
        "slowest search, ms": max(times),
        "peak memory, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "a starter world of one task, ms": making_time("starter"),
        "a hard world of one task, ms": making_time("hard"),
        "median FTS5 query, ms": fts5_time(queries[::9]),
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"WIDESEARCH_CACHE_DIR": folder}
        command = [sys.executable, __file__, folder]
        both = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
        results = [json.loads(process.communicate()[0]) for process in both]
    for name in results[0]:
        print(f"{name}: {' and '.join(f'{result[name]:.1f}' for result in results)}")
    return all(result[name] < target for result in results for name, target in TARGETS.items())


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(sys.argv[1])))
    else:
        sys.exit(not main())
