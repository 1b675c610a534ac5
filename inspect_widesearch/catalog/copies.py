"""Finds the copies of a benchmark against which a log's gold can be checked.

A log is anyone's file, so it never chooses a path or a host. The only sources are a synthetic seed, the
benchmark's own hubs, and what was downloaded from them earlier.
"""

import re
from contextlib import suppress
from functools import lru_cache

from inspect_widesearch.catalog.benchmark import Benchmark
from inspect_widesearch.catalog.datasets.fingerprint import UNVERIFIED, is_known_task, unverified
from inspect_widesearch.catalog.datasets.hubs import download_folder
from inspect_widesearch.catalog.load import load_dataset
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem

TESTED = {"wide_search": "385f6ffca653", "deep_wide_search": "8d76e04a12d3"}
"""By benchmark, the fingerprint of the copy that this package is tested with."""


def seed_named(text: str | None) -> str | None:
    """Return the world, such as `synthetic:7:hard`, that a dataset's location or a web's identity names."""
    named = re.fullmatch(r"(synthetic:[0-9]{1,18}(?::[\w,=.-]{1,500})?)( v[0-9]+)?", text or "")
    return named[1] if named else None


def hub_named(location: str | None, benchmark: Benchmark) -> str | None:
    """Return the hub that a location such as `huggingface:AIDC-AI/DeepWideSearch` names, or None."""
    hub = (location or "").partition(":")[0]
    return hub if hub in benchmark.hubs else None


def downloaded_hubs(benchmark: Benchmark) -> list[str]:
    """Return the hubs from which the benchmark has been downloaded, so that loading it sends no request."""
    return [hub for hub in benchmark.hubs if download_folder(hub, benchmark.id).is_dir()]


def verified_fingerprint(problem: Problem, claimed: str, benchmark: Benchmark, web: str | None) -> str:
    """Return the fingerprint for one logged sample, which is `claimed` only if the task is in that dataset.

    This serves `inspect score`, which shows the scorer one sample at a time. It downloads nothing.
    """
    if claimed.startswith(UNVERIFIED) or is_known_task(problem, claimed):
        return claimed
    seed = seed_named(web) or seed_named(benchmark.default_data)
    for source in [seed] if seed else downloaded_hubs(benchmark):
        _compute_fingerprint(source, benchmark.id)
    return claimed if is_known_task(problem, claimed) else unverified(claimed)


@lru_cache(maxsize=16)
def _compute_fingerprint(source: str, benchmark: str) -> None:
    """Load a dataset once, after which `is_known_task` knows its tasks."""
    with suppress(InputError):
        load_dataset(source, benchmark)
