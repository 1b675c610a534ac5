import base64
import hashlib
import json
import re
from dataclasses import replace

import pytest

from inspect_widesearch.catalog import load_dataset, load_problems
from inspect_widesearch.catalog.datasets import write_sealed
from inspect_widesearch.errors import InputError
from support.own_tasks import LIBRARIES, MEDALS, edit_record

# A record as the dataset card describes it, sealed here without the package's help.
ANSWER = """{
    "columns": ["역", "승강장 길이", "층수"], "key_columns": ["역"],
    "column_specs": {"역": "name", "승강장 길이": "float:2"},
    "answer_set": [{"name": "비밀역", "attrs": {"승강장 길이": 120.50, "층수": 3}}],
    "evaluation": {"unique_columns": ["역"], "required": ["역", "승강장길이", "층수"], "eval_pipeline": {
        "역": {"preprocess": ["norm_str"], "metric": ["exact_match"]},
        "승강장길이": {"preprocess": ["extract_number"], "metric": ["number_near"], "criterion": 0.1},
        "층수": {"preprocess": ["extract_number"], "metric": ["number_near"]}}},
    "exclusions": [], "sources": [], "n_rows": 1, "as_of": null, "hardness_tier": "cross_source"
}"""
SPECS = '{"역": "name", "승강장 길이": "float:2"}'


def publish(folder, answer=ANSWER, **fields):
    key = hashlib.sha256(b"bird").digest()

    def seal(text):
        return base64.b64encode(bytes(b ^ key[i % 32] for i, b in enumerate(text.encode()))).decode()

    record = {"id": "k1", "difficulty_tier": "easy", "category": "교통", "n_cols": 3, "canary": "bird"}
    record |= {"question": seal("모든 역은?"), "answer": seal(answer), **fields}
    (folder / "easy.jsonl").write_text(json.dumps(record) + "\n")


def test_a_record_in_the_authors_form_loads_as_korean_with_its_numbers_as_written(tmp_path):
    publish(tmp_path)
    problem = load_problems(tmp_path)["k1"]
    assert (problem.question, problem.language, problem.canary) == ("모든 역은?", "ko", "bird")
    assert problem.labels == {
        "language": "ko",
        "tier": "easy",
        "category": "교통",
        "sourcing": "cross_source",
    }
    assert problem.gold == (("비밀역", "120.50", "3"),)
    assert [(c.label, c.format, c.criterion) for c in problem.columns] == [
        ("역", "name", None),
        ("승강장 길이", "float:2", 0.1),
        ("층수", None, None),
    ]


def load(folder, **changes):
    publish(folder, json.dumps(json.loads(ANSWER) | changes))
    return load_problems(folder)["k1"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (None, "/"),
        (True, "true"),
        (False, "false"),
        (["가", 2, None], "가, 2"),
        ([], "/"),
    ],
)
def test_a_cell_that_is_not_text_is_read_by_its_plain_meaning(tmp_path, cell, text):
    row = {"name": "역1", "attrs": {"승강장 길이": 1, "층수": cell}}
    assert load(tmp_path, answer_set=[row]).gold == (("역1", "1", text),)


def test_a_row_may_leave_an_attribute_out_but_not_its_second_key(tmp_path):
    rows = [{"name": "역1", "attrs": {"승강장 길이": 9}}]
    assert load(tmp_path, answer_set=rows).gold == (("역1", "9", "/"),)
    with pytest.raises(InputError, match="lacks a key column"):
        load(tmp_path, key_columns=["역", "층수"], evaluation=None, answer_set=rows)


def test_without_an_evaluation_a_column_goes_by_its_format(tmp_path):
    columns = load(tmp_path, evaluation=None).columns
    assert [column.metric for column in columns] == ["llm_judge", "number_near", "llm_judge"]


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ('"층수": 3', '"층수": {"값": "비밀값"}', "answer_set.0.attrs.층수"),
        ('"층수": 3', '"층수": 1e999999999', "answer_set.0.attrs.층수"),
        ('"층수": 3', '"비밀층": 3', "answer_set.0.attrs"),
        ('"metric": ["number_near"]}', '"metric": ["alike"]}', "evaluation.eval_pipeline.층수.metric.0"),
        (SPECS, '["name"]', "column_specs"),
        ('"층수": 3', '"층수": 3, "역": "비밀값"', "answer_set.0"),
        ('"name": "비밀역"', '"title": "비밀역"', "answer_set.0.name"),
        ('"name": "비밀역"', '"name": null', "answer_set.0.name"),
        ('"attrs": {"승강장 길이": 120.50, "층수": 3}', '"층수": 3', "answer_set.0.attrs"),
        ('"n_rows": 1', '"n_rows": 2', "n_rows"),
        ('"key_columns": ["역"]', '"key_columns": ["층수"]', "key_columns"),
        ('"승강장 길이", "층수"]', '"층수"]', "columns"),
        ('"columns": ["역", ', '"columns": [', "columns"),
        ('"float:2"', '{"type": "float"}', "column_specs.승강장 길이"),
        ('"float:2"', "2", "column_specs.승강장 길이"),
    ],
)
def test_a_record_that_does_not_fit_is_refused_by_id_and_field_without_its_gold(tmp_path, old, new, field):
    publish(tmp_path, ANSWER.replace(old, new))
    with pytest.raises(InputError, match=rf"easy\.jsonl, line 1, task k1: .*`{re.escape(field)}`") as error:
        load_problems(tmp_path)
    assert "비밀" not in str(error.value)


@pytest.mark.parametrize("fields", [{"canary": "fish"}, {"question": "not base64!"}])
def test_text_that_does_not_decrypt_is_refused(tmp_path, fields):
    publish(tmp_path, **fields)
    with pytest.raises(InputError, match="task k1: field `question` does not decrypt"):
        load_problems(tmp_path)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write_sealed(tmp_path, [LIBRARIES])
    edit_record(tmp_path / "easy.jsonl", lambda r: r.update(format_version=r["format_version"] + 1))
    with pytest.raises(InputError, match="upgrade inspect-widesearch"):
        load_problems(tmp_path)


def test_sealed_problems_come_back_the_same_and_cannot_be_read_on_disk(tmp_path):
    problems = {"libraries": replace(LIBRARIES, language="en"), "medals": MEDALS}
    write_sealed(tmp_path, problems.values())
    dataset = load_dataset(tmp_path)
    assert dataset.sealed
    assert dataset.problems == problems
    assert not re.search("솔빛|가람시|달리기", "".join(p.read_text("utf-8") for p in tmp_path.iterdir()))


def test_problems_without_a_canary_share_a_fresh_one(tmp_path):
    def canaries():
        write_sealed(tmp_path, [replace(problem, canary=None) for problem in (LIBRARIES, MEDALS)])
        return {problem.canary for problem in load_problems(tmp_path).values()}

    first, second = canaries(), canaries()
    assert len(first) == 1
    assert first != second


def test_an_id_in_two_tiers_is_refused(tmp_path):
    write_sealed(tmp_path, [LIBRARIES, replace(MEDALS, id="libraries")])
    with pytest.raises(InputError, match=r"hard\.jsonl, task libraries: an earlier task"):
        load_problems(tmp_path)
