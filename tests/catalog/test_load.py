import subprocess
import sys
from dataclasses import replace

import pytest

from inspect_widesearch.catalog import ko_wide_search_dataset, load_dataset, wide_search_dataset
from inspect_widesearch.catalog.datasets import to_sample, write_plain, write_sealed
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from support.own_tasks import FERRIES, LIBRARIES, MEDALS


def test_a_sample_carries_its_problem_and_only_the_labels_that_are_set():
    sample = to_sample(FERRIES, "abc", "wide_search")
    assert (sample.id, sample.input) == ("ferries", FERRIES.question)
    assert sample.target == "A table of 3 columns, keyed on Ferry"
    assert Problem.from_json(sample.metadata.pop("problem")) == FERRIES
    assert sample.metadata == {"benchmark": "wide_search", "language": "en", "dataset": "abc"}
    assert to_sample(MEDALS, "abc").metadata["sourcing"] == "cross_source"


def test_a_filter_keeps_the_fingerprint_of_the_whole_dataset(tmp_path):
    write_plain(tmp_path, [FERRIES, replace(FERRIES, id="zh_1", language="zh")])
    (sample,) = wide_search_dataset(tmp_path, language="zh")
    assert sample.id == "zh_1"
    assert sample.metadata["dataset"] == load_dataset(tmp_path).fingerprint


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({}, ["libraries", "medals"]),
        ({"tier": "hard"}, ["medals"]),
        ({"tier": ["easy", "hard"], "category": "문화"}, ["libraries"]),
    ],
)
def test_filters_take_a_value_or_a_list(tmp_path, filters, ids):
    write_sealed(tmp_path, [LIBRARIES, MEDALS])
    assert [sample.id for sample in ko_wide_search_dataset(tmp_path, **filters)] == ids


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"tier": ["easy", "hrad"]}, "tier 'hrad'. Choose from: easy, hard"),
        ({"tier": []}, "Choose from: easy, hard"),
        ({"tier": "easy", "category": "체육"}, "with tier=easy has the category '체육'. Choose from: 문화"),
    ],
)
def test_a_value_that_matches_nothing_lists_those_there_are(tmp_path, filters, message):
    write_sealed(tmp_path, [LIBRARIES, MEDALS])
    with pytest.raises(InputError, match=message):
        ko_wide_search_dataset(tmp_path, **filters)


def test_a_filter_on_a_label_that_no_task_has_says_so(tmp_path):
    write_plain(tmp_path, [FERRIES])
    with pytest.raises(InputError, match="None has a tier"):
        ko_wide_search_dataset(tmp_path, tier="easy")


@pytest.mark.program
def test_loading_problems_and_grading_them_imports_no_inspect(tmp_path):
    write_plain(tmp_path, [FERRIES])
    program = f"""
import asyncio, sys
from inspect_widesearch import grade, load_problems
[problem] = load_problems({str(tmp_path)!r}).values()
made = next(iter(load_problems("synthetic:7").values()))
grades = [asyncio.run(grade(problem, "No table.", rules="ko")), asyncio.run(grade(made, "No table."))]
print(*{{result.cause for result in grades}}, "inspect_ai" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "no_table False\n"
