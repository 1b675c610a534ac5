"""A trial's sandbox: its configuration, its container, and its firewall."""

from inspect_widesearch.tools.sandbox.container import container_name, require_running
from inspect_widesearch.tools.sandbox.firewall import load_firewall
from inspect_widesearch.tools.sandbox.spec import (
    COMPOSE_FILE,
    LOCAL_IS_ONLINE,
    require_same_sandbox,
    require_sandbox,
    sandbox_spec,
)

__all__ = [
    "COMPOSE_FILE",
    "LOCAL_IS_ONLINE",
    "container_name",
    "load_firewall",
    "require_running",
    "require_same_sandbox",
    "require_sandbox",
    "sandbox_spec",
]
