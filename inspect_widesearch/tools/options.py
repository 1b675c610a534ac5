"""The task options that choose an agent's tools and sandbox."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from inspect_ai.solver import Solver
from inspect_ai.util import SandboxEnvironmentSpec

from inspect_widesearch._util.options import Options, count, one_of, option, switch
from inspect_widesearch.catalog.webs import PAGE_SECONDS, frozen_web
from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.mcp.file import read_mcp_file
from inspect_widesearch.tools.native_search import NATIVE
from inspect_widesearch.tools.sandbox import require_sandbox, sandbox_spec
from inspect_widesearch.tools.toolbox import NO_SANDBOX, workspace_tools
from inspect_widesearch.web.live import PROVIDERS, require_locale, require_provider
from inspect_widesearch.web.networks import allowed_networks


def _fetch_choice(name: str, value: object) -> None:
    if value != "stock" and not isinstance(value, int):
        raise InputError(f"{name} must be true, false or stock, not {value!r}.")


def _search_choice(name: str, value: str) -> None:
    if value == "google":
        raise InputError(
            "search=google is gone, since Google ends its Custom Search JSON API on 2027-01-01. "
            "search=serper gives Google's results."
        )
    if not value:
        return
    one_of(*PROVIDERS, NATIVE)(name, value)
    if value != NATIVE:
        require_provider(value)


@dataclass(frozen=True)
class ToolOptions(Options):
    """The options for a task's tools and sandbox.

    Call `preflight(*options.checks())`, and then build `Task(setup=options.setup(),
    sandbox=options.sandbox_spec())`.
    """

    sandbox: str = option(
        "docker", "`docker`, `k8s`, `local`, which protects nothing, or `none`, without bash."
    )
    image: str | None = option(None, "A prebuilt image to use in place of building ours.")
    command_timeout: int = option(PAGE_SECONDS, "Seconds for one command, page or MCP call.", count)
    fetch: bool | str = option(
        True, "Offer the fetch tool. `-T fetch=stock` runs mcp-server-fetch in place of ours.", _fetch_choice
    )
    search: str | None = option(None, f"Add web search: {', '.join(PROVIDERS)} or {NATIVE}.", _search_choice)
    search_locale: str | None = option(
        None,
        "The language and country to search in, such as `zh-TW`, or `none`. By default the task's.",
        require_locale,
    )
    mcp: str | None = option(None, "An `mcpServers` JSON file, whose servers' tools are added.")
    block_leaks: bool = option(True, "Keep the web tools from the known copies of the answer key.", switch)
    web: str | list[str] | None = option(None, "ZIM archives or `synthetic:SEED`, in place of the internet.")

    def checks(self) -> list[Callable[[], object]]:
        checks = super().checks()
        checks.insert(0, self._require_sandbox)
        if self.mcp:
            checks.append(partial(read_mcp_file, self.mcp))
        if self.web:
            checks += [self._require_nothing_live, partial(frozen_web, self.web)]
        else:
            checks.append(allowed_networks)
        return checks

    def _require_sandbox(self) -> None:
        if self.sandbox != NO_SANDBOX:
            require_sandbox(self.sandbox, self.image, network=not self.web)
        elif self.image or self.fetch == "stock":
            raise InputError("`image` and `fetch=stock` need a sandbox. Drop them, or set sandbox=docker.")

    def _require_nothing_live(self) -> None:
        live = {"search": self.search, "mcp": self.mcp, "fetch=stock": self.fetch == "stock"}
        if named := [f"`{name}`" for name, given in live.items() if given]:
            raise InputError(
                f"`web` cannot be combined with {' or '.join(named)}, which would reach the live web. "
                "It brings its own web_search and fetch, so drop one or the other."
            )

    def web_identity(self) -> str | None:
        """Return a name for the frozen web's content, not for its files, or None for the live web."""
        return frozen_web(self.web).identity if self.web else None

    def sandbox_spec(self) -> SandboxEnvironmentSpec | None:
        if self.sandbox == NO_SANDBOX:
            return None
        return sandbox_spec(self.sandbox, self.image, network=not self.web)

    def setup(self) -> Solver:
        """Return the last step of a task's setup, which starts a sample's servers and fills `state.tools`."""
        return workspace_tools(**{name: value for name, value in vars(self).items() if name != "image"})
