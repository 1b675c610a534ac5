"""`widesearch serve`, through the real MCP client."""

import subprocess
import sys

import anyio
import httpx
import psutil
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from inspect_widesearch.cli.serve import mcp_server, serve
from inspect_widesearch.tools.fetch import fetch_tool
from inspect_widesearch.tools.search import search_tool
from inspect_widesearch.training import open_web
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.archives import write_zim
from support.commands import free_port
from support.search_services import COPY, KEY, search_services
from support.sites import serving

pytestmark = pytest.mark.anyio

WIKI = "https://en.wikipedia.org/wiki/"
COMMAND = [sys.executable, "-c", "from inspect_widesearch.cli import main; main()", "serve"]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    pages = {"Reef": "<p>Coral grows by the <a href=Lagoon>lagoon</a>.", "Lagoon": "<p>Still water."}
    return write_zim(tmp_path_factory.mktemp("serve") / "a.zim", pages)


async def said(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    return f"FAILED {content.text}" if result.is_error else content.text


async def test_the_tools_are_described_as_in_a_task_and_give_the_same_text(archive):
    async with open_web(archive) as web, Client(mcp_server(web, with_search=True)) as client:
        served = (await client.list_tools()).tools
        for tool, ours in zip(served, (search_tool(web), fetch_tool(web.fetch)), strict=True):
            arguments = {name: each["description"] for name, each in tool.input_schema["properties"].items()}
            assert (tool.name, tool.description) == (ours.name, ours.description)
            assert arguments == {name: each.description for name, each in ours.parameters.properties.items()}
        assert await said(client, "web_search", query="coral") == await web.search("coral")
        assert await said(client, "fetch", url=f"{WIKI}Reef") == await web.fetch(f"{WIKI}Reef")
        missing = await said(client, "fetch", url=f"{WIKI}Atoll")
    assert missing.startswith(f"FAILED Failed to fetch {WIKI}Atoll - It is not in the archive.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--web", "gone.zim"], "Cannot read the archive"),
        (["--web", "synthetic:x"], "names no seed"),
        (["--search", "serper"], "needs SERPER_API_KEY"),
        (["--web", "a.zim", "--search", "serper"], "cannot be combined"),
    ],
)
def test_what_cannot_be_served_is_refused_at_the_start(arguments, message):
    result = CliRunner().invoke(serve, arguments, env={"SERPER_API_KEY": None})
    assert result.exit_code == 1 and message in result.output


@pytest.mark.program
async def test_stdio_serves_the_live_web_but_no_gold_no_private_address_and_no_key():
    with search_services() as services, serving({}) as (site, requests):
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "--search", "tavily"], env=services.env
        )
        async with Client(server) as client:
            hits = await said(client, "web_search", query="leaky")
            private = await said(client, "fetch", url=site)
            gold = await said(client, "fetch", url=f"{site}/?mirror={COPY}")
            services.fault = "key"
            refused = await said(client, "web_search", query="fine")
    assert hits.count("https://") == 9 and COPY not in hits
    assert "not a public address" in private and "known copy" in gold and requests == []
    assert refused.startswith("FAILED") and "HTTP 401" in refused and KEY not in refused


@pytest.mark.program
@pytest.mark.parametrize("host", [None, "127.0.0.2"])
async def test_http_serves_clients_of_either_protocol_but_no_other_sites_page(archive, monkeypatch, host):
    monkeypatch.delenv(ALLOW_PRIVATE, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    port = free_port()
    options = ["--web", archive, "--port", str(port), *(["--host", host] if host else [])]
    ip = host or "127.0.0.1"
    url = f"http://{ip}:{port}/mcp"

    def status(**headers):
        client = {"name": "page", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        headers["Accept"] = "application/json, text/event-stream"
        return httpx.post(url, json=body, headers=headers, timeout=60).status_code

    with subprocess.Popen([*COMMAND, *options]) as process:
        try:
            while not (listening := psutil.Process(process.pid).net_connections("tcp")):
                assert process.poll() is None
                await anyio.sleep(0.05)
            assert [tuple(each.laddr) for each in listening] == [(ip, port)]
            async with Client(url) as one, Client(url, mode="legacy") as other:
                assert f"{WIKI}Reef" in await said(one, "web_search", query="coral")
                assert "Still water." in await said(other, "fetch", url=f"{WIKI}Lagoon")
            for origin in ("http://site.example", "null", f"http://{ip}.site.example:{port}"):
                assert status(Origin=origin) == 403
            # A page whose own name was pointed at this machine sends that name in both headers.
            assert status(Origin=f"http://site.example:{port}", Host=f"site.example:{port}") in (403, 421)
            assert status(Origin=f"http://{ip}:{port}") == status(Origin="http://localhost:6274") == 200
            assert status(Host=f"trainer.example:{port}") == (200 if host else 421)
        finally:
            process.terminate()
