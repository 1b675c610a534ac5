import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from inspect_widesearch.catalog import load_problems
from inspect_widesearch.catalog.datasets import write_plain, write_sealed
from inspect_widesearch.cli import main
from support.own_tasks import FERRIES, LIBRARIES, MEDALS, column, edit_record, write_deep
from support.shared import DATASET, needs_shared


def check(folder, *options):
    return CliRunner().invoke(main, ["check", str(folder), *options], catch_exceptions=False)


def test_sound_sets_pass_in_both_layouts(tmp_path):
    write_plain(tmp_path / "plain", [FERRIES])
    write_sealed(tmp_path / "sealed", [LIBRARIES, MEDALS])
    assert check(tmp_path / "plain").output == "Tasks read: 1. With warnings under the official rules: 0.\n"
    assert check(tmp_path / "sealed").output == "Tasks read: 2. With warnings under the ko rules: 0.\n"
    assert check(tmp_path / "plain").exit_code == 0


@pytest.mark.parametrize(
    ("row", "finding"),
    [
        ("PETREL ,12,2001-01-01", "rows 3, 5 repeat the key `Petrel`"),
        (",12,2001-01-01", "row 5 has no `Ferry`"),
        ("Total,41,", "row 5 looks like a total"),
        ("Tern,12,35887", "row 5 of `Launched`: `35887` is not a date"),
        ("Tern,long,2001-01-01", "row 5 of `Length m`: `long` is not one number"),
        ('Tern,"12,5",2001-01-01', "row 5 of `Length m`: `12,5` seems to have a decimal comma"),
        ("Tern,1.2E+11,2001-01-01", "row 5 of `Length m`: `1.2E+11` looks like a spreadsheet's doing"),
        ("Tern,12,soon", "row 5 of `Launched`: `soon` is not a date"),
        ("Tern,12,03/04/2001", "row 5 of `Launched`: `03/04/2001` could have the day or the month first"),
        ('"""Tern"" II",12,2001-01-01', "the gold, given as the answer, has a row F1 of 0.500"),
    ],
)
def test_a_fault_is_named_with_the_row_that_a_spreadsheet_shows(tmp_path, row, finding):
    write_plain(tmp_path, [FERRIES])
    gold = tmp_path / "widesearch_gold/ferries.csv"
    gold.write_text(f"A title\nFerry,Length m,Launched\nPetrel,41,04/04/1998\n\n{row}\n")
    result = check(tmp_path)
    assert f"warning: {gold}: {finding}" in result.output
    assert "04/04/1998" not in result.output
    assert result.exit_code == 1


def test_every_task_is_checked_though_others_do_not_load(tmp_path):
    unguided = replace(FERRIES, id="unguided", columns=(column("Ferry", "llm_judge"), *FERRIES.columns[1:]))
    write_plain(tmp_path, [replace(FERRIES, id="odd"), FERRIES, unguided])
    edit_record(
        tmp_path / "widesearch.jsonl",
        lambda r: r.update(evaluation=r["evaluation"].replace("norm_str", "tidy")),
    )
    (tmp_path / "widesearch_gold/ferries.csv").write_text("Ferry,Launched\nPetrel,1998\n")
    output = check(tmp_path).output
    assert re.search("error: .*line 1, task odd: .*preprocess.*'norm_str'", output)
    assert re.search("error: .*ferries.csv: the header lacks the required column `lengthm`", output)
    assert re.search("warning: .*unguided.csv: the column `Ferry` has no criterion", output)


def test_a_sealed_task_is_named_by_its_file_id_and_row(tmp_path):
    write_sealed(tmp_path, [replace(MEDALS, gold=(*MEDALS.gold, ("9.9", "2021", "달리기 ")))])
    assert "hard.jsonl, task medals: rows 2, 4 repeat the key" in check(tmp_path).output


def test_the_gold_is_scored_by_the_rules_that_are_asked_for(tmp_path):
    write_plain(tmp_path, [replace(FERRIES, gold=(("A | B", "1", "2001-01-01"),))])
    assert check(tmp_path).exit_code == 1
    assert check(tmp_path, "--rules", "corrected").exit_code == 0


def test_escape_codes_in_an_id_or_a_cell_do_not_reach_the_terminal(tmp_path):
    odd = replace(FERRIES, id="odd\x9b2J\u202e", gold=(("Tern", "\x1b]0;x\x07" * 2, "\x1b[Jsoon"),))
    write_plain(tmp_path, [replace(FERRIES, id="first"), odd])
    edit_record(tmp_path / "widesearch.jsonl", lambda r: r.update(instance_id="\x1b[2J\nTasks read: 9."))
    lines = CliRunner().invoke(main, ["check", str(tmp_path)], color=True).output.split("\n")
    assert r"task \x1b[2J\nTasks read: 9." in lines[0]
    assert r"odd\x9b2J\u202e.csv" in lines[1]
    assert all(map(str.isprintable, lines))


def test_deepwidesearchs_layout_is_checked_under_the_deep_rules(tmp_path):
    assert check(write_deep(tmp_path)).output == "Tasks read: 2. With warnings under the deep rules: 0.\n"


@needs_shared
def test_the_real_datasets_repeated_keys_are_all_found(tmp_path):
    problems = load_problems(DATASET)
    identical = {
        p.id
        for p in problems.values()
        if len({tuple(row[k] for k in p.key_indexes) for row in p.gold}) < len(p.gold)
    }
    chosen = {*identical, "ws_en_067", "ws_zh_068", *list(problems)[::20]}
    write_plain(tmp_path, [problems[name] for name in chosen])
    output = check(tmp_path).output
    assert len(identical) == 16
    # One more task repeats keys that differ only in how they are typed.
    assert set(re.findall(r"(ws_\w+)\.csv: rows [\d, ]+ repeat", output)) == identical | {"ws_en_067"}
    assert "ws_zh_068.csv: the gold, given as the answer" in output
    assert "error:" not in output
