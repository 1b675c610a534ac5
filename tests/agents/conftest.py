import pytest
import tiktoken

from support.model_server import AGENT, model_server
from support.runs import run


@pytest.fixture
def trial(data, monkeypatch):
    """Runs one trial through a real provider. Returns its sample, and the requests that the model got."""

    def no_download(name):
        raise AssertionError(f"The vocabulary {name} was asked for.")

    monkeypatch.setattr(tiktoken, "get_encoding", no_download)

    def trial(model, agent, options=None, **arguments):
        with model_server(agent) as server:
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            log = run(data, model, options=options, max_retries=0, **arguments)
        return log.samples[0], server.requests[AGENT]

    return trial
