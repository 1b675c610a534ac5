"""`web` through whole runs."""

import pytest
from click.testing import CliRunner
from inspect_ai.agent import react
from inspect_ai.log import read_eval_log

from inspect_widesearch import InputError, deep_wide_search, task_tools, wide_search
from inspect_widesearch.analysis import read_results
from inspect_widesearch.cli import main
from inspect_widesearch.tools import toolbox
from inspect_widesearch.web.archive import open_archives
from support.archives import write_zim
from support.models import call, model, script
from support.own_tasks import write_deep
from support.runs import OFFLINE, RIGHT, record_of, rivers, run, tool_results

WIKI = "https://en.wikipedia.org/wiki/"
PAGES = {
    "Rivers_of_Verrin": "<table><tr><th>River<th>Km<tr><td><a href='Arle'>Arle</a><td>41</table>",
    "Arle": "<p>The Arle meets the sea at Port Verrin.</p>",
}
STEPS = [
    call("web_search", query='"rivers of Verrin" length'),
    call("fetch", url="en.wikipedia.org/wiki/Rivers_of_Verrin"),
    call("fetch", url=f"{WIKI}Arle", find="sea"),
    call("fetch", url=f"{WIKI}Brenn"),
]
SUBMIT = call("submit", answer=RIGHT)


@pytest.fixture(scope="module")
def zim(tmp_path_factory):
    return write_zim(tmp_path_factory.mktemp("web") / "verrin.zim", PAGES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="module")
def log(zim, folder):
    """Two trials of STEPS, and then of two searches that find nothing."""
    nothing = call("web_search", query="zeppelin")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WIDESEARCH_CACHE_DIR", str(folder / "cache"))
        agent, options = script(*STEPS, nothing, nothing, SUBMIT), {"web": zim, "fetch": True}
        return run(rivers(folder / "data"), agent, options=options, epochs=2, log_dir=str(folder))


def results(sample):
    return [m.error.message if m.error else m.text for m in tool_results(sample) if m.function != "submit"]


def test_an_agent_searches_and_fetches_the_archive_and_its_score_names_it(log, zim):
    hits, table, found, missing, *_ = results(log.samples[0])
    assert hits.startswith(f"1. Rivers of Verrin\n{WIKI}Rivers_of_Verrin\nRiver Km Arle 41")
    assert table.startswith(f"Contents of {WIKI}Rivers_of_Verrin:") and f"[Arle]({WIKI}Arle)" in table
    assert "Port Verrin" in found and "not in the archive" in missing
    assert results(log.samples[1]) == results(log.samples[0])
    record = record_of(log.samples[0])
    assert record.signature.web == open_archives(zim).identity
    assert record.effort.failed_calls == {"fetch": {"not_archived": 1}}


def test_a_sub_agent_and_an_agent_from_elsewhere_get_the_archive(data, zim):
    def team(messages, tools):
        step = sum(message.role == "assistant" for message in messages)
        if messages[1].text == "Look.":
            return call("submit", answer=messages[-1].text) if step else STEPS[0]
        return SUBMIT if step else call("create_sub_agents", sub_agents=[{"prompt": "Look.", "index": 0}])

    led = run(data, model(team), options={"web": zim, "agent": "multi"})
    foreign = run(data, script(STEPS[0], SUBMIT), options={"web": zim}, solver=react(tools=[task_tools()]))
    for log in (led, foreign):
        assert f"{WIKI}Rivers_of_Verrin" in tool_results(log.samples[0])[0].text


def test_deep_wide_search_runs_on_an_archive(zim, tmp_path):
    log = run(
        write_deep(tmp_path / "deep"), script(STEPS[0], SUBMIT), deep_wide_search, {"web": zim}, limit=1
    )
    assert f"{WIKI}Rivers_of_Verrin" in results(log.samples[0])[0]
    signature = record_of(log.samples[0]).signature
    assert (signature.rules, signature.web) == ("deep", open_archives(zim).identity)


def test_the_report_warns_of_a_search_that_mostly_found_nothing(log):
    assert record_of(log.samples[0]).effort.empty_calls == {"web_search": 2}
    assert "67% of the 6 calls to web_search found nothing" in " ".join(read_results(log).warnings)


def test_a_log_graded_again_still_names_its_archive(log, zim, folder, tmp_path):
    for number, gold in enumerate([[], ["--data", str(folder / "data")]]):
        graded = tmp_path / str(number)
        command = ["score", log.location, "--rules", "ko", "--log-dir", str(graded), *gold]
        assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
        again, _ = read_eval_log(next(graded.glob("*.eval"))).samples
        assert (record_of(again).signature.rules, record_of(again).signature.web) == (
            "ko",
            open_archives(zim).identity,
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search": "native"}, "`web` cannot be combined with `search`"),
        ({"mcp": "servers.json"}, "`web` cannot be combined with `mcp`"),
        ({"fetch": "stock"}, "`web` cannot be combined with `fetch=stock`"),
        ({"agent": "closed_book"}, "has no tools. Drop .*`web`"),
        ({"web": "gone.zim"}, "Cannot read the archive .*gone.zim"),
        ({"web": True}, "web must name one or more .zim files"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(data, zim, options, message):
    with pytest.raises(InputError, match=message):
        wide_search(data=data, **OFFLINE | {"web": zim} | options)


def test_an_archive_without_a_full_text_index_is_searched_by_title_with_a_warning(
    data, tmp_path, monkeypatch
):
    monkeypatch.setattr(toolbox.logger, "warning", (warnings := []).append)
    titles = write_zim(tmp_path / "titles.zim", PAGES, language=None)
    log = run(
        data, script(STEPS[0], call("web_search", query="sea"), SUBMIT), options={"web": titles}, epochs=2
    )
    by_title, by_text = results(log.samples[0])
    assert by_title.startswith("1. Rivers of Verrin") and by_text.startswith("No hits")
    for warning in ("titles.zim has no full-text index", "cannot promise a frozen web"):
        assert " ".join(warnings).count(warning) == 1
