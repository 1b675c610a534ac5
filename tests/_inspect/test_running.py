"""What we read of a run that Inspect does not tell a task. A failure here names what has changed."""

from inspect_ai import Task, eval, eval_retry, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, scorer
from inspect_ai.solver import solver, system_message
from inspect_ai.util import registry_info

from inspect_widesearch._inspect import running


def test_each_trial_has_a_task_that_ends_with_it_and_a_span_for_solving_and_for_scoring():
    happened = []

    class Watcher:
        async def start_task(self, task, samples, epochs):
            return "watcher"

        async def schedule_sample(self, id, epoch):
            running.when_trial_ends(lambda: happened.append(f"{id} ended"))

        async def complete_sample(self, id, epoch, scores):
            pass

        async def complete_task(self):
            return {}

    @scorer([])
    def noting():
        async def score(state, target):
            happened.append(running.trial_is_running() and f"{state.sample_id} scored")
            return Score(value=1)

        return score

    samples = [Sample("?", id=n) for n in (1, 2, 3)]
    (log,) = eval(
        Task(samples, solver=system_message("Hi"), scorer=noting(), early_stopping=Watcher()),
        "none",
        max_samples=1,
    )
    assert happened.index("1 scored") < happened.index("1 ended") < happened.index("3 scored")
    assert not running.trial_is_running()
    marks = {running.starts_solving: "solving", running.starts_scoring: "scoring"}
    found = [next((marks[m] for m in marks if m(event)), event.event) for event in log.samples[0].events]
    assert [name for name in found if name in ("solving", "state", "scoring", "score")] == [
        "solving",
        "state",
        "scoring",
        "score",
    ]


def test_a_task_learns_of_the_users_solver_and_of_the_log_that_is_retried():
    retried, later = [], []

    @solver
    def look():
        async def solve(state, generate):
            later.append([registry_info(step).name for step in running.later_steps()])
            raise RuntimeError("So that it is retried.")

        return solve

    @task
    def looking():
        retried.append(running.run_being_retried())
        return Task([Sample("?", id=1)], setup=look())

    (log,) = eval(looking(), "none", solver=system_message("Hello"))
    eval_retry(log)
    assert later == [[registry_info(system_message).name]] * 2
    assert retried == [None, log.eval]
