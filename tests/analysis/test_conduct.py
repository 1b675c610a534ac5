"""How a run was made and how its trials went, from the real task, a real provider and a search service."""

import csv
import io
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch import wide_search
from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.report.data import as_csv, as_json
from inspect_widesearch.report.page import as_page
from inspect_widesearch.report.text import as_markdown, as_text
from support.commands import INSPECT, finish
from support.model_server import AGENT, GRADER, Reply, calls, model_server, question_of, step_of
from support.runs import OFFLINE, RIGHT, RIVERS
from support.search_services import KEY, search_services

PASSWORD = "gateway-password"


def agent(request):
    """One search that works and two that are rejected. Then task 0 submits, and the others write."""
    if step_of(request) < 3:
        return calls("web_search", query="rejected words" if step_of(request) else "fine")
    if question_of(request).startswith("1") and step_of(request) == 3:
        return Reply("Nearly there", finish="length")
    return calls("submit", answer=RIGHT) if question_of(request).startswith("0") else RIGHT


@pytest.fixture(scope="module")
def server():
    with model_server(agent) as server, search_services() as search, pytest.MonkeyPatch.context() as patch:
        for name, value in (server.env | search.env).items():
            patch.setenv(name, value)
        yield server


@pytest.fixture(scope="module")
def pilot(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pilot")
    write_plain(
        folder / "my data", [replace(RIVERS, id=f"r{n}", question=f"{n // 3}: rivers") for n in range(6)]
    )
    options = {"search": "tavily", "max_steps": 7, "pilot": 2, "judge_cache": False}
    (log,) = eval(
        wide_search(data=str(folder / "my data"), **OFFLINE, **options),
        f"openai/{AGENT}",
        model_roles={"grader": f"openai/{GRADER}"},
        epochs=1,
        temperature=0.6,
        parallel_tool_calls=False,
        stop_seqs=["THE END"],
        time_limit=900,
        log_dir=str(folder / "logs"),
        display="none",
    )
    return log


@pytest.fixture(scope="module")
def results(pilot, tmp_path_factory):
    """Of the pilot, as if it had gone through a gateway whose prices Inspect knew."""
    log, folder = read_eval_log(pilot.location), tmp_path_factory.mktemp("gateway")
    log.eval.model_base_url = f"https://me:{PASSWORD}@gateway.example/v1?key={PASSWORD}"
    log.eval.model_args = {"default_headers": {"Authorization": PASSWORD}}
    for sample, cost in zip(log.samples, (1.0, 3.0), strict=True):
        sample.model_usage[log.eval.model].total_cost = cost
        for usage in (*sample.role_usage.values(), sample.model_usage.get(f"openai/{GRADER}")):
            if usage:
                usage.total_cost = 0.0
    write_eval_log(log, folder / "gateway.eval")
    return read_results(folder)


@pytest.fixture(scope="module")
def written(results):
    return {form: form(results) for form in (as_markdown, as_page, as_json, as_csv)}


def test_every_format_says_how_a_run_was_made(pilot, written):
    stated = ["tavily", "web_search", "no compaction", f"openai/{GRADER}", "agent: builtin", "inspect_ai 0."]
    stated += [pilot.eval.created[:10], f"openai/{AGENT}", "max_steps=7", "time_limit=900"]
    for text in written.values():
        assert [fact for fact in stated if fact not in text] == []
        assert KEY not in text
    assert json.loads(written[as_json])["settings"][0]["steps"] == "7"
    assert next(csv.DictReader(io.StringIO(written[as_csv])))["steps"] == "7"


@pytest.mark.program
def test_the_command_repeats_the_run(pilot, server, tmp_path):
    (command,) = read_results(pilot).settings["command"]
    for step in command.replace("LOG", pilot.location).split(" && "):
        finish([INSPECT, *step.split()[1:]], server, tmp_path)
    again_in = Path(os.environ["INSPECT_LOG_DIR"])
    again = read_eval_log(next(again_in.glob("*.eval")), header_only=True)
    assert (again.eval.task_args, again.plan.config) == (pilot.eval.task_args, pilot.plan.config)
    assert (again.eval.config.time_limit, again.eval.config.epochs) == (900, 1)
    assert read_results(again_in).runs["signature"][0] == read_results(pilot).runs["signature"][0]


def test_no_format_holds_the_password_of_a_gateway(written):
    assert PASSWORD not in "".join(written.values())


def test_stops_cut_off_replies_and_failed_calls_are_counted_and_warned_of(results, written):
    assert dict(results.stops[["stop", "share"]].to_numpy()) == {"submitted": 0.5, "plain_text": 0.5}
    assert results.runs[["cut_off_replies", "cut_off_trials"]].to_numpy().tolist() == [[1, 1]]
    total, cause = results.failed_calls.to_dict("records")
    assert (total["tool"], total["failed"], total["calls"], cause["failed"]) == ("web_search", 4, 6, 4)
    assert f"| 66.7% | {cause['cause']} 66.7% |" in written[as_markdown]
    text = as_text(results)
    assert "67% of the calls to web_search failed" in text
    assert "Raise the limit with --max-tokens" in text


def test_a_pilot_projects_the_full_runs_tokens_and_cost(results, written):
    projected = results.projections.set_index("measure")
    # Six tasks, four times each.
    assert projected.loc["tokens", "value"] == pytest.approx(24 * results.trials["tokens"].mean())
    assert projected.loc["cost", "value":"high"].tolist() == [48, 24, 72]
    assert r"\$24.00 to \$72.00" in written[as_markdown] and "$24.00 to $72.00" in written[as_page]
    assert any("is a pilot of 2 of the 6 tasks" in warning for warning in results.warnings)
