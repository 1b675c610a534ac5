"""Settings and fixtures for every test.

Inspect and the package are imported only inside fixtures, since xdist reads this file before it starts its
workers, and they would all wait for the import.
"""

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
    """Turn off Inspect's display, control server and trace file, which no test reads.

    Even without a display, Inspect lays out its results and highlights tracebacks, and that is most of a
    small run's time.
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

    # pytest's own `mktemp` is slow, since it lists every earlier test's folder to number the next.
    for name in ("WIDESEARCH_CACHE_DIR", "INSPECT_LOG_DIR"):
        monkeypatch.setenv(name, tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    # Inspect caches each model by its name, so the model would keep the URL of an earlier test's server.
    _models.clear()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def data(tmp_path):
    """Return a folder that holds one small task."""
    from support.runs import rivers

    return rivers(tmp_path / "data")


@pytest.fixture
def site():
    from support.almanac import serve

    with serve() as url:
        yield url
