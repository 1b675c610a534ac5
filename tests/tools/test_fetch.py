"""The fetch tool in whole runs. Each start of its server takes seconds, so several tests share one."""

import sys
from types import SimpleNamespace

import anyio
import mcp_server_fetch
import pytest
from inspect_ai.util import Store
from mcp import Client
from mcp_server_fetch.server import create_server

from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.tools import fetch_server
from inspect_widesearch.tools.use import read_tool_use
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support import copier
from support.archives import articles
from support.bombs import xlsx_of_shared_strings
from support.commands import fetch_servers
from support.models import call, grader, model, script
from support.pages import pdf
from support.runs import RIGHT, figures, rivers, run, score_of, tool_results, whole_text
from support.search_services import COPY
from support.shared import needs_shared
from support.sites import serving

SUBMIT = call("submit", answer=RIGHT)
HTML = {"Content-Type": "text/html"}
EUC_KR = '<meta http-equiv="Content-Type" content="text/html; charset=euc-kr">똠방'
PAGES = {
    # Each names a narrower encoding than it uses, as real pages do.
    "/gbk": (200, HTML, '<meta charset="gb2312"><p>朱镕基</p>'.encode("gbk")),
    "/euc-kr": (200, HTML, EUC_KR.encode("cp949")),
    "/a/b": (
        200,
        HTML,
        b'<script>var x</script><a href="../c_d" title="t">up</a> <a href="http://[">odd</a>',
    ),
    "/deep": (200, HTML, b"<span>" * 250 + b"bottom"),
    "/pdf": (200, {"Content-Type": "application/pdf"}, pdf([(20, 300, "Alder 3")])),
    "/long": (200, HTML, ("<meta charset=utf-8>" + "".join(f"<p>第{n}站</p>" for n in range(5000))).encode()),
    "/Private_equity_firms": (403, {}, b""),
    "/Connecticut_towns": (200, {"Content-Type": "image/png"}, b"\x89PNG"),
    "/bomb": (200, {}, xlsx_of_shared_strings()),
}


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """Fetches each page and some wrong addresses. Then the server is killed, and it fetches once more."""
    folder, processes, commands = tmp_path_factory.mktemp("fetch"), [], []
    with (
        pytest.MonkeyPatch.context() as patch,
        serving(PAGES) as (site, _),
        serving({}, "127.0.0.2") as (private, private_requests),
    ):
        patch.setenv(ALLOW_PRIVATE, "127.0.0.1")
        patch.setenv("WIDESEARCH_CACHE_DIR", str(folder / "cache"))
        urls = [site + path for path in PAGES]
        urls += [f"{site}/timeout", private, f"{site}/?mirror={COPY}", "Connecticut towns", f"{site}/deep"]

        def respond(messages, tools):
            step = len(messages) // 2 - 1
            if step < len(urls):
                processes.extend(fetch_servers())
                commands.append(" ".join(processes[-1].cmdline()))
            if step == len(urls) - 1:
                processes[-1].kill()
            return call("fetch", url=urls[step]) if step < len(urls) else SUBMIT

        log = run(
            rivers(folder), model(respond), options={"fetch": True}, log_dir=str(folder), display="none"
        )
    (sample,) = log.samples
    return SimpleNamespace(
        log=log,
        sample=sample,
        site=site,
        results=tool_results(sample, "fetch"),
        processes=processes,
        commands=commands,
        private_requests=private_requests,
    )


@pytest.mark.program
def test_pages_come_through_the_server_with_their_script_and_links(trial):
    gbk, euc_kr, links, deep, document = (result.text for result in trial.results[:5])
    assert "朱镕基" in gbk and "똠방" in euc_kr and "bottom" in deep and document.endswith("Alder 3")
    assert f"[up]({trial.site}/c_d)" in links and "var x" not in links


@pytest.mark.program
def test_a_long_part_is_not_cut_by_inspects_limit_on_output(trial):
    text = trial.results[5].text
    assert text.startswith("Contents of") and "start_index of" in text[-200:] and len(text) > 19_000


