import csv
import io
from contextlib import nullcontext
from dataclasses import replace

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspect_widesearch import InputError, model_judge
from inspect_widesearch.grading import Grade
from inspect_widesearch.scoring.errata import (
    Erratum,
    draft_text,
    grade_with_errata,
    guarded,
    read_errata,
    write_draft,
)
from inspect_widesearch.scoring.errata.entries import unguarded
from support.grading import column, problem
from support.models import call, grader, script
from support.runs import HALF, REWORDED, RIGHT, RIVERS, record_of, rivers, run, table

HEADER = "action,task,key,column,gold,value,reason\n"


def errata(folder, *lines):
    (folder / "errata.csv").write_text(HEADER + "\n".join(lines))
    return read_errata(folder / "errata.csv")


@pytest.mark.parametrize("rules", ["official", "corrected", "ko"])
@pytest.mark.parametrize(
    ("lines", "answer", "row_f1", "marks"),
    [
        (["replace,rivers,Brenn,Km,17,71,why"], HALF, 1, 1),
        (["replace,rivers,Brenn,Km,17,71,why"], RIGHT, 0.5, 1),
        ([",rivers,Brenn,Km,17,71,switched off"], HALF, 0.5, 0),
        (["Accept,rivers,brenn,km,17,71,why"], HALF, 1, 1),
        (["accept,rivers,Brenn,Km,17,71,why"], RIGHT, 1, 0),
        (["reject,rivers,Arle,Mouth,Port Verrin,Port Verrin harbour,why"], REWORDED, 0.5, 1),
        (["accept,rivers,,River,Brenn,Ouse,why"], RIGHT.replace("Brenn", "Ouse"), 1, 1),
        (
            ["accept,rivers,Ouse,Km,17,71,why", "replace,rivers,,River,Brenn,Ouse,why"],
            HALF.replace("Brenn", "Ouse"),
            1,
            2,
        ),
        (
            ["drop row,rivers,Arle,,,,why", "accept,rivers,Brenn,Km,17,71,why"],
            table("Brenn | Kelp Sound | 71"),
            1,
            1,
        ),
    ],
)
def test_an_entry_changes_its_cell_and_marks_it(tmp_path, rules, lines, answer, row_f1, marks):
    judge = None if rules == "ko" else model_judge(grader(), prompts="builtin", cache=False)
    grade = anyio.run(
        grade_with_errata, RIVERS, answer, judge, errata(tmp_path, *lines).of(RIVERS), rules, False
    )
    assert (grade.metrics["row_f1"], [mark.reason for mark in grade.marks]) == (row_f1, ["why"] * marks)
    assert any("drop the gold row 'Arle': why" in note for note in grade.notes) == ("drop" in lines[0])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fix,rivers,Arle,Km,41,14,why", "`fix` is no action"),
        ("replace,rivers,Arle,Km,41,14,", "needs a `reason`"),
        ("accept,rivers,Arle,Km,41,,why", "needs a `value`"),
        ("drop_row,rivers,,,,,why", "needs the row's `key`"),
        ("drop_task,rivers,Arle,,,,why", "drops the whole task"),
        ("drop_task,river,,,,,why", "no task `river`. Did you mean `rivers`"),
        ("drop_row,rivers,Arl,,,,why", r"key \(River\) is `Arl`. Did you mean `Arle`"),
        ("replace,rivers,Arle,Miles,41,14,why", "Choose from: River, Mouth, Km"),
        ("replace,rivers,Arle,Km,40,14,why", "does not have `40` under Km for `Arle`. It has `41`"),
        ("replace,rivers,Arle,Km,,14,why", "It has `41`"),
        ('replace,rivers,Arle,Km,41,"41,5",why', "decimal comma"),
        ("replace,rivers,Brenn,Km,17,19,why", "contradicts the entry on line 2"),
        ("reject,rivers,Brenn,Mouth,Kelp Sound,**kelp**,why", "contradicts the entry on line 3"),
        ("reject,rivers,Arle,Km,41,41,why", "is the gold itself"),
        ("drop_row,rivers,Arle,,,,why", "last row"),
    ],
)
def test_an_entry_that_does_not_fit_is_an_error_with_its_line(tmp_path, line, message):
    sound = ["replace,rivers,Brenn,Km,17,18,a", "accept,rivers,Brenn,Mouth,Kelp Sound,Kelp,b"]
    with pytest.raises(InputError, match=f"^[^\n]*errata.csv, line 6: .*{message}[^\n]*$"):
        errata(tmp_path, *sound, "drop_row,rivers,Brenn,,,,c", "", line).check({"rivers": RIVERS})


