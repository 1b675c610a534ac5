"""An agent's tools and sandbox, as the task options choose them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from inspect_ai.solver import Solver
from inspect_ai.util import SandboxEnvironmentSpec

from inspect_widesearch._util.options import Options, count, one_of, option, switch
from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.fetch import require_fetch
from inspect_widesearch.tools.mcp.file import read_mcp_file
from inspect_widesearch.tools.sandbox import require_sandbox, sandbox_spec
from inspect_widesearch.tools.search import NATIVE, PROVIDERS, require_provider
from inspect_widesearch.tools.toolbox import workspace_tools
from inspect_widesearch.web.archive import open_web


def _fetch_choice(name: str, value: object) -> None:
    if value != "stock" and not isinstance(value, int):
        raise InputError(f"{name} must be true, false or stock, not {value!r}.")


def _search_choice(name: str, value: str) -> None:
    if value:
        one_of(*PROVIDERS, NATIVE)(name, value)
    if value and value != NATIVE:
        require_provider(value)


@dataclass(frozen=True)
class ToolOptions(Options):
    """Use as `preflight(*w.checks())`, then `Task(setup=w.setup(), sandbox=w.sandbox_spec())`."""

    sandbox: str = option("docker", "`docker`, `k8s`, or `local`, which protects nothing.")
    image: str | None = option(None, "A prebuilt image to use in place of building ours.")
    command_timeout: int = option(120, "Seconds for one command, page or MCP call.", count)
    fetch: bool | str = option(
        True, "Offer the fetch tool. `-T fetch=stock` runs mcp-server-fetch in place of ours.", _fetch_choice
    )
    search: str | None = option(None, f"Add web search: {', '.join(PROVIDERS)} or {NATIVE}.", _search_choice)
    mcp: str | None = option(None, "An `mcpServers` JSON file, whose servers' tools are added.")
    block_leaks: bool = option(
        False, "Keep search and fetch from the known copies of the answer key.", switch
    )
    web: str | list[str] | None = option(None, "ZIM archives to search and fetch in place of the internet.")

    def checks(self) -> list[Callable[[], object]]:
        checks = super().checks()
        checks.insert(0, partial(require_sandbox, self.sandbox, self.image))
        if self.mcp:
            checks.append(partial(read_mcp_file, self.mcp))
        if self.web:
            checks += [self._require_nothing_live, partial(open_web, self.web)]
        elif self.fetch:
            checks.append(require_fetch)
        return checks

    def _require_nothing_live(self) -> None:
        live = {"search": self.search, "mcp": self.mcp, "fetch=stock": self.fetch == "stock"}
        if named := [f"`{name}`" for name, given in live.items() if given]:
            raise InputError(
                f"`web` cannot be combined with {' or '.join(named)}, which would reach the live web. "
                "An archive brings its own web_search and fetch, so drop one or the other."
            )

    def web_identity(self) -> str | None:
        """The archives' names, dates and ids, whatever their files are called. None for the live web."""
        return open_web(self.web).identity if self.web else None

    def sandbox_spec(self) -> SandboxEnvironmentSpec:
        return sandbox_spec(self.sandbox, self.image, network=not self.web)

    def setup(self) -> Solver:
        """A step that starts a sample's servers and puts all the tools in `state.tools`. It comes last."""
        return workspace_tools(**{name: value for name, value in vars(self).items() if name != "image"})
