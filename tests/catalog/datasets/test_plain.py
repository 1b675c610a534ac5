import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from inspect_widesearch.catalog import load_dataset, load_problems
from inspect_widesearch.catalog.datasets import write_plain, write_sealed
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import column_name
from support.own_tasks import FERRIES, LIBRARIES, edit_record
from support.shared import DATASET, needs_shared

HEADER = "Ferry,Length m,Launched\n"
ROWS = 'Petrel,41.5,1998-04-02\nÎle Verte,"1,204",2003-11-20\n"Skua, ""the Old""",38,NA\n'


@pytest.fixture
def folder(tmp_path):
    write_plain(tmp_path, [FERRIES])
    return tmp_path


def save_gold(folder, text, encoding="utf-8"):
    (folder / "widesearch_gold/ferries.csv").write_bytes(text.encode(encoding))


@needs_shared
def test_every_real_gold_table_holds_the_text_that_pandas_reads():
    problems = load_problems(DATASET)
    assert len(problems) == 200
    for problem in problems.values():
        frame = pd.read_csv(DATASET / f"widesearch_gold/{problem.id}.csv", dtype=str, keep_default_na=False)
        frame = frame.rename(columns=column_name)[[column.name for column in problem.columns]]
        assert problem.gold == tuple(frame.itertuples(index=False, name=None)), problem.id


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(HEADER + ROWS, id="clean"),
        pytest.param("\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"), id="windows"),
        pytest.param((HEADER + ROWS).replace("\n", "\r"), id="old mac"),
        pytest.param("Ferries of Ardmuir,,\n,,\n" + HEADER + ROWS, id="title"),
        pytest.param(HEADER + "\n,,\n" + ROWS + " , ,\n\n", id="empty rows"),
        pytest.param(HEADER + ROWS + HEADER, id="repeated header"),
        pytest.param((HEADER + ROWS).replace("\n", ",,\n"), id="empty columns"),
        pytest.param(
            "Ferry\tLength m\tLaunched\nPetrel\t41.5\t1998-04-02\nÎle Verte\t1,204\t2003-11-20\n"
            '"Skua, ""the Old"""\t38\tNA',
            id="tabs",
        ),
        pytest.param(
            "sep=;\nNote;Launched;Ferry;Length m\nx;1998-04-02;Petrel;41.5\n;2003-11-20;Île Verte;1,204\n"
            ';NA;"Skua, ""the Old""";38\n',
            id="semicolons, another order and a column too many",
        ),
    ],
)
def test_gold_saved_by_a_spreadsheet_loads_as_the_clean_file_does(folder, text):
    clean = load_dataset(folder)
    save_gold(folder, text)
    assert load_dataset(folder) == clean
    assert clean.problems == {"ferries": FERRIES}


def test_cells_keep_their_spaces_and_zeros(folder):
    save_gold(folder, HEADER + " 007 ,1.50,\n")
    assert load_problems(folder)["ferries"].gold == ((" 007 ", "1.50", ""),)


def test_the_fingerprint_follows_the_content_and_not_the_order_of_tasks(tmp_path):
    def fingerprint(*problems):
        write_plain(tmp_path, problems)
        return load_dataset(tmp_path).fingerprint

    other = replace(FERRIES, id="other")
    assert fingerprint(FERRIES, other) == fingerprint(other, FERRIES)
    assert fingerprint(FERRIES) != fingerprint(replace(FERRIES, gold=FERRIES.gold[:2]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ferry,Launched\nPetrel,1998\n", "lacks the required column `lengthm`."),
        ("", "lacks the required column"),
        (HEADER, "no rows"),
        ("Ferry,Length m,Launched,ferry\na,1,2,b\n", "two columns are named `ferry`"),
        (HEADER + "Petrel,1,204,1998\n", "row 2: 4 cells under a header of 3"),
        (HEADER + ROWS + "Source: the harbour office\n", "row 5: 1 cells"),
        (HEADER + '"Petrel,41,1998\nSkua,38,2001\n', "row 2: unexpected end of data"),
        ("Ferry;Length m;Launched\nPetrel;41,5;1998\n", "row 2: `41,5` may be written for a decimal comma"),
        ("Ferry;Length m;Launched\nPetrel;41;1998\nSkua;1.204;1998\n", "row 3: `1.204` may be written"),
    ],
)
def test_broken_gold_is_refused_with_its_file_task_and_cause(folder, text, message):
    save_gold(folder, text)
    with pytest.raises(InputError, match=rf"task ferries: .*ferries\.csv.*{re.escape(message)}"):
        load_problems(folder)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_and_not_guessed(folder, encoding):
    save_gold(folder, HEADER + ROWS, encoding)
    with pytest.raises(InputError, match="not UTF-8"):
        load_problems(folder)


