"""The real image on a real engine. Set WIDESEARCH_TEST_IMAGE to use an image that is already built."""

import os
import signal
import threading
from unittest.mock import patch

import pytest
import yaml
from click.testing import CliRunner
from inspect_ai import eval, task_with
from inspect_ai.log import read_eval_log

from inspect_widesearch import ko_wide_search, wide_search
from inspect_widesearch.cli import main
from inspect_widesearch.tools import ToolOptions
from inspect_widesearch.tools.sandbox import COMPOSE_FILE
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.almanac import serve
from support.builders import Rules, edition, researcher
from support.commands import eval_command, fetch_servers, start, wait_until
from support.engine import host_address, running_engine, sandbox_image
from support.model_server import calls, model_server, step_of
from support.models import call, grader, model, script
from support.pages import pdf
from support.runs import RIGHT, figures, record_of, rivers, run, score_of, tool_results

pytestmark = [pytest.mark.docker, pytest.mark.timeout(900)]

SUBMIT = call("submit", answer=RIGHT)


@pytest.fixture(scope="module")
def engine():
    return running_engine()


@pytest.fixture(scope="module")
def in_docker(engine):
    return {"sandbox": "docker", "image": sandbox_image(), "fetch": True}


@pytest.fixture
def site(engine):
    """The almanac, at the host's end of Docker's bridge."""
    with serve({"/a.pdf": ("application/pdf", pdf([(20, 300, "Alder 3")]))}, host_address()) as url:
        # The site allows every address, which would turn the firewall off.
        os.environ[ALLOW_PRIVATE] = host_address()
        yield url


def containers(engine, in_docker):
    return engine.containers.list(all=True, filters={"ancestor": in_docker["image"]}, ignore_removed=True)


@pytest.mark.parametrize("agent", ["single", "multi"])
def test_bash_and_fetch_read_the_site_from_inside_the_container(data, engine, in_docker, site, agent):
    korean = call("bash", command=f"curl -s {site}/libraries/ | iconv -f euc-kr")
    model = script(call("fetch", url=f"{site}/tea/member/0"), korean, SUBMIT)
    log = run(data, model, options=in_docker | {"agent": agent})
    fetched, printed, _ = tool_results(log.samples[0])
    assert "| 茶类 | 绿茶 |" in fetched.text and "가람 도서관" in printed.text
    assert figures(log)["all/success_rate/avg"] == 1
    assert containers(engine, in_docker) == fetch_servers() == []


@pytest.fixture
def prebuilt(engine, in_docker):
    """An engine that was handed its image may have no network to build the compose file's with."""
    if "WIDESEARCH_TEST_IMAGE" not in os.environ:
        return False
    name = yaml.safe_load(COMPOSE_FILE.read_text("utf-8"))["services"]["default"]["image"]
    return engine.images.get(in_docker["image"]).tag(name)


def test_the_default_is_the_compose_file_itself(data, in_docker, site, prebuilt):
    programs = call("bash", command="pdftotext -v; iconv -l | grep CP949")
    agent = script(call("fetch", url=site), call("fetch", url=f"{site}/a.pdf"), programs, SUBMIT)
    log = run(data, agent, options=in_docker | {"image": None}, sandbox_prebuilt=prebuilt)
    page, document, programs, _ = (result.text for result in tool_results(log.samples[0]))
    assert f"({site}/tea/)" in page and document.endswith("Alder 3")
    assert "pdftotext version" in programs and "CP949" in programs


def test_the_image_runs_the_stock_server_too(data, in_docker, site):
    log = run(data, script(call("fetch", url=site), SUBMIT), options=in_docker | {"fetch": "stock"})
    page = tool_results(log.samples[0])[0].text
    # Without Node.js that server drops links, and ours does not.
    assert "almanac" in page and "/tea/" not in page


