import threading
import time

import pytest
from inspect_ai import Task, eval, score
from inspect_ai.dataset import Sample

from inspect_widesearch import InputError, table_scorer
from inspect_widesearch.scoring import traced
from inspect_widesearch.scoring.record import LOG_FORMAT, Record
from support.models import call, grader, model, say, script
from support.runs import REWORDED, RIGHT, figures, record_of, rivers, run, score_of


def test_effort_keeps_the_agents_tokens_and_the_judges_apart(data):
    agent = script(call("bash", command="sleep 0.2"), call("submit", answer=REWORDED))
    effort = record_of(run(data, agent).samples[0]).effort
    assert (effort.steps, effort.tool_calls, effort.agent_tokens, effort.judge_tokens) == (
        2,
        {"bash": 1},
        20,
        10,
    )
    assert effort.seconds >= 0.2


@pytest.mark.parametrize(("judge_cache", "requests"), [(True, 1), (False, 6)])
def test_epochs_and_runs_share_verdicts_unless_told_not_to(data, judge_cache, requests):
    logs = [
        run(data, script(say(REWORDED)), options={"judge_cache": judge_cache}, epochs=3) for _ in range(2)
    ]
    assert (
        sum(record_of(sample).effort.judge_tokens for log in logs for sample in log.samples) == 10 * requests
    )
    assert [figures(log)["all/success_rate/avg"] for log in logs] == [1, 1]


def test_scoring_a_log_again_keeps_an_errored_trial_unscored(data):
    def fail(messages, tools):
        raise RuntimeError("the provider is down")

    log = score(
        run(data, model(fail)),
        table_scorer(prompts="builtin"),
        model_roles={"grader": grader()},
        action="overwrite",
    )
    assert score_of(log.samples[0]).reason == "trial_failed"


def test_table_scorer_says_what_a_sample_without_gold_lacks():
    (log,) = eval(Task([Sample("?", id=1)], scorer=table_scorer("ko")), script(say(RIGHT)))
    assert "wide_search_dataset()" in log.error.message


def test_a_log_of_a_later_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match="Upgrade inspect-widesearch"):
        Record.read({"format": LOG_FORMAT + 1, "signature": {}})


def test_a_trace_that_outlasts_the_time_limit_costs_no_trial_its_score(tmp_path, monkeypatch):
    running = set()

    def endless(grade, pages, complete, checkpoint):
        running.add(thread := threading.current_thread())
        try:
            while True:
                checkpoint()
                time.sleep(0.01)
        finally:
            running.remove(thread)

    monkeypatch.setattr(traced, "trace", endless)
    log = run(rivers(tmp_path, 3), model(lambda *_: say(RIGHT)), time_limit=8)
    assert [(sample.error, record_of(sample).trace) for sample in log.samples] == [(None, None)] * 3
    assert {record_of(sample).no_trace for sample in log.samples} == {"trace_timed_out"}
    assert figures(log)["all/item_f1/avg"] == 1
    for thread in list(running):
        thread.join(10)
    assert not running
