import inspect
from dataclasses import replace

import click
import inspect_ai
import pytest
import yaml
from inspect_ai import Task, eval, eval_retry, eval_set, task_with
from inspect_ai.dataset import Sample
from inspect_ai.log import headline_metric, list_eval_logs, read_eval_log, write_eval_log
from inspect_ai.scorer import includes

import inspect_widesearch
from inspect_widesearch import InputError, deep_wide_search, ko_wide_search, load_problems, wide_search
from inspect_widesearch.catalog.datasets import write_plain, write_sealed
from inspect_widesearch.catalog.prompts import BUILTIN
from support.model_server import AGENT, in_turn, model_server
from support.models import call, grader, model, say, script
from support.own_tasks import LIBRARIES, MEDALS, column
from support.runs import OFFLINE, RIGHT, RIVERS, figures, record_of, rivers, run
from support.shared import DATASET, ROOT, needs_shared

TASKS = (wide_search, ko_wide_search, deep_wide_search)
NOTES = ("첫 출전", "대회 신기록", "우천 경기")
KOREAN = [
    replace(LIBRARIES, gold=LIBRARIES.gold[:1]),
    replace(
        LIBRARIES, id="more", question="다른 도서관도 찾으세요.", labels=LIBRARIES.labels | {"tier": "medium"}
    ),
    replace(
        MEDALS,
        columns=(*MEDALS.columns, column("비고", "llm_judge", "같은 뜻이면 맞음.", "free_text")),
        gold=tuple((*row, note) for row, note in zip(MEDALS.gold, NOTES, strict=True)),
    ),
]


def gold_of(problem):
    rows = [[column.label for column in problem.columns], ["---"] * len(problem.columns), *problem.gold]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


@pytest.fixture
def sealed(tmp_path):
    write_sealed(tmp_path / "sealed", KOREAN)
    return str(tmp_path / "sealed")


def korean(**changes):
    """Answers each Korean task with its gold, changed as given."""

    def respond(messages, tools):
        assert messages[0].text == BUILTIN.system_prompt("single", "ko")
        answer = next(gold_of(problem) for problem in KOREAN if problem.question == messages[1].text)
        for old, new in changes.items():
            answer = answer.replace(old, new)
        return call("submit", answer=answer)

    return model(respond)


def test_each_language_gets_its_prompt_and_can_be_run_alone(tmp_path):
    write_plain(tmp_path, [RIVERS, replace(RIVERS, id="河流", language="zh")])
    log = run(tmp_path, script(say(RIGHT)), options={"language": "zh"}, epochs=None)
    assert [(sample.id, sample.epoch) for sample in log.samples] == [
        ("河流", epoch) for epoch in (1, 2, 3, 4)
    ]
    assert log.samples[0].messages[0].text == BUILTIN.system_prompt("single", "zh")
    assert headline_metric(log).metric.name == "all/item_f1/avg"


def test_one_message_lists_everything_that_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no.sock")
    monkeypatch.delenv("EXA_API_KEY", raising=False)
    with pytest.raises(InputError) as raised:
        wide_search(data=str(tmp_path / "data"), prompts=str(tmp_path / "prompts"), search="exa", max_steps=0)
    items = str(raised.value).split("\n- ")[1:]
    fixes = [
        str(tmp_path / "data"),
        "prompts=builtin",
        "max_steps",
        "sandbox=local",
        "EXA_API_KEY",
        "grader=MODEL",
    ]
    assert len(items) == len(fixes)
    assert all(fix in item for fix, item in zip(fixes, items, strict=True))


def test_the_model_under_test_never_judges_itself(data):
    log = run(data, script(say(RIGHT)), model_roles=None)
    assert "No grader is set" in log.error.message
    assert not log.stats.model_usage


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agent": "swarm"}, "single, multi, react, closed_book"),
        ({"rules": "deep"}, "rivers names none"),
        ({"pilot": 0}, "pilot must be a whole number"),
        ({"rules": "fair"}, "official, corrected, ko"),
        ({"agent": "closed_book", "search": "exa"}, "has no tools"),
        ({"max_steps": None}, "max_steps must be a whole number"),
        ({"agent": "multi", "max_sub_agents": None}, "max_sub_agents must be a whole number"),
        ({"fetch": "nope"}, "fetch must be true, false or stock"),
        ({"command_timeout": "2m"}, "command_timeout must be a whole number"),
    ],
)
def test_a_bad_option_is_refused_with_the_choices(data, options, message):
    with pytest.raises(InputError, match=message):
        wide_search(data=data, **OFFLINE | options)


