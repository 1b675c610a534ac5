"""A marker is planted in every text of a log, and none may come out of a redacted report."""

import json
import re

import pytest
from inspect_ai.log import EvalLog, read_eval_log, write_eval_log

from inspect_widesearch import wide_search
from inspect_widesearch.analysis import read_results
from inspect_widesearch.report.data import as_csv, as_json
from inspect_widesearch.report.page import as_page
from inspect_widesearch.report.text import as_markdown, as_text
from support import models, runs
from support.reports import FLAWED_ROWS, TOWERS, table, unpacked, widesearch, write_data

MARKER = "Zq7marker"

# Published by design: ids, labels and the names of models.
NAMES = {"id", "sample_ids", "problems", "scopes", "language", "labels", "model", "judge"}
# Without these as they are, Inspect or this package cannot read the log.
STRUCTURE = {
    *("status", "created", "started_at", "completed_at", "timestamp", "completed", "event", "role", "type"),
    *("source", "stop_reason", "tool_choice", "benchmark", "rules", "action", "kind", "viewer"),
}
JSON_INSIDE = {"problem", "grade", "questions", "trace"}


def marked(value, name=""):
    """Every text with the marker after it, those in JSON that is stored as text included."""
    if name in NAMES | STRUCTURE and not (name == "model" and isinstance(value, dict)):
        return value
    if isinstance(value, dict):
        return {key: marked(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [marked(inner, name) for inner in value]
    if isinstance(value, str) and name in JSON_INSIDE:
        return json.dumps(marked(json.loads(value)))
    return value + MARKER if isinstance(value, str) else value


def fill_in(log):
    """The fields that this run left empty, and keys that a user or a model chooses."""
    spec, sample = log["eval"], log["samples"][0]
    address = {"base_url": "http://judge.internal:8000/v1", "args": {"model_path": "/home/me"}}
    spec["model_roles"]["grader"] |= address
    spec["model_roles"]["sub_agent"] = {"model": f"vllm//home/{MARKER}/small"} | address
    spec |= {"model_base_url": "http://gateway", "model_args": {MARKER: "key"}, "task_file": "/home/me/t.py"}
    spec |= {"solver": "/home/me/agent.py@mine", "solver_args": {"prompt": "Be brief", MARKER: 1}}
    spec |= {"tags": ["tag"], "task_version": "v", "packages": spec["packages"] | {MARKER: "1.0"}}
    spec["model"] = f"hf/../{MARKER}/checkpoint"
    paths = {"mcp": "servers.json", "web": ["a.zim"], "errata": "e.csv", "image": "mine", "later": "new"}
    spec["task_args"] |= paths | {"agent": "multi", "search": "serper", "compaction": "summary"}
    spec["task_args_passed"] |= paths
    log["plan"]["config"] |= {"system_message": "Hi", "stop_seqs": ["END"], "extra_body": {MARKER: "x"}}
    record = sample["scores"]["table_scorer"]["metadata"]
    record["signature"] |= {"web": "atlas", "errata": "ab12", "judge_settings": "seed=1"}
    record["signature"]["judge"] = f"vllm/C:\\{MARKER}\\judge"
    record |= {"leaks": [{"sign": "copy", "where": "fetch", "quote": "gold"}], "stop": "submitted"}
    trace = json.loads(record["trace"])
    trace["sightings"] = [["with_row", "https://page", "Its text"]] * len(trace["sightings"])
    record |= {"trace": json.dumps(trace), "blame": "provider"}
    calls = {"tool_calls": {MARKER: 4, "fetch": 2}, "empty_calls": {MARKER: 1}}
    record["effort"] |= calls | {"failed_calls": {MARKER: {"timeout": 2}, "fetch": {MARKER: 2}}}
    error = {"message": "No credit", "traceback": "/home/me", "traceback_ansi": "/home/me"}
    log["samples"].append(sample | {"epoch": 2, "scores": None, "error": error})
    spec["config"]["epochs"] = 2
    return log


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two marked runs that differ only in a withheld setting, and a file that is no log."""
    folder = tmp_path_factory.mktemp("marked")
    data, model = write_data(folder / "data", [TOWERS]), models.script(table(TOWERS, FLAWED_ROWS))
    options = {"agent": "closed_book", "judge_cache": False}
    log = runs.run(data, model, wide_search, options, log_dir=str(folder / "plain"), display="none")
    fields = fill_in(read_eval_log(log.location).model_dump(mode="json", exclude_none=True))
    # A transcript has too many fields that Inspect checks, and the report reads none of it.
    for sample in fields["samples"]:
        sample["events"] = []
    for number in (1, 2):
        fields["eval"] |= {"task_id": str(number)}
        fields["eval"]["task_args"]["mcp"] = f"servers{number}.json"
        write_eval_log(EvalLog.model_validate(marked(fields)), folder / MARKER / f"{number}{MARKER}.eval")
    (folder / MARKER / f"torn{MARKER}.eval").write_bytes(b"PK")
    return folder / MARKER


def outputs(results):
    frames = results.cells.to_csv() + results.stale_gold.to_csv()
    written = {form.__name__: form(results) for form in (as_text, as_markdown, as_csv, as_json)}
    return written | {"frames": frames, "page": unpacked(as_page(results))}


def test_no_free_text_of_a_log_reaches_any_format_of_a_redacted_report(folder):
    assert [form for form, text in outputs(read_results(folder)).items() if MARKER not in text] == []
    found = {
        form: re.findall(rf".{{0,60}}{MARKER}", text, re.I)
        for form, text in outputs(read_results(folder, redact=True)).items()
    }
    assert found == {form: [] for form in found}


def test_the_command_prints_no_marker_either(folder):
    result = widesearch("report", folder, "--redact", "--format", "csv")
    assert "left out because they are not readable logs of these tasks: 1" in result.output
    assert MARKER not in result.output


def test_runs_that_differ_in_a_withheld_setting_stay_apart(folder):
    assert read_results(folder, redact=True).runs["run"].tolist() == [
        "hf/withheld-1/checkpoint (mcp=withheld-1)",
        "hf/withheld-1/checkpoint (mcp=withheld-2)",
    ]


def test_what_a_model_card_needs_stays(folder):
    plain = folder.parent / "plain"
    hidden, shown = read_results(plain, redact=True), read_results(plain)
    assert hidden.settings.to_dict() == shown.settings.to_dict()
    assert hidden.runs.drop(columns="logs").equals(shown.runs.drop(columns="logs"))


def test_a_log_chooses_no_code_to_run_and_no_address_to_call(folder, tmp_path, monkeypatch):
    trap = tmp_path / "trap.py"
    trap.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    log = read_eval_log(next((folder.parent / "plain").iterdir()))
    log.eval.task_file, log.eval.solver = str(trap), f"{trap}@solve"
    log.eval.scorers[0].name = f"{trap}@score"
    log.eval.config.epochs_reducer = [f"{trap}@reduce"]
    log.eval.model_base_url = log.eval.model_roles["grader"].base_url = "http://127.0.0.1:9/v1"
    log.eval.task_args["data"] = log.eval.dataset.location = "http://127.0.0.1:9/data"
    write_eval_log(log, tmp_path / "logs/theirs.eval")
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("a request was made"))
    results = read_results(tmp_path / "logs")
    assert "127.0.0.1:9" not in "".join(outputs(results).values())
    assert "trap" not in results.settings["command"][0]
    assert not (tmp_path / "ran").exists()
