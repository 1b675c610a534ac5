from dataclasses import dataclass, replace

import pytest
from inspect_ai.log import EvalConfig, EvalDataset, EvalSpec

from inspect_widesearch.catalog import BENCHMARKS, benchmark_of
from inspect_widesearch.catalog.datasets.fingerprint import fingerprint
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES
from inspect_widesearch.grading.problem import Problem
from support.own_tasks import LIBRARIES

KOREAN = {"language": "ko", "tier": "easy"}


def run(dataset, model="openai/x"):
    return EvalSpec(
        created="2025-01-01", task="any", dataset=EvalDataset(name=dataset), model=model, config=EvalConfig()
    )


@pytest.mark.parametrize("benchmark", BENCHMARKS.values(), ids=BENCHMARKS)
def test_a_benchmarks_rules_give_every_figure_that_it_shows(benchmark):
    quoted = {name.partition("/")[0] for row in benchmark.published for name in row.figures}
    assert {benchmark.headline, *quoted} <= set(benchmark.metrics) <= set(RULES[benchmark.rules].metrics)
    assert all(benchmark.headline_under(name) in rules.metrics for name, rules in RULES.items())


@pytest.mark.parametrize(
    ("metadata", "spec", "expected"),
    [
        ({"benchmark": "deep_wide_search", **KOREAN}, run("wide_search"), "deep_wide_search"),
        ({"language": "en"}, run("ko_wide_search"), "ko_wide_search"),
        (KOREAN, run("wide_search"), "wide_search"),
        (KOREAN, run("wide_search", "imported/answers"), "ko_wide_search"),
        (KOREAN, run("someone_elses"), "ko_wide_search"),
        ({"language": "zh"}, None, "wide_search"),
    ],
)
def test_a_samples_benchmark_is_inferred_only_where_it_is_not_recorded(metadata, spec, expected):
    assert benchmark_of(metadata, spec).id == expected


def test_a_later_releases_benchmark_asks_for_an_upgrade():
    with pytest.raises(InputError, match="upgrade inspect-widesearch"):
        benchmark_of({"benchmark": "wider_search"})


@pytest.mark.parametrize(
    ("benchmark", "task", "labels"),
    [
        ("deep_wide_search", {"language": "en", "kind": "wide2deep"}, ["kind", "language"]),
        ("wide_search", KOREAN, ["language", "tier"]),
        ("deep_wide_search", {"kind": "wide2deep", **KOREAN}, ["kind", "language", "tier"]),
        ("ko_wide_search", KOREAN, ["tier"]),
        ("ko_wide_search", {"language": "en"}, ["language"]),
    ],
)
def test_a_run_is_broken_down_by_labels_that_its_tasks_have(benchmark, task, labels):
    assert list(BENCHMARKS[benchmark].scopes_of([task])) == labels


@pytest.mark.parametrize(
    ("address", "blocked_for"),
    [
        ("https://huggingface.co/datasets/AIDC-AI/DeepWideSearch/tree/main", list(BENCHMARKS)),
        ("https://hf-mirror.com/datasets/someone/deep-wide-search", list(BENCHMARKS)),
        ("https://github.com/AIDC-AI/Marco-Search-Agent/tree/main/data", list(BENCHMARKS)),
        ("https://huggingface.co/datasets/PALIN2018/BrowseComp-ZH", ["deep_wide_search"]),
        ("https://example.blob.core.windows.net/simple-evals/browse_comp_test_set.csv", ["deep_wide_search"]),
        ("https://github.com/someone/browse-companies", []),
        ("https://en.wikipedia.org/wiki/WorldWideScience", []),
    ],
)
def test_known_copies_are_told_by_their_address(address, blocked_for):
    assert [name for name, b in BENCHMARKS.items() if b.known_copies.search(address)] == blocked_for


def test_a_new_field_or_label_changes_no_fingerprint_but_an_entity_does():
    @dataclass(frozen=True)
    class Later(Problem):
        weight: int = 1

    before = fingerprint([LIBRARIES])
    assert (
        fingerprint([Later(**vars(LIBRARIES) | {"labels": {**LIBRARIES.labels, "topic": "Art"}})]) == before
    )
    assert fingerprint([replace(LIBRARIES, hidden={"entity": "가람시"})]) != before
