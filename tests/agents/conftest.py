import ssl

import pytest
import tiktoken

from support.trials import Trials


@pytest.fixture(autouse=True)
def no_certificates(monkeypatch):
    """No server here has TLS, and each new client would spend 50 ms on reading certificates."""
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *args, **kwargs: None)


@pytest.fixture(scope="session")
def trials():
    with Trials() as trials:
        yield trials


@pytest.fixture
def trial(trials, monkeypatch):
    """Runs one trial, and returns its `Trial`."""

    def no_download(name):
        raise AssertionError(f"The vocabulary {name} was asked for.")

    monkeypatch.setattr(tiktoken, "get_encoding", no_download)
    return trials