@pytest.mark.parametrize(
    ("value", "fits"), [("08/11/2018", False), ("8.11.18", False), ("43412", False), ("'2018-11-08", True)]
)
def test_a_date_that_a_spreadsheet_made_ambiguous_is_refused(tmp_path, value, fits):
    terms = problem(["Name", column("End", "date_near")], [["Arle", "2018-11-07"]])
    with nullcontext() if fits else pytest.raises(InputError, match=r"line 2: .*more than one date"):
        assert errata(tmp_path, f"replace,case,Arle,End,2018-11-07,{value},why").of(terms)


def test_a_part_of_a_dataset_passes_over_other_tasks_and_sealed_gold_is_not_quoted(tmp_path):
    assert errata(tmp_path, "drop_task,lakes,,,,,why").check({"rivers": RIVERS}, whole=False) == ["lakes"]
    with pytest.raises(InputError, match="line 2") as error:
        errata(tmp_path, "accept,rivers,Arle,Mouth,Oslo,x,why").of(replace(RIVERS, canary="c"))
    assert "Verrin" not in str(error.value)


def test_the_digest_follows_the_entries_and_not_how_they_were_saved(tmp_path):
    lines = ["replace,rivers,Arle,Km,41,14,why", "drop_row,rivers,Brenn,,,,dry"]
    digest = errata(tmp_path, *lines).digest
    saved = "\r\n".join(["My errata", HEADER.strip().title(), lines[1], ",,,,,,", f" {lines[0]} "])
    (tmp_path / "saved.csv").write_text(saved.replace(",", ";"), "utf-8-sig")
    assert read_errata(tmp_path / "saved.csv").digest == digest
    assert errata(tmp_path, lines[0].replace("14", "15"), lines[1]).digest != digest


def test_a_draft_is_off_until_edited_survives_a_spreadsheet_and_overwrites_nothing(tmp_path):
    entry = Erratum(
        action="accept", task="t", key="007", column="a,b", gold="1.50", value="=1+1", reason="@x"
    )
    write_draft(path := tmp_path / "draft.csv", [entry, entry])
    assert read_errata(path).entries == {}
    assert list(csv.reader(io.StringIO(draft_text([entry]))))[1] == [
        *("", "t", "'007", "a,b", "'1.50", "'=1+1", "'@x", "accept")
    ]
    path.write_text(path.read_text().replace("\n,", "\naccept,"))
    with pytest.raises(InputError, match="may hold your edits"):
        write_draft(path, [])
    assert read_errata(path).entries == {2: entry}


@pytest.mark.parametrize("header", [HEADER, draft_text([])])
@pytest.mark.parametrize("line", ["accept,rivers,Brenn,Km,17,71,why", "accept,rivers,Brenn,Km,17,71,why,"])
def test_a_copied_line_fits_the_manuals_header_and_a_drafts(tmp_path, header, line):
    (tmp_path / "errata.csv").write_text(header + line)
    assert [(e.value, e.reason) for e in read_errata(tmp_path / "errata.csv").of(RIVERS)] == [("71", "why")]


@given(st.text("'=-01.a"))
def test_a_guarded_cell_reads_back_exactly(text):
    assert unguarded(guarded(text)) == text


def test_a_run_is_graded_and_signed_under_its_errata(tmp_path):
    file = errata(tmp_path, "replace,rivers0,Brenn,Km,17,71,Surveyed again", "drop_task,rivers2,,,,,Unclear")
    agent = script(call("submit", answer=HALF))
    log = run(rivers(tmp_path / "data", 3), agent, options={"errata": str(file.path)})
    grades = {sample.id: Grade.from_json(record_of(sample).grade) for sample in log.samples}
    assert {task: grade.metrics["row_f1"] for task, grade in grades.items()} == {"rivers0": 1, "rivers1": 0.5}
    assert grades["rivers0"].marks == [("matched", 1, 2, "Surveyed again")]
    assert {record_of(sample).signature.errata for sample in log.samples} == {file.digest}
