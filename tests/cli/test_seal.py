import csv
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from inspect_widesearch.catalog import load_dataset, load_problems
from inspect_widesearch.catalog.datasets import write_plain, write_sealed
from inspect_widesearch.catalog.folder import read_folder
from inspect_widesearch.cli import main
from support.own_tasks import FERRIES, LIBRARIES, MEDALS, column

DETAILS = {"sources": ["https://example.org/"], "exclusions": ["분관"], "as_of": "2025-01-31"}


def run(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


def edit(name, old, new):
    path = Path("review", name)
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@pytest.fixture(autouse=True)
def unsealed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sealed("set", [LIBRARIES, MEDALS], {"libraries": DETAILS | {"provenance": {"builder": "a"}}})
    assert "do not publish" in run("unseal set --out review").output


def test_a_set_comes_back_the_same_and_says_that_it_was_opened():
    assert run("seal review --out again").stderr == ""
    assert load_dataset("again").fingerprint == load_dataset("set").fingerprint
    libraries, medals = read_folder(Path("again"))
    assert libraries.details == DETAILS | {"provenance": {"builder": "a", "resealed": True}}
    assert medals.details["provenance"] is None


def test_cells_that_a_spreadsheet_would_run_or_rewrite_stay_text():
    risky = [
        "=1+1",
        "+1",
        "-2+3",
        "@SUM(A1)",
        "\t=1",
        " =1",
        "＝1",
        "007",
        "1.50",
        "1-2",
        "Mar 3",
        "TRUE",
        "'tis",
    ]
    risky.append("1234567890123456789")
    plain = ["Tern", "12", "/", "두 줄\n로", 'a "b", c']
    problem = replace(
        LIBRARIES,
        columns=(column("n"), column("=cell", format="text")),
        key=("n",),
        gold=tuple((str(number), cell) for number, cell in enumerate(risky + plain)),
    )
    write_sealed("risky", [problem])
    run("unseal risky --out open")
    with Path("open/libraries.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[1] for row in csv.reader(file)] == [*(f"'{cell}" for cell in ["=cell", *risky]), *plain]
    run("seal open --out closed")
    assert load_problems("closed") == {"libraries": problem}


def test_edits_to_the_question_the_gold_and_the_tier_are_sealed():
    edit("medals.txt", "찾으세요.\n", "찾으세요.\r\n표로.\r\n")
    edit("medals.csv", "'10.41", "10.4")
    edit("medals.json", '"hard"', '"easy"')
    assert run("seal review --out set --overwrite").exit_code == 0
    medals = load_problems("set")["medals"]
    assert medals.question.endswith("찾으세요.\n표로.")
    assert (medals.gold[1][0], medals.labels["tier"]) == ("10.4", "easy")
    assert [path.name for path in Path("set").iterdir()] == ["easy.jsonl"]


def test_a_table_saved_again_with_semicolons_is_the_same_table():
    path = Path("review/libraries.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        path.write_text("\n".join(";".join(row) for row in list(csv.reader(file))), "utf-8")
    assert run("seal review --out again").exit_code == 0
    assert load_problems("again")["libraries"] == LIBRARIES
    edit("libraries.csv", "45000", "45,000")
    assert "row 3: `45,000` may be written for a decimal comma" in run("seal review --out third").stderr


def test_a_doubtful_edit_is_sealed_with_a_warning():
    edit("libraries.csv", "'2001-03-05", "3/5/2001")
    result = run("seal review --out again")
    assert (
        "libraries.csv: row 2 of `개관일`: `3/5/2001` could have the day or the month first" in result.stderr
    )
    assert result.exit_code == 0


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("medals.csv", "기록,", "시간,", "lacks the required column `기록`"),
        ("medals.csv", "\r\n", ",메모\r\n", "the column `메모` is not among the `columns` of medals.json"),
        ("medals.json", '"category"', '"catgory"', "medals.json: field `catgory`"),
        ("medals.json", '"hard"', '"extreme"', "medals.json: field `tier`"),
        ("medals.json", '"number_near"', '"close"', "medals.json: field `eval_pipeline.기록.metric.0`"),
        ("medals.json", '"medals",', '"medals"', "medals.json: not valid JSON"),
        ("medals.json", '"medals"', '"libraries"', "an earlier task has the id libraries"),
        ("medals.txt", MEDALS.question, "", "medals.txt is empty"),
    ],
)
def test_a_broken_edit_is_named_and_leaves_the_sealed_set_alone(name, old, new, message):
    edit(name, old, new)
    result = run("seal review --out set --overwrite")
    assert message in result.stderr
    assert load_problems("set") == {"libraries": LIBRARIES, "medals": MEDALS}


def test_a_task_is_dropped_only_when_all_its_files_are_gone():
    Path("review/medals.json").unlink()
    assert "task medals: medals.json not found" in run("seal review --out again").stderr
    Path("review/medals.csv").unlink()
    Path("review/medals.txt").unlink()
    Path("review/~$libraries.csv").touch()
    assert "Dropped from set: medals." in run("seal review --out set --overwrite").output
    assert list(load_problems("set")) == ["libraries"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("unseal set --out review", "is not empty"),
        ("unseal set --out set/open", "would be published"),
        ("unseal plain --out open", "holds no sealed set"),
        ("seal review --out set", "pass --overwrite"),
        ("seal review --out review", "would be published"),
        ("seal review --out plain", "not sealed"),
        ("seal set --out again", "holds no unsealed tasks"),
        ("seal review --out set/easy.jsonl/below", "Cannot write to"),
    ],
)
def test_nothing_is_overwritten_or_mixed_unasked(command, message):
    write_plain("plain", [FERRIES])
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    result = run(command)
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
