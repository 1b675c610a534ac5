from collections import Counter

import pytest

from inspect_widesearch.catalog import deep_wide_search_dataset, load_dataset, load_problems
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from support.hubs import unpack_deep
from support.own_tasks import HIDDEN, edit_record, write_deep
from support.shared import needs_shared


def test_a_task_keeps_its_entity_as_written_and_a_number_without_a_criterion_gets_no_tolerance(tmp_path):
    problems = load_problems(write_deep(tmp_path))
    assert {name: problem.hidden["entity"] for name, problem in problems.items()} == HIDDEN
    problem = problems["wide2deep_ws_en_901"]
    assert [column.criterion for column in problem.columns] == [None, 0.05, 0]
    assert problem.labels == {"language": "en", "kind": "wide2deep", "topic": "Travel"}
    assert {Problem.from_json(problem.to_json())} == {problem}


def test_tasks_are_filtered_by_kind(tmp_path):
    (sample,) = deep_wide_search_dataset(write_deep(tmp_path), kind="deep2wide")
    assert (sample.metadata["benchmark"], sample.metadata["language"]) == ("deep_wide_search", "zh")


def test_a_task_without_an_entity_is_refused(tmp_path):
    edit_record(write_deep(tmp_path) / "data/overall_20250916.jsonl", lambda record: record.pop("entity"))
    with pytest.raises(InputError, match=r"line 1, task deep2wide_result_7.*field `entity`"):
        load_problems(tmp_path)


def test_the_data_folder_itself_points_to_its_parent(tmp_path):
    with pytest.raises(InputError, match=f"Give the folder above it, {tmp_path}"):
        load_problems(write_deep(tmp_path) / "data")


@needs_shared
def test_the_real_dataset_loads_whole(tmp_path):
    dataset = load_dataset(unpack_deep(tmp_path))
    assert (dataset.benchmark.id, dataset.fingerprint) == ("deep_wide_search", "8d76e04a12d3")
    assert Counter(p.labels["kind"] for p in dataset.problems.values()) == {"deep2wide": 85, "wide2deep": 135}