def test_inspects_own_sandbox_flag_cannot_put_unguarded_tools_on_the_host(data):
    task = wide_search(data=data, **OFFLINE | {"sandbox": "k8s", "image": "mine"})
    (log,) = eval(task, script(say(RIGHT)), model_roles={"grader": grader()}, sandbox="local")
    assert "-T sandbox=local" in log.error.message


def test_ko_wide_search_runs_from_sealed_files_without_a_grader(sealed):
    log = run(sealed, korean(없음="있음"), ko_wide_search, epochs=None, model_roles=None)
    found = figures(log)
    assert [found[f"{tier}/row_f1/avg"] for tier in ("easy", "medium", "hard")] == [1, 0.5, 1]
    assert (found["all/membership_f1/avg"], found["all/parse_rate/avg"], found["all/trials/scored"]) == (
        1,
        1,
        3,
    )
    assert headline_metric(log).metric.name == "all/row_f1/avg"
    assert log.eval.task_args["max_steps"] == 30
    assert {"tier", "category", "sourcing"} <= log.samples[0].metadata.keys()
    assert record_of(log.samples[0]).signature.judge is None


def test_the_second_pass_is_reported_beside_the_strict_figures(sealed):
    options = {"semantic": True, "tier": ["medium", "hard"]}
    found = figures(run(sealed, korean(없음="있음", 출전="출전한 해"), ko_wide_search, options, epochs=2))
    assert (found["hard/row_f1/avg"], found["hard/judged_row_f1/max"]) == (pytest.approx(2 / 3), 1)
    assert found["medium/row_f1/avg"] == found["medium/judged_row_f1/avg"] == 0.5
    assert found["all/rescued_share/avg"] == pytest.approx(1 / 2)


def test_both_tasks_run_beside_another_in_one_eval_set(data, sealed, tmp_path):
    tasks = [
        wide_search(data=data, **OFFLINE),
        ko_wide_search(data=sealed, category="체육", **OFFLINE),
        Task([Sample("Name a river.", target="Arle", id=1)], scorer=includes(), name="other"),
    ]
    done, logs = eval_set(
        tasks, str(tmp_path / "set"), model=script(say(RIGHT)), model_roles={"grader": grader()}
    )
    headlines = {log.eval.task.split("/")[-1]: headline_metric(log).metric.value for log in logs}
    assert done and headlines == {"wide_search": 1, "ko_wide_search": 0, "other": 1}


@pytest.mark.parametrize("version", [1, 2])
def test_a_retry_refuses_a_log_of_another_version_and_writes_nothing(version, tmp_path):
    log = read_eval_log(ROOT / f"tests/formats/v{version}/run.eval")
    log.eval.model, log.eval.model_args, log.eval.model_roles = "none/none", {}, None
    with pytest.raises(InputError, match=f"version {log.eval.task_version} .* version 4 is installed"):
        eval_retry(log, log_dir=str(tmp_path))
    assert not list_eval_logs(str(tmp_path))


def test_an_eval_set_does_not_take_up_a_log_of_another_version(data, tmp_path):
    def run_set():
        task, roles = wide_search(data=data, **OFFLINE), {"grader": grader()}
        return eval_set(task, str(tmp_path / "set"), model=script(say(RIGHT)), model_roles=roles, epochs=1)

    log = read_eval_log(run_set()[1][0].location)
    assert run_set()[0]
    log.eval.task_version, log.status = 2, "cancelled"
    write_eval_log(log)
    with pytest.raises(Exception, match="not associated with a task"):
        run_set()


def test_in_a_click_program_of_the_users_the_grader_may_be_named_later(data):
    program = click.command()(lambda: wide_search(data=data, **OFFLINE))
    assert len(program([], standalone_mode=False).dataset) == 1


