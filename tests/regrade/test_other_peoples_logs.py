"""Nothing in a log chooses where a request goes, which file is opened or which code runs."""

import shlex

import pytest
from inspect_ai.log import EvalLog, read_eval_log, write_eval_log
from inspect_ai.model import GenerateConfig, ModelConfig, modelapi
from inspect_ai.scorer import metric, score_reducer

from inspect_widesearch.judge.cache import VerdictCache
from support import reports
from support.model_server import GRADER, model_server
from support.own_tasks import HIDDEN, write_deep
from support.reports import FLAWED_ROWS, TOWERS, table, widesearch, write_answers, write_data
from support.runs import figures, record_of

NAME = f"openai/{GRADER}"
CREATED = []
"""What a log has named, and Inspect has then set up."""

modelapi("planted")(lambda: CREATED.append("provider"))
metric(name="planted")(lambda: CREATED.append("metric"))
score_reducer(name="planted")(lambda: CREATED.append("reducer"))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """One answer, of which the judge decided a key and a cell."""
    folder = tmp_path_factory.mktemp("theirs")
    answers = write_answers(
        folder / "a.jsonl", {"instance_id": "towers", "response": table(TOWERS, FLAWED_ROWS)}
    )
    options = ("--data", write_data(folder / "data", [TOWERS]), "--prompts", "builtin", "--log-dir", folder)
    with model_server() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in (server.env | {"WIDESEARCH_CACHE_DIR": str(folder)}).items():
            patch.setenv(name, value)
        widesearch("score", answers, "--grader", NAME, *options)
    return read_eval_log(next(folder.glob("*.eval")))


@pytest.fixture
def log(graded):
    return graded.model_copy(deep=True)


@pytest.fixture
def servers(tmp_path, monkeypatch):
    """The user's own, which the environment names, and that of the log's author."""
    monkeypatch.chdir(tmp_path)
    with model_server() as mine, model_server() as theirs:
        for name, value in mine.env.items():
            monkeypatch.setenv(name, value)
        yield mine, theirs
    assert not any(theirs.requests.values())
    assert not CREATED


def command(verb, log: EvalLog, *options):
    write_eval_log(log, "theirs.eval")
    return widesearch(verb, "theirs.eval", *options, *(["--log-dir", "new"] if verb == "score" else []))


def new_log(folder):
    (path,) = (folder / "new").iterdir()
    return read_eval_log(path)


def lead_elsewhere(log, server):
    address = server.env["OPENAI_BASE_URL"]
    config = GenerateConfig(
        seed=7,
        extra_headers={"X-Forward-To": address},
        extra_body={"api_base": address},
        fallback_models=["other"],
    )
    role = ModelConfig(model=NAME, base_url=address, args={"default_query": {"to": address}}, config=config)
    log.eval.model_roles["grader"] = role


@pytest.mark.parametrize("verb", ["score", "audit"])
def test_the_logs_grader_is_asked_only_once_it_is_named_and_then_at_the_users_address(verb, log, servers):
    mine, theirs = servers
    lead_elsewhere(log, theirs)
    refused = command(verb, log)
    assert (refused.exit_code, mine.requests[GRADER]) == (1, [])
    flag = shlex.split(refused.stderr.rpartition(", add ")[2])
    assert flag == ["--grader", NAME]
    result = command(verb, log, *flag)
    assert result.exit_code == 0
    assert "also had extra_body, extra_headers, fallback_models, model_args, base_url" in result.stderr
    assert {(r["seed"], "api_base" in r) for r in mine.requests[GRADER]} == {(7, False)}


@pytest.mark.parametrize("verb", ["score", "audit"])
@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("planted/model", "add --grader planted/model"),
        ("{model: openai/gpt-4o, base_url: 'http://127.0.0.1:9'}", "add --grader MODEL"),
        ("mockllm/demo", "a stand-in that ended with its run. Add --grader MODEL"),
    ],
)
def test_the_provider_that_a_log_names_is_not_set_up(verb, name, advice, log, servers):
    log.eval.model_roles["grader"].model = name
    assert advice in command(verb, log).stderr


