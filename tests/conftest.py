"""Inspect and the package are imported only in fixtures, since xdist reads this before it starts workers."""

import gc
import signal
import tempfile

import pytest
from hypothesis import settings
from rich.live import Live

# A shell starts a background job with Ctrl-C ignored, and the programs that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The providers' clients hold millions of objects, which the collector would walk again and again.
gc.set_threshold(100_000, 20, 100)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_display():
    """Inspect would still lay out its results and highlight tracebacks: most of a small run's time.

    Its control server and its trace file are read by nothing here.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSPECT_DISPLAY", "none")
        patch.setenv("INSPECT_EVAL_CTL_SERVER", "false")
        patch.setenv("INSPECT_TRACE_LEVEL", "critical")
        patch.setattr(Live, "refresh", lambda self: None)
        patch.setattr("inspect_ai._util.rich.rich_traceback", lambda *args, **kwargs: "")
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test reads the user's cache or writes to the user's logs."""
    from inspect_ai.model._model import _models

    # `mktemp` lists every earlier test's folder to number the next.
    for name in ("WIDESEARCH_CACHE_DIR", "INSPECT_LOG_DIR"):
        monkeypatch.setenv(name, tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    # Inspect remembers a model, with the address of an earlier test's server, under its name.
    _models.clear()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def data(tmp_path):
    """A folder with one small task."""
    from support.runs import rivers

    return rivers(tmp_path / "data")


@pytest.fixture
def site():
    from support.almanac import serve

    with serve() as address:
        yield address
