"""Search in an archive of the 150 real articles, and in one ten times as large: recall, CPU, memory, sharing.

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

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from inspect_widesearch.web import Session
from inspect_widesearch.web.archive import open_archives
from support.archives import articles, write_zim

TRIALS = 64
STALL, FETCH = (f"longest {what} ÷ {TRIALS} searches at once" for what in ("stall", "fetch"))


def path_of(title):
    return title.replace(" ", "_")


def pack(file, pages, times):
    """Each made-up article has the markup and half the words of one real article, and half of another's."""
    chance, stored = random.Random(0), {path_of(page["title"]): page["html"] for page in pages}
    titles = [word for page in pages for word in page["title"].split()]
    while len(stored) < times * len(pages):
        frame, donor = chance.sample(pages, 2)
        words = re.findall(r"\w+", re.sub("<[^>]*>", " ", donor["html"]))
        stored["_".join(chance.sample(titles, 5))] = re.sub(
            r"(?<=>)[^<]+",
            lambda text, words=words: (
                text[0] if chance.random() < 0.5 else " ".join(chance.choices(words, k=len(text[0].split())))
            ),
            frame["html"],
        )
    write_zim(file, stored)


def queries(pages):
    """(title, query): the title, two words of its table, and a word that the article lacks."""
    chance = random.Random(1)
    tables = [re.findall(r"\w\w+", " ".join(cell for row in page["rows"] for cell in row)) for page in pages]
    for page, table in zip(pages, tables, strict=True):
        text = f"{page['title']} {page['html']}".lower()
        others = (chance.choice(chance.choice(tables)) for _ in range(10_000))
        words = [*chance.sample(table, 2), next(word for word in others if word.lower() not in text)]
        chance.shuffle(words)
        yield page["title"], " ".join([page["title"], *words])


def resident():
    """Megabytes, on Linux."""
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(file, asked):
    """Runs in a process of its own, so that the memory is this archive's alone."""
    before = resident()
    web, start = open_archives(file), time.process_time()
    hits = [web.hits(query, 10, 1) for _, query in asked]
    searching, memory, start = time.process_time() - start, resident() - before, time.process_time()
    for _, address, *_ in (hit for found in hits[::3] for hit in found):
        web.load(address).text(False, "")
    fetching = time.process_time() - start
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
    """All at once. Meanwhile another trial fetches, and the event loop notes its waits."""
    search, results, waits, fetches = web.search, {}, [], []

    async def trial(number):
        results[number] = await search(asked[number], 10, 1)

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
        group.start_soon(meanwhile, lambda: fetch(url=alone[0][0][1]), fetches)
    whole = time.perf_counter() - start
    assert [results[number] for number in range(len(asked))] == alone
    return {STALL: max(waits) / whole, FETCH: max(fetches) / whole}


def main(folder):
    pages, figures = articles(), []
    asked = json.dumps(list(queries(pages)))
    for times in (1, 10):
        if not (file := folder / f"articles-{times}.zim").exists():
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
