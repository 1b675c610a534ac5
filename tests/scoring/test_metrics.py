import math
from contextvars import copy_context

import pytest
from inspect_ai.scorer import SampleScore, Score, ScoreEdit, mean_score

from inspect_widesearch import over_trials
from inspect_widesearch.grading import RULES
from inspect_widesearch.scoring import summary
from inspect_widesearch.scoring.metrics import scorer_metrics
from inspect_widesearch.scoring.record import Effort, Record, Signature
from inspect_widesearch.scoring.scoreless import count_scoreless

SIGNATURE = Signature(rules="official", rules_version=1, dataset="d", judge=None, prompts=None)
NO_EFFORT = dict.fromkeys(
    ("steps", "sub_agents", "sub_agent_steps", "agent_tokens", "judge_tokens", "seconds"), 0
)


def trial(f1, rules="official", stop=None, version=2, **effort):
    effort = Effort(**NO_EFFORT | {"tool_calls": {}} | effort)
    metadata = Record(format=version, signature=SIGNATURE, stop=stop, effort=effort).model_dump()
    if f1 is None:
        return Score.unscored(metadata=metadata)
    value = dict.fromkeys(RULES[rules].metrics, f1) | {"success_rate": float(f1 == 1)}
    return Score(value=value, metadata=metadata)


def aggregate(*tasks, rules="official", reducer=over_trials):
    scores = [
        SampleScore(
            score=reducer()([t if isinstance(t, Score) else trial(t, rules) for t in trials]),
            sample_metadata=labels,
        )
        for labels, trials in tasks
    ]
    return summary()(scores)


EN, ZH = {"language": "en"}, {"language": "zh"}


def test_the_papers_figures_come_first_and_then_how_far_to_trust_them():
    figures = aggregate((EN, [1, 0.5, 0]), (EN, [0.2, 0.2, 0.2]), (ZH, [0.5, 0.9, 1]))
    assert list(figures.items())[:11] == [
        ("all/item_f1/avg", pytest.approx(0.5)),
        ("stderr", pytest.approx(0.3 / 3**0.5)),
        ("scored", 9),
        ("success", pytest.approx(2 / 9)),
        ("row_f1", pytest.approx(0.5)),
        ("all/success_rate/avg", pytest.approx(2 / 9)),
        ("all/row_f1/avg", pytest.approx(0.5)),
        ("all/success_rate/pass", pytest.approx(2 / 3)),
        ("all/row_f1/max", pytest.approx(2.2 / 3)),
        ("all/item_f1/max", pytest.approx(2.2 / 3)),
        ("all/item_f1/stderr", pytest.approx(0.3 / 3**0.5)),
    ]
    assert (figures["en/item_recall/avg"], figures["zh/success_rate/pass"]) == (pytest.approx(0.35), 1)
    assert (figures["all/trials/scored"], figures["all/trials/unscored"]) == (9, 0)
    # These scores have no grade, so their whole loss is one part of the account, which has two names.
    assert len(figures) == 3 * 14 + 3 + 4 + 2


def test_the_scorers_two_metrics_report_each_figure_once():
    scores = [SampleScore(score=over_trials()([trial(f1)]), sample_metadata=EN) for f1 in (1, 0.5)]
    title, rest = (metric(scores) for metric in scorer_metrics())
    assert title == {"all/item_f1/avg": 0.75, "stderr": pytest.approx(0.25)}
    assert [*title, *rest] == [name for name in summary()(scores) if "/" in name or name == "stderr"]


def test_an_unscored_trial_is_counted_and_is_no_zero():
    figures = aggregate((EN, [None, 0.8]), (EN, [0.2, 0.6]), (ZH, [None, None]))
    assert figures["all/item_f1/avg"] == pytest.approx(0.6)
    assert (figures["all/trials/scored"], figures["all/trials/unscored"]) == (3, 3)
    assert math.isnan(figures["zh/item_f1/avg"])


def test_a_scope_in_which_the_run_has_no_task_is_left_out():
    easy = {"benchmark": "synthetic_wide_search", "language": "en", "tier": "easy"}
    figures = aggregate((easy, [1]), (easy, [0.5]), rules="corrected")
    assert {name.partition("/")[0] for name in figures if "/" in name} == {"all", "en", "easy"}
    assert not any(map(math.isnan, figures.values()))


def test_a_run_with_nothing_scored_has_its_counts_and_no_headline_figure():
    figures = aggregate((EN, [None]))
    assert (figures["all/trials/scored"], figures["all/trials/unscored"]) == (0, 1)
    assert math.isnan(figures["all/item_f1/avg"]) and math.isnan(aggregate()["all/row_f1/avg"])


