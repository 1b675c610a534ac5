import csv
import gzip
import io
import json

import pytest

from inspect_widesearch.errors import InputError
from inspect_widesearch.regrade.imported import find_files, read_answers

REPLY = '| 塔 | "Height" |\n|---|---|\n| Aske, old | 31\u2028|'
RECORDS = [
    {"instance_id": "towers", "response": REPLY, "trial_idx": 0},
    {"instance_id": "towers", "response": "", "trial_idx": 1},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def as_csv(header=("instance_id", "response", "trial_idx"), rows=None, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(
        [header, *(rows or [r.values() for r in RECORDS])]
    )
    return text.getvalue()


def read(folder, files, *, whole=False, name=None):
    for file, content in files.items():
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    found = find_files([folder] if whole else [folder / file for file in files]).answers
    runs = read_answers(found, ["towers", "masts"], name)
    return {run: [(a.task, a.trial, a.response) for a in answers] for run, answers in runs.items()}


def line(**fields):
    return json.dumps({"instance_id": "towers", "response": "x"} | fields) + "\n"


def indented(*records):
    return "\n".join(json.dumps(record, indent=4) for record in records)


FORMS = {
    "lines": ("a.jsonl", LINES),
    "windows": ("a.JSONL", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
    "gzip": ("a.jsonl.gz", gzip.compress(LINES.encode())),
    "list": ("a.json", json.dumps(RECORDS, indent=2)),
    "list on one line": ("a.json", json.dumps(RECORDS)),
    "indented after settings": ("a.jsonl", indented({"model": "m", "response_root": "out"}, *RECORDS)),
    "settings that name a task": ("a.jsonl", indented({"instance_id": "towers"}, *RECORDS)),
    "half an emoji in an ignored field": ("a.jsonl", LINES.replace("{", '{"note": "\\ud83d", ')),
    "NaN from pandas in an ignored field": ("a.jsonl", LINES.replace("{", '{"cost": NaN, ')),
    "indented from windows": ("a.jsonl", "\ufeff" + indented(*RECORDS).replace("\n", "\r\n")),
    "a list in gzip": ("a.json.gz", gzip.compress(json.dumps(RECORDS).encode())),
    "lines as .json": ("a.json", LINES),
    "keys in capitals": (
        "a.jsonl",
        LINES.replace("instance_id", "Instance_ID").replace("trial_idx", "TRIAL_IDX"),
    ),
    "null for empty": ("a.jsonl", LINES.replace('""', "null")),
    "csv": ("a.csv", as_csv()),
    "csv from windows": ("a.csv", "\ufeff" + as_csv().replace("\n", "\r\n") + ",,\r\n"),
    "csv with semicolons": ("a.csv", as_csv(delimiter=";")),
    "csv with a title": ("a.csv", "Answers\n\n" + as_csv((" INSTANCE_ID", "Response", "Trial idx"))),
    "csv from pandas": ("a.csv", as_csv().replace(",1\n", ",1.0\n")),
    "tsv in gzip": ("a.tsv.gz", gzip.compress(as_csv(delimiter="\t").encode())),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_answers(form, tmp_path):
    assert read(tmp_path, dict([FORMS[form]])) == {"a": [("towers", 0, REPLY), ("towers", 1, "")]}


def test_a_csv_cell_may_be_as_long_as_an_answer(tmp_path):
    long = "x" * 300_000
    assert read(tmp_path, {"a.csv": as_csv(rows=[("masts", long, "")])}) == {"a": [("masts", 0, long)]}


def test_the_reference_harnesss_folder_gives_a_run_for_each_model(tmp_path):
    files = {
        "my_model_towers_0_response.jsonl": line(trial_idx=0, messages=[]),
        "my_model_towers_1_response.jsonl": line(),
        "other_towers_0_response.jsonl": line(trial_idx=0),
        "other_towers_0_multi_agent_response.jsonl": line(trial_idx=0),
        "third_masts_0_multi_agent_response.jsonl": line(instance_id="masts"),
        "my_model_towers_0_eval_result.json": '{"score": 0}',
    }
    assert read(tmp_path, files, whole=True) == {
        "my_model": [("towers", 0, "x"), ("towers", 1, "x")],
        "other": [("towers", 0, "x")],
        "other_multi_agent": [("towers", 0, "x")],
        "third_multi_agent": [("masts", 0, "x")],
    }


@pytest.mark.parametrize("escaped", [True, False])
def test_half_an_emoji_costs_only_itself(tmp_path, escaped):
    record = {"instance_id": "towers", "response": "😀 \ud83d |", "run": "mine\udc00"}
    content = json.dumps(record, ensure_ascii=escaped).encode(errors="surrogatepass")
    assert read(tmp_path, {"a.jsonl": content}) == {"mine": [("towers", 0, "😀  |")]}


@pytest.mark.parametrize("wanted", ["a.eval", "a.jsonl"])
def test_a_report_hides_neither_the_logs_nor_the_answers_beside_it(tmp_path, wanted):
    for name, content in {wanted: line(), "report.json": '{"format": 1}', "report.csv": "run,value"}.items():
        (tmp_path / name).write_text(content)
    found = find_files([tmp_path, tmp_path / wanted])
    assert [*found.answers, *found.logs] == [tmp_path / wanted]
    assert [path.name for path in found.passed_over] == ["report.csv", "report.json"]


def test_a_run_field_divides_a_file(tmp_path):
    assert list(read(tmp_path, {"a.jsonl": line(run="exa") + line(run="brave")})) == ["exa", "brave"]


def test_files_of_one_name_are_two_runs_unless_they_are_named_as_one(tmp_path):
    files = {"one/a.jsonl": line(), "two/a.jsonl": line(instance_id="masts")}
    assert len(read(tmp_path, files)) == 2
    assert list(read(tmp_path, files, name="both")) == ["both"]


FAULTS = {
    "unknown id": ("a.jsonl", "\n" + line(instance_id="Towers"), r"a.jsonl, line 2: .* no task 'Towers'"),
    "repeat": ("a.jsonl", line() * 2, r"line 2: towers has this trial already, at .*line 1\. .*`trial_idx`"),
    "torn line": ("a.jsonl", line() + '{"instance_id": "ma', r"a.jsonl, line 2: not valid JSON"),
    "torn list": ("a.json", '[\n{"instance_id": ]', r"a.json, item 1: not valid JSON"),
    "list cut short": ("a.json", "[" + line() + ",", r"a.json, item 2: not valid JSON .*premature EOF"),
    "torn inside an indented object": ("a.json", indented(*RECORDS).replace('""', '"'), r"a.json, item 2: "),
    "nested": ("a.jsonl", line() + '{"x": ' + "[" * 200_000, r"line 2: .*recursion depth"),
    "digits": ("a.jsonl", line() + '{"x": ' + "1" * 5000 + "}", r"line 2: .*5000 digits"),
    "not an object": ("a.json", '["towers"]', r"item 1: not a JSON object"),
    "first without a response": (
        "a.jsonl",
        '{"instance_id": "masts"}\n' + line(),
        r"line 1: there is no `resp",
    ),
    "no response": ("a.jsonl", '{"instance_id": "towers"}', r"line 1: there is no `response`"),
    "two responses": ("a.jsonl", line(Response="y"), r"line 1: `response` is given twice"),
    "messages for text": ("a.jsonl", line(response=[]), r"line 1: `response` is a list"),
    "bad trial": ("a.csv", as_csv(rows=[("masts", "x", "first")]), r"a.csv, row 2: `trial_idx` is 'first'"),
    "no column": ("a.csv", "instance_id,answer\nmasts,x\n", r"a.csv: .*`response`"),
    "utf-16": ("a.jsonl", line().encode("utf-16"), r"a.jsonl, line 1: the text is not UTF-8"),
    "torn gzip": ("a.jsonl.gz", gzip.compress(LINES.encode())[:-9], r"a.jsonl.gz is not a whole gzip file"),
    "empty": ("a.jsonl", "\n", r"a.jsonl holds no answer"),
    "spreadsheet": ("a.xlsx", "PK", r"a.xlsx: the file must end in"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_reported_with_its_place(fault, tmp_path):
    file, content, message = FAULTS[fault]
    with pytest.raises(InputError, match=message):
        read(tmp_path, {file: content})


def test_faults_are_reported_together(tmp_path):
    with pytest.raises(InputError, match=r"(?s)line 1: .*line 10: .*and 2 more"):
        read(tmp_path, {"a.jsonl": line(instance_id="nope") * 12})
