"""The account of lost points in a log's summary, in the frames and in a score's explanation."""

import random
from dataclasses import replace

import pytest
from inspect_ai.log import edit_score, read_eval_log, recompute_metrics, write_eval_log
from inspect_ai.scorer import ScoreEdit
from inspect_ai.solver import solver

from inspect_widesearch.analysis import read_results
from inspect_widesearch.grading import RULES
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.tracing import TRACER_VERSION
from inspect_widesearch.report.text import as_markdown
from inspect_widesearch.scoring import traced
from support import reports, runs
from support.models import grader, lenient_reply, model, say
from support.reports import SOURCED_ROWS, TOWERS, read_page, table, widesearch
from support.runs import figures, record_of, score_of


def damaged(problem, epoch):
    """Return a reply with faults that the task's id and the epoch choose."""
    chance = random.Random(f"{problem.id} {epoch}")
    if chance.random() < 0.1:
        raise RuntimeError("the provider fell over")
    if chance.random() < 0.2:
        return chance.choice(["Nothing.", table(problem, []), table(problem).replace(" Keeper ", " Roof ")])
    rows = []
    for name, height, keeper in problem.gold:
        for _ in range(chance.choice([0, 1, 1, 1, 2])):
            key = chance.choice([name, name, name, f"{name}*", f"The {name}", "Zed"])
            rows.append(
                (key, chance.choice([height, f"{height}%", "99", ""]), chance.choice([keeper, "N/A"]))
            )
    return table(problem, rows)


def judge(prompt):
    if "List the towers." in prompt:
        return "No" if "Nothing." in prompt else "Yes"
    return lenient_reply(prompt)


@solver
def sometimes_reading():
    async def solve(state, generate):
        # A plain folder of tasks does not store the hidden entity that the `deep` rules need.
        problem = replace(Problem.from_json(state.metadata["problem"]), hidden={"entity": "Aske"})
        state.metadata["problem"] = problem.to_json()
        return await read_page()(state, generate) if state.epoch > 1 else state

    return solve


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.slow
def test_the_account_adds_up_to_the_leaderboards_figure(rules, tmp_path, monkeypatch):
    real_trace = traced.trace

    def failing_at_times(grade, *arguments, **options):
        if len(grade.matched) == 2:
            raise ValueError("no trace")
        return real_trace(grade, *arguments, **options)

    monkeypatch.setattr(traced, "trace", failing_at_times)
    problems = [replace(TOWERS, id=f"{rules}{n}") for n in range(8)]
    options = {"epochs": 3, "scoring": {"rules": rules}, "prepare": [sometimes_reading()]}
    log = reports.run(tmp_path, damaged, problems, model_roles={"grader": grader(judge)}, **options)
    headline = record_of(next(sample for sample in log.samples if sample.scores)).headline
    assert 0 < figures(log)["all/trials/traced"] < figures(log)["all/trials/scored"] < 24

    def check():
        summary = figures(log)
        loss = pytest.approx(1 - summary[f"all/{headline}/avg"])
        parts = {name: value for name, value in summary.items() if ":" in name and name.endswith("/avg")}
        assert sum(parts.values()) == loss
        assert sum(value for name, value in summary.items() if name.startswith("all/lost_")) == loss
        assert all(value > 0 for name, value in parts.items() if "counted_twice" not in name)
        for redact in (False, True):
            results = read_results(log, redact=redact)
            framed = {f"all/{r.kind}:{r.cause}/avg": r.points for r in results.lost_points.itertuples()}
            assert framed == pytest.approx(parts)
            assert (
                results.losses.drop(columns=["run", "score", "membership_f1", "row_f1"]).sum().sum() == loss
            )
            assert results.causes.drop(columns=["run", "score", "trials"]).sum().sum() == loss
            trials = results.trials.query("status == 'scored'")
            assert (trials.filter(like="lost_").sum(axis=1) + trials["score"]).to_numpy() == pytest.approx(1)
        return parts

    parts = check()
    assert len(parts) > 5 and any("trace_failed" in name for name in parts)
    edited = next(s for s in log.samples if s.scores and score_of(s).value[headline] < 0.5)
    edit_score(log, edited.id, "table_scorer", ScoreEdit(value={headline: 0.75}), epoch=edited.epoch)
    write_eval_log(log)
    assert "all/edited:edited/avg" in check()