def test_tiers_are_the_scopes_of_a_tiered_set():
    easy, hard = ({"language": "ko", "tier": tier} for tier in ("easy", "hard"))
    once = aggregate((easy, [1]), (hard, [0.5]), rules="ko")
    assert (once["easy/row_f1/avg"], once["hard/membership_f1/avg"], once["all/row_f1/stderr"]) == (
        1,
        0.5,
        0.25,
    )
    assert not any(name.endswith(("max", "pass")) or name.startswith("ko/") for name in once)
    assert aggregate((easy, [1, 0]), rules="ko")["easy/success_rate/pass"] == 1


def test_another_tasks_reducer_still_gives_the_means():
    figures = aggregate((EN, [1, 0]), (ZH, [0.5, 1]), reducer=mean_score)
    assert (figures["all/item_f1/avg"], figures["zh/success_rate/avg"]) == (0.625, 0.5)
    assert math.isnan(figures["all/item_f1/max"])


def test_the_best_of_one_trial_keeps_its_name_and_comes_last():
    names = list(aggregate((EN, [0.5]), (ZH, [1])))
    assert names[5:8] == ["all/success_rate/avg", "all/row_f1/avg", "all/item_f1/stderr"]
    assert all(name.endswith(("pass", "max")) for name in names[-21:])


def test_the_recorded_benchmark_gives_the_scopes_and_the_headline():
    deep = {"benchmark": "deep_wide_search"}
    figures = aggregate((deep | EN | {"kind": "deep2wide"}, [1]), (deep | EN | {"kind": "wide2deep"}, [0]))
    assert [figures[f"{scope}/item_f1/avg"] for scope in ("deep2wide", "wide2deep", "en")] == [1, 0, 0.5]
    korean = aggregate(({"benchmark": "ko_wide_search", "tier": "easy"}, [1]), rules="corrected")
    assert {"all/row_f1/stderr", "all/item_f1/stderr", "easy/row_f1/avg"} <= korean.keys()
    assert list(korean)[:2] == ["all/row_f1/avg", "stderr"]


def test_stops_and_cut_off_replies_are_those_of_the_scored_trials():
    trials = [
        trial(1, stop="submitted", cut_off_replies=3),
        trial(0, stop="submitted"),
        trial(None, stop="x"),
    ]
    figures = aggregate((EN, trials), (ZH, [trial(0, stop="step_limit"), trial(0, stop="submitted")]))
    assert {name: value for name, value in figures.items() if "stop" in name or "cut" in name} == {
        "all/stop/submitted": 0.75,
        "all/stop/step_limit": 0.25,
        "all/trials/cut_off": 1,
        "all/replies/cut_off": 3,
    }


def test_failed_calls_are_shares_of_all_trials_calls_by_tool_and_cause():
    dead = trial(None, tool_calls={"fetch": 6}, failed_calls={"fetch": {"http_403": 4, "timeout": 2}})
    old = trial(1, version=1, tool_calls={"fetch": 100})
    figures = aggregate(
        (EN, [dead, old]), (ZH, [trial(1, tool_calls={"fetch": 2, "fetch_all": 1, "avg": 1})])
    )
    assert {name: value for name, value in figures.items() if "calls" in name} == {
        "all/failed_calls/fetch": 0.75,
        "all/failed_calls/fetch:http_403": 0.5,
        "all/failed_calls/fetch:timeout": 0.25,
        "all/failed_calls/fetch_all": 0,
        "all/failed_calls/avg": 0,
    }


def test_trials_that_inspect_shows_to_no_metric_count_as_unscored():
    context = copy_context()
    context.run(count_scoreless, 2)
    assert context.run(aggregate, (EN, [None, 1]))["all/trials/unscored"] == 3


@pytest.mark.parametrize(("edited", "row_f1"), [({"item_f1": 1}, 0.5), (1, 1), ("C", 1)])
def test_an_edit_that_gives_no_record_and_not_every_metric_still_counts(edited, row_f1):
    graded = trial(0.5, stop="submitted")
    score = Score(value=edited, history=[ScoreEdit(value=graded.value, metadata=graded.metadata)])
    figures = aggregate((EN, [score]))
    assert [figures[f"all/{name}"] for name in ("item_f1/avg", "row_f1/avg", "stop/submitted")] == [
        1,
        row_f1,
        1,
    ]


def test_another_scorers_scores_are_reduced_to_their_mean():
    assert over_trials()([Score(value="C"), Score(value="I"), Score.unscored()]).value == 0.5
    assert over_trials()([Score(value={"a": 1}), Score(value={"a": 0})]).value == {"a": 0.5}
