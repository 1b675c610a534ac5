"""The real dataset, real answers and their expected scores, which live beside the checkout."""

import gzip
import importlib.util
import json
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
DATASET = SHARED / "data/widesearch"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the real dataset and answers are not in ../shared"
)


@cache
def real_answers():
    with gzip.open(SHARED / "data/parity/real.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@cache
def scripted_judge():
    """The module with the deterministic judge behind the expected scores."""
    spec = importlib.util.spec_from_file_location("scripted_judge", SHARED / "tools/scripted_judge.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
