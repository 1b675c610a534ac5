"""The typed record of a trial: what its agents said, what they called, and what they were given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from inspect_ai.model import ChatMessageAssistant, ModelOutput
from inspect_ai.tool import ToolCallError, ToolInfo

SUB_AGENTS_TOOL = "create_sub_agents"

CallKind = Literal["tool", "submit", "delegation", "provider"]
"""A `delegation` runs another agent. A `provider` call runs within a reply, as a provider's search does."""


class Hidden(StrEnum):
    """A reason why the record lacks some of what the agent read."""

    HOSTED_AGENT = "hosted_agent"
    PROVIDERS_SEARCH = "providers_search"
    NOT_TEXT = "not_text"
    """A result was an image, or a part of an imported conversation could not be read."""
    SUB_AGENTS = "sub_agents"
    """An imported conversation has its sub-agents' reports, but not the pages that they read."""


class Page(NamedTuple):
    """Text that came from one URL. It may be a part of the page, or a search hit's snippet."""

    url: str
    text: str


@dataclass(frozen=True)
class Request:
    """One request to a model, whether or not it brought a reply."""

    model: str
    tools: Sequence[ToolInfo]
    """The tools that were offered in the request."""
    output: ModelOutput
    sub_agent: str | None
    """The id of the sub-agent that made the request, or None for the lead."""
    is_reply: bool
    """True for a step of an agent. It is False for an error, an overflow, or a summary for compaction."""
    error: str | None = None
    cancelled: bool = False
    """True if something on our side, such as a time limit, ended the request."""


@dataclass(frozen=True)
class Result:
    """What a call gave back."""

    text: str
    pages: Sequence[Page] | None = None
    """The pages that one of our web tools quoted in the text, or None if another tool wrote it."""
    citations: str = ""
    """The citations that came with the text, written out."""
    error: ToolCallError | None = None
    crashed: bool = False
    """True if the tool raised an error that Inspect does not pass on to the model."""


@dataclass(eq=False)
class Call:
    """One call of a tool. An imported result whose call is not recorded has a call without arguments."""

    id: str
    tool: str
    arguments: Mapping[str, Any]
    kind: CallKind
    sub_agent: str | None = None
    """The id of the sub-agent that made the call, or None for the lead."""
    result: Result | None = None
    """None if the call was never run, or if its result is not recorded."""
    over_budget: bool = False
    """True if the call did not run because the trial's budget was spent. It then has no result."""
    ran_in_inspect: bool = False
    """False for a call that a provider, a bridged agent or another harness ran by itself."""


class Citation(NamedTuple):
    """A page that a provider's own search cited in a reply."""

    url: str
    title: str
    quote: str
    """The page's own words. Only Anthropic gives them, so this is empty for the other providers."""


@dataclass
class Transcript:
    """One trial up to the start of its scoring, or one conversation that was imported from elsewhere."""

    requests: list[Request] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    """Every agent's calls, in the order in which they were asked for."""
    timeline: list[ChatMessageAssistant | Call] = field(default_factory=list)
    """What any model wrote, and each call that has a result, in the order in which they were finished."""
    citations: list[Citation] = field(default_factory=list)
    hidden: set[Hidden] = field(default_factory=set)
    sub_agents: int = 0
    """How many sub-agents were started."""
    limit: str | None = None
    """The kind of the last of Inspect's limits that the lead reached, such as `token` or `time`."""
    ran_out_of_tokens: bool = False
    """True if any agent reached a limit on tokens or on cost."""
    error: str | None = None
    """The message of the error with which the trial ended, if it did."""
    last_step_crashed: bool = False
    """True if the last thing that happened was a tool's crash, and not a request to a model."""
    seconds: float = 0
    reached_scoring: bool = False

    @property
    def replies(self) -> list[Request]:
        """The steps of the lead and of its sub-agents."""
        return [request for request in self.requests if request.is_reply]

    @property
    def lead_replies(self) -> list[Request]:
        return [reply for reply in self.replies if reply.sub_agent is None]

    @property
    def offered_tools(self) -> set[str]:
        """The names of the tools that were offered in any request."""
        return {tool.name for request in self.requests for tool in request.tools}