def test_every_task_without_gold_is_named(tmp_path):
    write_plain(tmp_path, [replace(FERRIES, id=name) for name in "abc"])
    for name in "ac":
        (tmp_path / f"widesearch_gold/{name}.csv").unlink()
    with pytest.raises(InputError, match=r"task a: .*a\.csv is missing.*\n.*task c: "):
        load_problems(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"date_near"', '"date_close"', "evaluation.eval_pipeline.launched.metric.0"),
        ('"norm_date"', '"tidy"', "evaluation.eval_pipeline.launched.preprocess.0"),
        (', "criterion": 0.05', "", "`lengthm` has no criterion"),
        ("0.05", '"5%"', "must be a number"),
        ('"unique_columns": ["ferry"]', '"unique_columns": ["ship"]', "add the key column `ship`"),
        ('"launched": {', '"started": {', "give the required column `launched` an entry"),
        ("}}}", "}}", "not valid JSON"),
    ],
)
def test_a_faulty_evaluation_is_refused_with_its_field(folder, old, new, message):
    edit_record(folder / "widesearch.jsonl", lambda r: r.update(evaluation=r["evaluation"].replace(old, new)))
    with pytest.raises(InputError, match=rf"line 1, task ferries: .*{re.escape(message)}"):
        load_problems(folder)


def test_evaluation_may_be_an_object(folder):
    edit_record(folder / "widesearch.jsonl", lambda r: r.update(evaluation=json.loads(r["evaluation"])))
    assert load_problems(folder) == {"ferries": FERRIES}


def test_a_line_separator_inside_a_question_does_not_end_the_record(tmp_path):
    problem = replace(FERRIES, question="One\u2028two")
    write_plain(tmp_path, [problem])
    assert load_problems(tmp_path) == {"ferries": problem}


@pytest.mark.parametrize("task_id", ["../ferries", "a/b", ".hidden", ""])
def test_an_id_that_cannot_name_a_file_is_refused(folder, task_id):
    edit_record(folder / "widesearch.jsonl", lambda record: record.update(instance_id=task_id))
    with pytest.raises(InputError, match="field `instance_id`"):
        load_problems(folder)


def test_a_repeated_id_is_refused(tmp_path):
    write_plain(tmp_path, [FERRIES, replace(FERRIES, id="Ferries")])
    with pytest.raises(InputError, match="an earlier task has the id ferries"):
        load_problems(tmp_path)


def test_a_task_file_cut_short_is_refused(folder):
    path = folder / "widesearch.jsonl"
    path.write_bytes(path.read_bytes() + path.read_bytes()[:50])
    with pytest.raises(InputError, match="line 2: not valid JSON"):
        load_problems(folder)


def test_a_folder_must_hold_exactly_one_layout(folder):
    with pytest.raises(InputError, match="is not a folder"):
        load_problems(folder / "nowhere")
    with pytest.raises(InputError, match="holds no tasks"):
        load_problems(folder / "widesearch_gold")
    write_sealed(folder, [LIBRARIES])
    with pytest.raises(InputError, match="more than one layout"):
        load_problems(folder)