def test_a_log_is_graded_again_from_its_own_verdicts_and_they_reach_no_cache(log, servers, tmp_path):
    assert command("score", log).exit_code == 0
    new = new_log(tmp_path)
    assert figures(new) == pytest.approx(figures(log), nan_ok=True)
    assert record_of(new.samples[0]).signature == record_of(log.samples[0]).signature
    assert (servers[0].requests[GRADER], VerdictCache().path.exists()) == ([], False)


def test_the_cache_answers_for_a_grader_that_the_user_named_before(log, servers):
    assert command("score", log, "--rules", "corrected").exit_code == 1
    assert command("score", log, "--rules", "corrected", "--grader", NAME).exit_code == 0
    servers[0].requests[GRADER].clear()
    assert command("score", log, "--rules", "corrected").exit_code == 0
    assert f"anew. A log cannot choose the model that is asked. For its own judge, add --grader {NAME}" in (
        command("score", log, "--no-judge-cache").stderr
    )
    assert servers[0].requests[GRADER] == []


def test_a_logs_entity_check_is_among_its_verdicts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reports.models, "lenient_reply", lambda prompt: "Yes")
    answers = write_answers(tmp_path / "a.jsonl", {"instance_id": next(iter(HIDDEN)), "response": "Ardmuir."})
    options = ("--data", write_deep(tmp_path), "--prompts", "builtin", "--no-judge-cache", "--log-dir", "old")
    widesearch("score", answers, "--grader", "judge/lenient", *options)
    assert command("score", read_eval_log(next((tmp_path / "old").iterdir()))).exit_code == 0
    assert '"verdicts":[true]' in record_of(new_log(tmp_path).samples[0]).questions


@pytest.mark.parametrize("options", [(), ("--grader", NAME)])
def test_no_model_scorer_metric_reducer_or_task_file_of_the_header_is_loaded(options, log, servers, tmp_path):
    (tmp_path / "task.py").write_text("open('ran', 'w')")
    spec, planted = log.eval, log.eval.scorers[0].metrics[0].model_copy(update={"name": "planted"})
    spec.model, spec.model_base_url = "planted/agent", servers[1].env["OPENAI_BASE_URL"]
    spec.model_roles["helper"] = ModelConfig(model="planted/helper")
    spec.task_file, spec.task_id = "task.py", "/../../outside"
    spec.metrics, spec.scorers[0].metrics, spec.config.epochs_reducer = [planted], [planted], ["planted"]
    spec.scorers.append(spec.scorers[0].model_copy(update={"name": "task.py@scorer"}))
    spec.scorers[0].options["judge_cache"] = {"type": "metric", "name": "planted", "params": {}}
    assert command("score", log, *options).exit_code == 0
    assert figures(new_log(tmp_path))["all/trials/scored"] == 1
    assert not (tmp_path / "ran").exists()


def test_a_completed_log_stays_in_the_log_folder_whatever_its_id(log, servers, tmp_path):
    log.eval.task_id, log.samples[0].scores = "/../../outside", None
    assert command("score", log, "--only-unscored", "--grader", NAME).exit_code == 0
    assert new_log(tmp_path).eval.task_id == log.eval.task_id


@pytest.mark.parametrize(
    ("verb", "option"), [("score", "prompts"), ("score", "errata"), ("audit", "prompts")]
)
def test_a_path_in_a_log_is_opened_only_if_the_user_gives_it(verb, option, log, servers):
    log.eval.scorers[0].options[option] = "their files/it"
    assert f"add --{option} 'their files/it'" in command(verb, log, "--grader", NAME).stderr
    instead = ["--no-errata"] if option == "errata" else ["--prompts", "builtin"]
    assert command(verb, log, "--grader", NAME, *instead).exit_code == 0