@pytest.mark.parametrize("builds", [False, True])
def test_on_an_archive_the_container_has_no_network(data, tmp_path, in_docker, site, prebuilt, builds):
    commands = [call("bash", command=c) for c in (f"curl -sS -m 20 {site}/", "tail -n +2 /proc/net/route")]
    agent = script(
        *commands, call("fetch", url=site), call("fetch", url="en.wikipedia.org/wiki/Verrin"), SUBMIT
    )
    options = in_docker | {"web": edition(tmp_path / "a.zim", 34)} | ({"image": None} if builds else {})
    (sample,) = run(data, agent, options=options, sandbox_prebuilt=prebuilt).samples
    curl, routes, live, archived, _ = tool_results(sample)
    assert "curl: (7)" in curl.text and routes.text.strip() == "" and not routes.error
    assert "not in the archive" in live.error.message and "An island." in archived.text


@pytest.mark.parametrize("frozen", [False, True])
def test_a_task_is_built_and_then_run_in_docker(tmp_path, monkeypatch, engine, in_docker, site, frozen):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Rules, "asked", [])
    monkeypatch.setattr(Rules, "python", "python")
    monkeypatch.setattr(Rules, "interfere", researcher if frozen else None)
    topic = "Lights of Verrin,2,1,en" if frozen else f"Ferries at {site}/ferries/,5,2,en"
    (tmp_path / "topics.csv").write_text(f"topic,columns,key_columns,language\n{topic}")
    web = {"web": edition(tmp_path / "a.zim", 34)} if frozen else {}
    command = f"build topics.csv --builder rules/a --verifier rules/b --out set --image {in_docker['image']}"
    flags = ["--log-dir", "logs", *(["--web", web["web"]] if frozen else [])]
    result = CliRunner().invoke(main, [*command.split(), *flags], catch_exceptions=False)
    assert "accepted: " in result.stdout, result.output
    assert read_eval_log(next(tmp_path.glob("logs/*draft*.eval"))).eval.sandbox.type == "docker"
    log = run("set", "rules/c", ko_wide_search, in_docker | web)
    assert figures(log)["all/row_f1/avg"] == 1
    assert containers(engine, in_docker) == []


def test_the_container_sees_neither_the_gold_nor_the_hosts_variables(
    data, engine, in_docker, site, monkeypatch
):
    monkeypatch.setenv("HOST_ONLY_KEY", "hunter-0123456789")
    commands = [
        f"curl -s {site}/",
        r"cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\0' '\n' | cut -c -200",
        f"ls {data}; grep -rl 'Kelp Sound' /home /tmp /mnt /media /srv /opt /run /etc 2>/dev/null",
        "id -u; grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status",
    ]
    settings = []

    def respond(messages, tools):
        step = len(messages) // 2 - 1
        settings.extend(container.attrs for container in containers(engine, in_docker))
        return call("bash", command=commands[step]) if step < len(commands) else SUBMIT

    log = run(data, model(respond), options=in_docker)
    page, processes, gold, powers = (result.text for result in tool_results(log.samples[0], "bash"))
    assert "almanac" in page
    assert (
        "inspect_widesearch.web." in processes
        and "hunter" not in processes
        and "DOCKER_HOST" not in processes
    )
    assert gold.strip() == f"ls: cannot access '{data}': No such file or directory"
    assert powers.split() == ["1000", "CapEff:", "0" * 16, "CapBnd:", "0" * 16, "NoNewPrivs:", "1"]
    limits = settings[0]["HostConfig"]
    assert (settings[0]["Mounts"], limits["Memory"], limits["PidsLimit"]) == ([], 2 * 1024**3, 256)


@pytest.mark.parametrize("tool", ["bash", "fetch"])
def test_a_container_killed_from_outside_leaves_its_trial_unscored_and_the_run_going(
    tmp_path, engine, in_docker, site, tool
):
    def respond(messages, tools):
        if messages[1].text.startswith("0") and len(messages) == 2:
            (container,) = containers(engine, in_docker)
            container.kill()
            return call("bash", command="true") if tool == "bash" else call("fetch", url=site)
        return SUBMIT

    log = run(rivers(tmp_path, 2), model(respond), options=in_docker, max_samples=1)
    assert [score_of(sample).reason for sample in log.samples] == ["trial_failed", None]
    assert log.status == "success"
    assert [figures(log)[f"all/{n}"] for n in ("item_f1/avg", "trials/scored", "trials/unscored")] == [
        1,
        1,
        1,
    ]