def test_a_hosted_run_is_neither_traced_nor_checked_for_leaks(data):
    log = runs.run(data, model(lambda *_: say(runs.HALF)), options={"agent": "hosted"})
    assert figures(log)["all/wrong_cells:hosted_agent/avg"] == pytest.approx(1 / 6)
    assert "all/leak_rate/avg" not in figures(log)
    for redact in (False, True):
        assert "| not checked |" in as_markdown(read_results(log, redact=redact))


def test_an_answer_without_messages_keeps_its_kinds_of_loss(tmp_path):
    file = reports.write_answers(
        tmp_path / "a.jsonl", {"instance_id": "towers", "response": table(TOWERS, SOURCED_ROWS)}
    )
    widesearch(
        "score", file, "--data", reports.write_data(tmp_path / "data"), "--rules", "ko", "--log-dir", tmp_path
    )
    lost = read_results(tmp_path).lost_points
    assert lost[["kind", "cause"]].to_numpy().tolist() == [
        ["missing_rows", "no_messages"],
        ["wrong_cells", "no_messages"],
    ]


@pytest.fixture(scope="module")
def sourced(tmp_path_factory):
    problems = [TOWERS, reports.PAGODAS]

    def reply(problem, epoch):
        return table(problem, SOURCED_ROWS if problem.id == "towers" else None)

    return reports.run(tmp_path_factory.mktemp("sourced"), reply, problems, prepare=[read_page()])


def test_the_explanation_gives_each_kind_and_under_it_the_causes(sourced):
    explanation = score_of(next(s for s in sourced.samples if s.id == "towers")).explanation
    assert " 28.6  Wrong cells\n      9.5  " in explanation
    assert " 14.3  Missing rows\n     14.3  Row never met (largest). No tool result showed" in explanation


def test_not_shown_is_given_for_each_scope_as_a_share_and_in_points(sourced):
    names = [f"{scope}/not_shown{unit}/avg" for scope in ("en", "zh", "all") for unit in ("", "_points")]
    assert [figures(sourced)[name] for name in names] == pytest.approx([0, 0, 1, 1, 0.5, 0.5])


@pytest.mark.parametrize(
    ("change", "traces"), [("nothing", 0), ("a verdict", 0), ("the gold", 1), ("the tracer", 2)]
)
def test_regrading_traces_again_only_what_changed(sourced, change, traces, tmp_path, monkeypatch):
    calls = []
    real_trace = traced.trace
    monkeypatch.setattr(traced, "trace", lambda *a, **k: calls.append(a) or real_trace(*a, **k))
    if change == "the tracer":
        monkeypatch.setattr(traced, "TRACER_VERSION", TRACER_VERSION + 1)
    options = []
    if action := {"a verdict": "accept", "the gold": "replace"}.get(change):
        errata = tmp_path / "errata.csv"
        errata.write_text(
            f"action,task,key,column,gold,value,reason\n{action},towers,Brora,Height,12,99,New\n"
        )
        options = ["--errata", errata]
    result = widesearch("score", sourced.location, *options, "--log-dir", tmp_path / "new")
    assert result.exit_code == 0, result.output
    new = figures(read_eval_log(next((tmp_path / "new").iterdir())))
    assert (len(calls), new["all/trials/traced"]) == (traces, 2)
    assert bool(new["all/lost_source_disagrees/avg"]) == (not options)


def test_a_redacted_report_keeps_an_unverified_fingerprint(sourced, tmp_path):
    log = read_eval_log(sourced.location)
    for sample in log.samples:
        score_of(sample).metadata["signature"]["dataset"] = "unverified-0123abcd"
    recompute_metrics(log)
    write_eval_log(log, tmp_path / "run.eval")
    assert "dataset:unverified-0123abcd" in read_results(tmp_path, redact=True).runs["signature"][0]
