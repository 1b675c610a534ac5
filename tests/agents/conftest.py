import pytest
import tiktoken

from support.trials import Trials


@pytest.fixture(autouse=True)
def plain_tracebacks(monkeypatch):
    """Inspect draws a panel of source lines for each refused request, which takes longer than the trial."""
    monkeypatch.setattr("inspect_ai._util.rich.rich_traceback", lambda *args, **kwargs: "")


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
