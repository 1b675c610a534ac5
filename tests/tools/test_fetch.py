import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.cli.demo.site import serve
from inspect_widesearch.tools import toolbox
from inspect_widesearch.tools.fetch import ALLOW_PRIVATE
from inspect_widesearch.tools.output import MAX_CHARACTERS
from inspect_widesearch.tools.sandbox import LOCAL_IS_ONLINE
from support import copier
from support.archives import articles, write_zim
from support.commands import fetch_servers
from support.models import call, grader, model, script
from support.pages import HTML, pdf
from support.runs import RIGHT, figures, run, score_of, tool_results, whole_text
from support.shared import needs_shared

FETCH = {"fetch": True}
SUBMIT = call("submit", answer=RIGHT)


def test_pages_keep_their_links_tables_and_script_and_share_one_process(data):
    pages = {
        # Each names a narrower encoding than it uses, as real pages do.
        "/gbk": ("text/html", '<meta charset="gb2312"><p>朱镕基</p>'.encode("gbk")),
        "/euc-kr": (
            "text/html",
            '<meta http-equiv="Content-Type" content="text/html; charset=euc-kr">똠방'.encode("cp949"),
        ),
        "/a/b": (
            "text/html",
            b'<script>var x</script><a href="../c_d" title="t">up</a> <a href="http://[">odd</a>',
        ),
        "/deep": ("text/html", b"<span>" * 250 + b"bottom"),
        "/pdf": ("application/pdf", pdf([(20, 300, "Alder 3")])),
    }
    paths = [*pages, "/lighthouses/", "/lighthouses/member/0", "/nowhere"]
    processes = set()
    with serve(pages) as site:

        def respond(messages, tools):
            processes.update(fetch_servers())
            step = len(messages) // 2 - 1
            return call("fetch", url=site + paths[step]) if step < len(paths) else SUBMIT

        log = run(data, model(respond), options=FETCH)
    gbk, euc_kr, links, deep, document, listing, member, nowhere = tool_results(log.samples[0], "fetch")
    assert "朱镕基" in gbk.text and "똠방" in euc_kr.text and "bottom" in deep.text
    assert f"[up]({site}/c_d)" in links.text and "var x" not in links.text
    assert f"[Next page]({site}/lighthouses/?page=2)" in listing.text
    assert "| First lit | 1851-06-12 |" in member.text
    assert "404" in nowhere.error.message and document.text.endswith("Alder 3")
    assert "HTTP Request" not in whole_text(log)
    assert len(processes) == 1
    assert fetch_servers() == []


def test_a_long_page_is_read_to_its_end_in_bounded_parts(data):
    page = "".join(f"<p>第{n}行</p>" for n in range(6000))
    with serve({"/long": ("text/html; charset=utf-8", page.encode())}) as site:

        def respond(messages, tools):
            onward = re.search(r"start_index of (\d+)", messages[-1].text)
            if messages[-1].role == "tool" and not onward:
                return SUBMIT
            return call(
                "fetch", url=f"{site}/long", max_length=999_999, start_index=int(onward[1]) if onward else 0
            )

        log = run(data, model(respond), options=FETCH)
    parts = [result.text for result in tool_results(log.samples[0], "fetch")]
    assert len(parts) == 3 and max(map(len, parts)) <= MAX_CHARACTERS
    text = "".join(part.partition(":\n")[2].partition("\n\n<error>")[0] for part in parts)
    assert re.findall(r"第(\d+)行", text) == [str(n) for n in range(6000)]


@pytest.mark.parametrize("fetch", [True, "stock"])
def test_private_addresses_are_refused_outside_the_demo(data, site, monkeypatch, fetch):
    monkeypatch.delenv(ALLOW_PRIVATE)
    log = run(data, script(call("fetch", url=site), SUBMIT), options={"fetch": fetch})
    assert "not a public address" in tool_results(log.samples[0])[0].error.message


