"""The statistics of `widesearch compare`, against known values and on seeded random runs."""

from collections import Counter

import numpy as np
import pytest

from inspect_widesearch.analysis.gate.evidence import PairedScores, drop_p_value, lower_bound
from inspect_widesearch.analysis.gate.sample_size import sample_size
from inspect_widesearch.analysis.gate.verdict import judge_scores


def paired(base, new):
    return PairedScores(*(list(np.reshape(run, (len(run), -1)).astype(float)) for run in (base, new)))


def shares(draw, repeats=200):
    generator = np.random.default_rng(0)
    verdicts = Counter(judge_scores(paired(*draw(generator)), None).verdict for _ in range(repeats))
    return Counter({verdict: count / repeats for verdict, count in verdicts.items()})


def trials(generator, tasks, epochs=1, empty=0.02):
    """Scores near 0.8, of which a few collapse to 0."""
    return generator.beta(16, 4, (tasks, epochs)) * (generator.random((tasks, epochs)) > empty)


@pytest.mark.parametrize(("fallen", "risen", "p_value"), [(0, 0, 1), (5, 0, 1 / 32), (9, 1, 11 / 1024)])
def test_for_moves_of_one_size_the_p_value_is_the_sign_tests(fallen, risen, p_value):
    new = [0.2] * fallen + [0.8] * risen + [0.5] * 30
    assert drop_p_value(paired([0.5] * len(new), new), 0) == p_value


def test_the_sampled_p_value_is_near_the_exact_one():
    # Fifteen or more heads in twenty tosses have a probability of 0.0207.
    assert drop_p_value(paired([0.5] * 20, [0] * 15 + [1] * 5), 0) == pytest.approx(0.0207, abs=0.003)


@pytest.mark.parametrize(("fallen", "tasks", "bound"), [(0, 5, 0.4507), (0, 59, 0.0495), (5, 100, 0.1023)])
def test_for_tasks_that_stay_or_collapse_the_bound_is_clopper_and_pearsons(fallen, tasks, bound):
    differences = np.array([-1.0] * fallen + [0.0] * (tasks - fallen))
    assert lower_bound(differences) == pytest.approx(-bound, abs=0.001)


@pytest.mark.parametrize(
    ("emptied", "margin", "verdict"),
    [(11, 0.02, "inconclusive"), (11, None, "regression"), (0, 0.02, "pass"), (0, None, "pass")],
)
def test_200_tasks_do_not_pass_if_eleven_fall_from_70_to_0(emptied, margin, verdict):
    new = [0] * emptied + [0.7] * (200 - emptied)
    assert judge_scores(paired([0.7] * 200, new), margin).verdict == verdict


@pytest.mark.parametrize("tasks", [3, 6, 24])
def test_equal_runs_are_seldom_a_regression(tasks):
    assert shares(lambda g: (trials(g, tasks), trials(g, tasks)), 400)["regression"] <= 0.04


def test_one_lucky_epoch_against_many_is_no_regression():
    # BASE was right every time, and NEW in seven trials of eight. Signs alone would give p = 1/256.
    scores = paired(np.ones(8), [[0] + [1] * 7] * 8)
    assert drop_p_value(scores, 0) == pytest.approx((8 / 9) ** 8, abs=0.01)
    assert drop_p_value(paired(np.ones(8), np.zeros((8, 4))), 0) == 1 / 256


@pytest.mark.parametrize("tasks", [5, 24, 60, 200])
@pytest.mark.slow
def test_a_drop_just_over_the_margin_seldom_passes_even_if_it_comes_from_rare_collapses(tasks):
    assert shares(lambda g: (np.ones(tasks), g.random(tasks) > 0.051))["pass"] <= 0.075


def test_equal_runs_of_a_benchmarks_size_usually_pass():
    assert shares(lambda g: (trials(g, 200), trials(g, 200)), 100)["pass"] >= 0.8


@pytest.mark.parametrize("differences", [[-1] * 3 + [0] * 21, [-0.1, 0.1] * 12, [-0.2, 0.18, 0] * 10])
@pytest.mark.slow
def test_the_advised_number_of_tasks_gives_a_verdict_at_least_about_four_times_in_five(differences):
    def runs(changes):
        return np.maximum(np.negative(changes), 0), np.maximum(changes, 0)

    scores = paired(*runs(differences))
    tasks = sample_size(scores, judge_scores(scores, None)).tasks
    assert 0.05 < shares(lambda g: runs(g.choice(differences, tasks)))["inconclusive"] < 0.3


def test_more_epochs_are_advised_for_noise_but_not_for_tasks_that_really_differ():
    def advice(base, new):
        scores = paired(base, new)
        return sample_size(scores, judge_scores(scores, None))

    noisy = advice([[1, 0]] * 100, [[1, 1], [0, 0], [1, 0], [0, 1]] * 25)
    steady = advice([[0.5, 0.5]] * 100, [[1, 1], [0, 0], [0.5, 0.5], [0.5, 0.5]] * 25)
    assert (noisy.tasks, noisy.noise_measured, steady.epochs) == (steady.tasks, True, None)
    assert noisy.epochs > 2