@pytest.mark.program
def test_each_failure_is_counted_by_the_cause_that_the_server_gave(trial):
    of_pages = ("http_403", "unreadable", "too_large")
    causes = (*of_pages, "http_404", "private_address", "blocked", "bad_arguments")
    assert read_tool_use(Store(trial.sample.store))["fetch"].failures == dict.fromkeys(causes, 1)
    assert trial.results[6].error.message.endswith("firms - The site answered with status code 403.")
    assert trial.private_requests == []


@pytest.mark.program
def test_a_trial_has_one_quiet_server_that_ends_with_it(trial):
    assert len({process.pid for process in trial.processes}) == 1 and fetch_servers() == []
    assert "HTTP Request" not in whole_text(trial.log)


@pytest.mark.program
def test_the_servers_command_fits_even_the_8191_characters_of_windows_shell(trial):
    assert max(map(len, trial.commands)) < 8191


@pytest.mark.program
def test_a_server_that_dies_is_started_again_unseen_by_the_model(trial):
    assert "bottom" in trial.results[-1].text
    assert any(e.event == "info" and "fetch server was lost" in e.data for e in trial.sample.events)
    assert score_of(trial.sample).value["success_rate"] == 1


@pytest.mark.program
def test_stock_is_mcp_server_fetch_with_its_own_description_and_defaults(data, monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "127.0.0.1")
    with serving({"/p": (200, HTML, b"<html><p>" + b"The tower is old. " * 2000)}) as (site, requests):
        steps = [call("fetch", url=f"{site}/p", **more) for more in ({}, {"max_length": 999_999})]
        steps.append(call("fetch", url=f"{site}/?mirror={COPY}"))
        log = run(data, script(*steps, SUBMIT), options={"fetch": "stock"})
    usual, longest, blocked = tool_results(log.samples[0], "fetch")
    assert "start_index of 5000 " in usual.text and "start_index of 20000 " in longest.text
    assert "known copy" in blocked.error.message and len(requests) == 2
    offered = next(event.tools for event in log.samples[0].events if event.event == "model")
    (fetch,) = [tool for tool in offered if tool.name == "fetch"]
    assert list(fetch.parameters.properties) == ["url", "max_length", "start_index", "raw"]
    assert "HTTP Request" not in whole_text(log) and "Fetches a URL from the internet" in whole_text(log)


def test_stock_refuses_a_private_address(monkeypatch):
    """The real server reads our arguments in this process, which spares the start of another."""
    results = []

    async def start(name, args, *_):
        monkeypatch.setattr(sys, "argv", [name, *args[args.index("-c") + 2 :]])
        return None, [None]

    async def serve(*settings):
        async with Client(create_server(*settings)) as client:
            results.append(await client.call_tool("fetch", {"url": site}))

    monkeypatch.delenv(ALLOW_PRIVATE, raising=False)
    monkeypatch.setattr(fetch_server, "_start", start)
    monkeypatch.setattr(mcp_server_fetch, "serve", serve)
    anyio.run(fetch_server.start_stock, "local", 30)
    with serving({}) as (site, requests):
        mcp_server_fetch.main()
    assert "not a public address" in results[0].content[0].text and requests == []


@needs_shared
def test_an_agent_that_only_copies_gets_real_tables_right_without_a_sandbox(tmp_path):
    chosen = [article for article in articles() if copier.problem_from(article)][:3]
    write_plain(tmp_path, list(map(copier.problem_from, chosen)))
    with copier.serve_articles({article["title"]: article["html"] for article in chosen}):
        options = {"fetch": True, "sandbox": "none", "search": "searxng", "rules": "corrected"}
        log = run(
            tmp_path, copier.copier(), options=options, model_roles={"grader": grader(copier.unforgiving)}
        )
    assert figures(log)["all/item_f1/avg"] >= 0.95
    offered = next(event.tools for event in log.samples[0].events if event.event == "model")
    assert log.eval.sandbox is None and [tool.name for tool in offered] == ["fetch", "web_search", "submit"]
