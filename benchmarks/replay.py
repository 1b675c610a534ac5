"""What the benchmarks of whole runs share: the tests' loopback model server, and the answers to replay."""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import model_server, models, runs, shared

__all__ = ["answers_by_task", "model_server", "models", "runs", "shared"]


def answers_by_task() -> dict[str, list[str]]:
    """Real answers for the English tasks, and generated ones for the Chinese, which have no real ones."""
    found = defaultdict(list)
    for name in ("real", "damaged"):
        with gzip.open(shared.SHARED / f"data/parity/{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            for answer in map(json.loads, lines):
                found[answer["instance_id"]].append(answer["response"])
    return found