def test_stock_is_mcp_server_fetch_with_its_own_description_and_defaults(data):
    commands, page = [], ("text/html", b"<html><p>" + b"The tower is old. " * 2000)

    def respond(messages, tools):
        commands.extend(server.cmdline() for server in fetch_servers())
        steps = [call("fetch", url=f"{site}/p"), call("fetch", url=f"{site}/p", max_length=999_999), SUBMIT]
        return steps[len(messages) // 2 - 1]

    with serve({"/p": page}) as site:
        log = run(data, model(respond), options={"fetch": "stock"})
    usual, longest = (result.text for result in tool_results(log.samples[0], "fetch"))
    assert "start_index of 5000 " in usual and "start_index of 20000 " in longest
    assert commands[0][1:] == ["-P", "-m", "mcp_server_fetch", "--ignore-robots-txt", "--allow-private-ips"]
    offered = next(event.tools for event in log.samples[0].events if event.event == "model")
    (fetch,) = [tool for tool in offered if tool.name == "fetch"]
    assert list(fetch.parameters.properties) == ["url", "max_length", "start_index", "raw"]
    assert "HTTP Request" not in whole_text(log) and "Fetches a URL from the internet" in whole_text(log)


def test_an_archive_gives_what_the_served_page_gives_and_the_local_sandbox_warns(data, tmp_path, monkeypatch):
    rows = "".join(f"<tr><td><a href=T{n}>第{n}镇</a><td>{n}<sup>2</sup>" for n in range(900))
    pages = {"/wiki/List": f"<table><tr><th>Town<th>Gold{rows}</table>", "/wiki/T7": "<p>Seven"}
    monkeypatch.setattr(toolbox.logger, "warning", (warnings := []).append)
    with serve({path: (HTML, html.encode()) for path, html in pages.items()}) as site:
        url = f"{site}/wiki/List"
        more = [{}, {"start_index": 9000}, {"find": "第7镇"}, {"raw": True, "max_length": 99}, {"url": "T7"}]
        agent = script(*(call("fetch", **{"url": url} | arguments) for arguments in more), SUBMIT)
        live = run(data, agent, options=FETCH)
    assert LOCAL_IS_ONLINE not in warnings
    stored = {path.removeprefix("/wiki/"): html for path, html in pages.items()}
    frozen = run(data, agent, options=FETCH | {"web": write_zim(tmp_path / "a.zim", stored, f"{site}/wiki/")})
    texts = [[result.text for result in tool_results(log.samples[0], "fetch")] for log in (live, frozen)]
    assert texts[0] == texts[1] and texts[0][-1] == f"Contents of {site}/wiki/T7:\nSeven"
    assert warnings.count(LOCAL_IS_ONLINE) == 1


@needs_shared
def test_an_agent_that_only_copies_gets_real_tables_right(tmp_path):
    chosen = [article for article in articles() if copier.problem_from(article)][:3]
    write_plain(tmp_path, list(map(copier.problem_from, chosen)))
    with copier.serve_articles({article["title"]: article["html"] for article in chosen}):
        options = FETCH | {"search": "searxng", "rules": "corrected"}
        log = run(
            tmp_path, copier.copier(), options=options, model_roles={"grader": grader(copier.unforgiving)}
        )
    assert figures(log)["all/item_f1/avg"] >= 0.95


@pytest.fixture
def endless():
    """Pages that never finish: `/slow` drips and `/fast` pours, until the reader hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            with suppress(OSError):
                for _ in range(600):
                    self.wfile.write(b"x" if self.path == "/slow" else b"x" * 1_000_000)
                    time.sleep(0.1 if self.path == "/slow" else 0)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_page_that_never_finishes_costs_one_call(data, site, endless):
    steps = [call("fetch", url=url) for url in (f"{endless}/slow", f"{endless}/fast", site)]
    log = run(data, script(*steps, SUBMIT), options=FETCH | {"command_timeout": 5})
    slow, fast, after = tool_results(log.samples[0], "fetch")
    assert "did not finish loading in 5 seconds" in slow.error.message
    assert "is over 20,000,000 bytes" in fast.error.message
    assert "almanac" in after.text
    assert score_of(log.samples[0]).value["success_rate"] == 1


def test_a_fetch_server_that_dies_is_started_again_unseen_by_the_model(data, site):
    def respond(messages, tools):
        if len(messages) > 2:
            return SUBMIT
        (server,) = fetch_servers()
        server.kill()
        return call("fetch", url=site)

    (sample,) = run(data, model(respond), options=FETCH).samples
    assert "almanac" in tool_results(sample)[0].text
    assert any(event.event == "info" and "fetch server was lost" in event.data for event in sample.events)
    assert score_of(sample).value["success_rate"] == 1
    assert fetch_servers() == []
