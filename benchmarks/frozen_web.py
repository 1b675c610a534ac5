"""Measures search in an archive of the 150 real articles, and in one ten times as large.

It reports recall, CPU time, memory, and how far many searches at once hold up other trials.

    python benchmarks/frozen_web.py [FOLDER]

The archives take minutes to index, and are kept in FOLDER if one is given. Exits 1 if a target is missed.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from inspect_widesearch.web import Session
from inspect_widesearch.web.archive import open_archives
from support.archives import articles, write_zim

TRIALS = 64
STALL = f"longest stall ÷ {TRIALS} searches at once"
FETCH = f"longest fetch ÷ {TRIALS} searches at once"


def path_of(title):
    return title.replace(" ", "_")


def pack(file, pages, times):
    """Write an archive of the real articles, filled up to `times` as many with made-up ones.

    A made-up article has the markup and half the words of one real article. Its other words are another's.
    """
    rng = random.Random(0)
    stored = {path_of(page["title"]): page["html"] for page in pages}
    titles = [word for page in pages for word in page["title"].split()]
    while len(stored) < times * len(pages):
        frame, donor = rng.sample(pages, 2)
        words = re.findall(r"\w+", re.sub("<[^>]*>", " ", donor["html"]))
        stored["_".join(rng.sample(titles, 5))] = re.sub(
            r"(?<=>)[^<]+",
            lambda text, words=words: (
                text[0] if rng.random() < 0.5 else " ".join(rng.choices(words, k=len(text[0].split())))
            ),
            frame["html"],
        )
    write_zim(file, stored)


def queries(pages):
    """Yield each article's title, and a query of that title, two words of its table and one that it lacks."""
    rng = random.Random(1)
    tables = [re.findall(r"\w\w+", " ".join(cell for row in page["rows"] for cell in row)) for page in pages]
    for page, table in zip(pages, tables, strict=True):
        text = f"{page['title']} {page['html']}".lower()
        others = (rng.choice(rng.choice(tables)) for _ in range(10_000))
        words = [*rng.sample(table, 2), next(word for word in others if word.lower() not in text)]
        rng.shuffle(words)
        yield page["title"], " ".join([page["title"], *words])


def resident_megabytes():
    """Return this process's resident memory in megabytes. It works only on Linux."""
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def cpu_seconds():
    """Return the CPU time of this process and of the children in which it reads pages, living or ended."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (me, *me.children()))


def measure(file, asked):
    """Return one archive's figures. Call it in a new process, so that the memory is this archive's alone."""
    before = resident_megabytes()
    web = open_archives(file)
    start = cpu_seconds()
    hits = [web.hits(query, 10, 1) for _, query in asked]
    searching = cpu_seconds() - start
    memory = resident_megabytes() - before
    start = cpu_seconds()
    for found in hits[::3]:
        for hit in found:
            web.load(hit.url).text(False, "")
    fetching = cpu_seconds() - start
    firsts = [[title for title, *_ in found[:5]] for found in hits]
    return {
        "in the first five": sum(title in five for (title, _), five in zip(asked, firsts, strict=True))
        / len(asked),
        "first": sum([title] == five[:1] for (title, _), five in zip(asked, firsts, strict=True))
        / len(asked),
        "search, CPU ms": 1000 * searching / len(hits),
        "fetching its hits, CPU ms": 1000 * fetching / len(hits[::3]),
        "memory, MB": memory,
    } | anyio.run(share, web, [query for _, query in asked[:TRIALS]], hits[:TRIALS])


async def share(web, asked, alone):
    """Run all the searches at once, and measure how long a fetch and the event loop must wait meanwhile."""
    results = {}
    waits = []
    fetches = []

    async def trial(number):
        results[number] = await web.search(asked[number], 10, 1)

    async def meanwhile(action, times):
        while len(results) < len(asked):
            began = time.perf_counter()
            await action()
            times.append(time.perf_counter() - began)

    fetch = Session(web).fetch
    start = time.perf_counter()
    async with anyio.create_task_group() as group:
        for number in range(len(asked)):
            group.start_soon(trial, number)
        group.start_soon(meanwhile, lambda: anyio.sleep(0.005), waits)
        group.start_soon(meanwhile, lambda: fetch(url=alone[0][0].url), fetches)
    whole = time.perf_counter() - start
    assert [results[number] for number in range(len(asked))] == alone
    return {STALL: max(waits) / whole, FETCH: max(fetches) / whole}


def main(folder):
    pages = articles()
    figures = []
    asked = json.dumps(list(queries(pages)))
    for times in (1, 10):
        file = folder / f"articles-{times}.zim"
        if not file.exists():
            pack(file, pages, times)
        command = [sys.executable, __file__, "--measure", str(file)]
        done = subprocess.run(command, input=asked, stdout=subprocess.PIPE, text=True, check=True)
        figures.append(json.loads(done.stdout.splitlines()[-1]))
    small, large = figures
    print(f"{'articles':40}{len(pages):10}{10 * len(pages):10}")
    for name in small:
        print(f"{name:40}{small[name]:10.3f}{large[name]:10.3f}")
    return (
        all(each["in the first five"] >= 0.95 for each in figures)
        and all(each["search, CPU ms"] <= each["fetching its hits, CPU ms"] for each in figures)
        and all(each[name] <= 0.25 for each in figures for name in (STALL, FETCH))
        and all(large[name] <= 2 * small[name] for name in ("search, CPU ms", "memory, MB"))
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(sys.argv[2], json.load(sys.stdin))))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            sys.exit(not main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
