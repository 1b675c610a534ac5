import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from inspect_widesearch import InputError
from inspect_widesearch.agent.search import KEYS
from support.models import call, model, script
from support.runs import RIGHT, record_of, run, score_of, tool_results, whole_text

KEY = "search-key-0123456789"


@pytest.fixture
def engine(site, monkeypatch):
    """Answers for all three providers on loopback, where Inspect's own clients are sent."""
    page = f"{site}/lighthouses/"
    hit = {
        "url": page,
        "link": page,
        "title": "Lighthouses",
        "content": "A list",
        "snippet": "A list",
        "score": 1,
    }
    found = {"query": "", "answer": f"See {page}", "images": [], "response_time": 1}
    found |= {"results": [hit], "citations": [hit | {"id": "1", "text": "A list"}], "items": [hit]}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers["Content-Length"] or 0))
            self.send_response(server.status if KEY in f"{self.headers}{self.path}" else 401)
            self.end_headers()
            self.wfile.write(json.dumps(found if server.status == 200 else {}).encode())

        do_POST = do_GET

    send = httpx.AsyncHTTPTransport.handle_async_request

    async def to_loopback(transport, request):
        if request.url.host != "127.0.0.1":
            request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=server.server_port)
        return await send(transport, request)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", to_loopback)
    for names in KEYS.values():
        for name in names:
            monkeypatch.setenv(name, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status = 200
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def searcher(messages, tools):
    if not tools:
        return "yes"
    return call("web_search", query="lighthouses") if len(messages) == 2 else call("submit", answer=RIGHT)


@pytest.mark.parametrize("provider", ["tavily", "exa", "google"])
def test_search_leads_to_the_demo_site_and_takes_no_step(data, site, engine, provider):
    log = run(data, model(searcher), options={"search": provider, "max_steps": 2})
    (sample,) = log.samples
    assert f"{site}/lighthouses/" in str(tool_results(sample)[0].content)
    assert (record_of(sample).stop, record_of(sample).effort.steps) == ("submitted", 2)
    assert KEY not in whole_text(log)


def test_a_search_service_that_fails_leaves_the_trial_unscored_and_its_key_out_of_the_log(data, engine):
    engine.status = 403
    log = run(data, model(searcher), options={"search": "exa"})
    assert "The exa search failed" in log.samples[0].error.message
    assert score_of(log.samples[0]).reason == "trial_failed"
    assert KEY not in whole_text(log)


def test_an_empty_google_search_warns_of_the_quota(data, engine):
    engine.status = 429
    (sample,) = run(data, model(searcher), options={"search": "google"}).samples
    assert any(
        event.event == "logger" and "used-up quota" in event.message.message for event in sample.events
    )


def test_a_query_that_the_service_rejects_is_the_models_problem(data, engine):
    engine.status = 400
    (sample,) = run(data, model(searcher), options={"search": "tavily"}).samples
    assert "rejected this query" in tool_results(sample)[0].error.message
    assert score_of(sample).value["success_rate"] == 1


def test_a_missing_key_is_reported_before_the_run(data, monkeypatch):
    monkeypatch.delenv("GOOGLE_CSE_ID", raising=False)
    monkeypatch.setenv("GOOGLE_CSE_API_KEY", KEY)
    with pytest.raises(InputError, match="search=google needs GOOGLE_CSE_ID"):
        run(data, script(), options={"search": "google"})


def test_native_search_is_refused_for_a_provider_without_one(data):
    log = run(data, script(), options={"search": "native"})
    assert "has no search of its own" in log.error.message
    assert not log.samples