def test_a_task_of_the_users_may_name_the_grader_after_it_has_called_ours(data):
    @inspect_ai.task
    def my_task():
        return task_with(wide_search(data=data, **OFFLINE), model_roles={"grader": grader()}, epochs=1)

    (log,) = eval(my_task, script(say(RIGHT)))
    assert figures(log)["all/success_rate/avg"] == 1
    (log,) = eval(wide_search, "none", task_args={"data": data, **OFFLINE})
    assert "No grader is set" in log.error.message and not log.samples


def test_closed_book_and_hosted_agents_have_no_tools_and_need_no_sandbox(data):
    for agent, roles in [("closed_book", ["system", "user"]), ("hosted", ["user"])]:
        log = run(data, script(say(RIGHT)), options={"agent": agent, "sandbox": "docker"})
        asked = next(event for event in log.samples[0].events if event.event == "model")
        assert ([message.role for message in asked.input], asked.tools, log.eval.sandbox) == (roles, [], None)
        assert (figures(log)["all/success_rate/avg"], record_of(log.samples[0]).stop) == (1, "plain_text")


def test_a_hosted_agent_can_be_told_of_its_providers_own_search(data, monkeypatch):
    with model_server(in_turn(RIGHT)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        log = run(data, "openai/o3-deep-research", options={"agent": "hosted", "search": "native"})
    request = server.requests[AGENT][-1]
    assert [tool["type"] for tool in request["tools"]] == ["web_search"]
    assert (len(request["input"]), figures(log)["all/success_rate/avg"]) == (1, 1)


def test_the_header_lists_the_tasks_of_each_scope(tmp_path):
    write_plain(tmp_path, [RIVERS, replace(RIVERS, id="河流", language="zh")])
    assert wide_search(data=str(tmp_path), **OFFLINE).metadata["scopes"] == {"en": ["rivers"], "zh": ["河流"]}


def test_eval_yaml_has_the_tasks_version(data):
    listed = yaml.safe_load((ROOT / "inspect_widesearch/eval.yaml").read_text())
    options = OFFLINE | {"data": data, "rules": "corrected"}
    own = {"synthetic_wide_search": {"tier": "easy", "language": "en"}}
    tasks = [getattr(inspect_widesearch, t["name"])(**own.get(t["name"], options)) for t in listed["tasks"]]
    versions = {task.version for task in tasks}
    assert versions == {int(listed["version"].split("-")[0])}


def test_the_manual_names_every_option():
    manual = (ROOT / "docs/reference/running.md").read_text("utf-8")
    options = {name for task in TASKS for name in inspect.signature(task).parameters}
    assert {name for name in options if f"`{name}`" not in manual} == set()


@needs_shared
def test_a_pilot_is_the_same_spread_of_languages_and_set_sizes_every_time():
    task = wide_search(data=DATASET, pilot=10, **OFFLINE)
    everything, drawn = load_problems(DATASET), task.metadata["problems"]
    assert task.metadata["pilot"] == {"tasks": 200, "epochs": 4} and [s.id for s in task.dataset] == drawn
    for language in ("en", "zh"):
        sizes = sorted(len(p.gold) for p in everything.values() if p.language == language)
        pilot = sorted(len(everything[id].gold) for id in drawn if everything[id].language == language)
        assert pilot == sizes[10::20]


def test_a_pilot_larger_than_the_dataset_is_all_of_it(tmp_path):
    assert len(wide_search(data=rivers(tmp_path, 3), pilot=50, **OFFLINE).dataset) == 3


def test_every_option_of_the_first_release_keeps_its_name_and_default():
    shared = {"judge_cache": True, "agent": "single", "max_sub_agents": 20, "command_timeout": 120}
    shared |= {"fetch": True, "sandbox": "docker"} | dict.fromkeys(
        ["sub_agent_steps", "search", "mcp", "image"]
    )
    wide = {
        "data": "modelscope",
        "language": None,
        "rules": "official",
        "prompts": "official",
        "max_steps": 50,
    }
    ko = {"data": "huggingface", "tier": None, "category": None, "semantic": False, "rules": "ko"}
    for task, own in ((wide_search, wide), (ko_wide_search, ko | {"prompts": "builtin", "max_steps": 30})):
        defaults = {name: p.default for name, p in inspect.signature(task).parameters.items()}
        assert (shared | own).items() <= defaults.items()
    with pytest.raises(TypeError, match="tier"):
        wide_search(tier="hard")
