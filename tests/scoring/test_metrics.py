import math

import pytest
from inspect_ai.scorer import SampleScore, Score, mean_score

from inspect_widesearch import over_trials
from inspect_widesearch.grading import RULES
from inspect_widesearch.scoring import summary


def trial(f1, rules="official"):
    if f1 is None:
        return Score.unscored()
    return Score(value=dict.fromkeys(RULES[rules].metrics, f1) | {"success_rate": float(f1 == 1)})


def aggregate(*tasks, rules="official", reducer=over_trials):
    scores = [
        SampleScore(score=reducer()([trial(f1, rules) for f1 in trials]), sample_metadata=labels)
        for labels, trials in tasks
    ]
    return summary()(scores)


EN, ZH = {"language": "en"}, {"language": "zh"}


def test_the_papers_figures_come_first_and_then_how_far_to_trust_them():
    figures = aggregate((EN, [1, 0.5, 0]), (EN, [0.2, 0.2, 0.2]), (ZH, [0.5, 0.9, 1]))
    assert list(figures.items())[:9] == [
        ("all/success_rate/avg", pytest.approx(2 / 9)),
        ("all/success_rate/pass", pytest.approx(2 / 3)),
        ("all/row_f1/avg", pytest.approx(0.5)),
        ("all/row_f1/max", pytest.approx(2.2 / 3)),
        ("all/item_f1/avg", pytest.approx(0.5)),
        ("all/item_f1/max", pytest.approx(2.2 / 3)),
        ("all/item_f1/stderr", pytest.approx(0.3 / 3**0.5)),
        ("all/trials/scored", 9),
        ("all/trials/unscored", 0),
    ]
    assert (figures["en/item_recall/avg"], figures["zh/success_rate/pass"]) == (pytest.approx(0.35), 1)
    assert len(figures) == 3 * 14 + 3


def test_an_unscored_trial_is_counted_and_is_no_zero():
    figures = aggregate((EN, [None, 0.8]), (EN, [0.2, 0.6]), (ZH, [None, None]))
    assert figures["all/item_f1/avg"] == pytest.approx(0.6)
    assert (figures["all/trials/scored"], figures["all/trials/unscored"]) == (3, 3)
    assert math.isnan(figures["zh/item_f1/avg"])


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