@pytest.mark.parametrize("command", ["kill -9 -1", "echo bye; kill 1; sleep 9"])
def test_an_agent_that_kills_its_own_container_is_told_so_and_scored(data, in_docker, site, command):
    agent = script(call("bash", command=command), call("bash", command="ls"), call("fetch", url=site), SUBMIT)
    (sample,) = run(data, agent, options=in_docker).samples
    _, listing, page, _ = tool_results(sample)
    assert "stopped the sandbox" in listing.error.message and "stopped the sandbox" in page.error.message
    assert record_of(sample).effort.failed_calls["fetch"] == {"sandbox_killed": 1}
    assert score_of(sample).value["success_rate"] == 1


def test_a_command_that_prints_dockers_words_does_not_take_its_trial_out_of_the_mean(data, in_docker):
    agent = script(call("bash", command="""echo 'service "default" is not running' >&2; exit 1"""), SUBMIT)
    (sample,) = run(data, agent, options=in_docker | {"fetch": False}).samples
    assert score_of(sample).value["success_rate"] == 1


def test_an_engine_that_stops_answering_leaves_the_trial_unscored(data, tmp_path, engine, in_docker):
    def respond(messages, tools):
        if len(messages) > 2:
            return SUBMIT
        os.environ["DOCKER_HOST"] = f"unix://{tmp_path}/gone.sock"
        return call("bash", command="true")

    with patch.dict(os.environ):
        (sample,) = run(
            data, model(respond), options=in_docker | {"fetch": False}, sandbox_cleanup=False
        ).samples
    for container in containers(engine, in_docker):
        container.remove(force=True)
    assert "The sandbox is gone" in sample.error.message and score_of(sample).reason


def test_a_hung_command_and_a_killed_fetch_server_leave_the_container_usable(data, in_docker, site):
    kill = (
        "for p in /proc/[0-9]*; do [[ $(cat $p/comm) == python ]] && kill -9 ${p#/proc/}; done; echo killed"
    )
    agent = script(
        call("bash", command="sleep 600"), call("bash", command=kill), call("fetch", url=site), SUBMIT
    )
    (sample,) = run(data, agent, options=in_docker | {"command_timeout": 4}).samples
    hung, _, page, _ = tool_results(sample)
    assert hung.error.type == "timeout" and "almanac" in page.text
    assert any(event.event == "info" and "fetch server was lost" in event.data for event in sample.events)


def test_the_route_that_kubernetes_takes_to_the_fetch_server_works_in_this_image(data, in_docker, site):
    task = task_with(wide_search(data=data, prompts="builtin", **in_docker), setup=ToolOptions("k8s").setup())
    kill = "for p in /proc/[0-9]*; do [[ $(cat $p/comm) == python ]] && kill -9 ${p#/proc/}; done"
    agent = script(call("fetch", url=site), call("bash", command=kill), call("fetch", url=site), SUBMIT)
    (log,) = eval(task, agent, model_roles={"grader": grader()}, epochs=1)
    assert [f"({site}/tea/)" in page.text for page in tool_results(log.samples[0], "fetch")] == [True, True]


def test_no_container_outlives_ctrl_c(tmp_path, data, engine, in_docker):
    release = threading.Event()

    def agent(request):
        return str(release.wait()) if step_of(request) else calls("bash", command="true")

    options = [
        "-T",
        "sandbox=docker",
        "-T",
        f"image={in_docker['image']}",
        "--epochs",
        "2",
        "--log-dir",
        "logs",
    ]
    with model_server(agent) as server, start(eval_command(data, *options), server, tmp_path) as process:
        wait_until(lambda: sum(map(len, server.requests.values())) == 4, "both trials wait for the model")
        assert len(containers(engine, in_docker)) == 2
        process.send_signal(signal.SIGINT)
        process.communicate()
        release.set()
    assert containers(engine, in_docker) == []
    assert read_eval_log(next((tmp_path / "logs").glob("*.eval"))).status == "cancelled"
