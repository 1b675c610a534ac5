"""The two benchmarks, as Inspect tasks."""

from inspect_ai import Task, task

from inspect_widesearch.agent import Workspace
from inspect_widesearch.assembly import Team, assemble
from inspect_widesearch.datasets import ko_wide_search_dataset, wide_search_dataset


@task
def wide_search(
    *,
    data: str = "modelscope",
    language: str | list[str] | None = None,
    rules: str = "official",
    prompts: str = "official",
    judge_cache: bool = True,
    agent: str = "single",
    max_steps: int = 50,
    max_sub_agents: int = 20,
    sub_agent_steps: int | None = None,
    command_timeout: int = 120,
    fetch: bool = True,
    search: str | None = None,
    mcp: str | None = None,
    sandbox: str = "docker",
    image: str | None = None,
) -> Task:
    """WideSearch: 200 English and Chinese requests for a table, four trials each. Needs a `grader` role.

    Args:
        data: `modelscope`, `huggingface` or a folder.
        language: Only the tasks in `en` or in `zh`.
        rules: `official` for the reference scorer's numbers, or `corrected`.
        prompts: `official`, `builtin`, or a checkout of the reference.
        judge_cache: Keep the judge's verdicts on disk, and reuse them.
        agent: `single`, `multi` or `closed_book`.
        max_steps: Model calls before the agent is asked for its answer.
        max_sub_agents: Sub-agents for each trial of the `multi` agent, in all.
        sub_agent_steps: Each sub-agent's model calls. By default, `max_steps`.
        command_timeout: Seconds for one command, page or MCP call.
        fetch: Offer the fetch tool.
        search: Add web search: `tavily`, `exa`, `google` or `native`.
        mcp: An `mcpServers` JSON file, whose servers' tools are added.
        sandbox: `docker`, `k8s`, or `local`, which protects nothing.
        image: A prebuilt image to use in place of building ours.
    """
    return assemble(
        lambda: wide_search_dataset(str(data), language),
        Team(agent, max_steps, max_sub_agents, sub_agent_steps),
        Workspace(sandbox, image, command_timeout, fetch, search, mcp),
        rules=rules,
        prompts=prompts,
        judge_cache=judge_cache,
        epochs=4,
        version=1,
    )


@task
def ko_wide_search(
    *,
    data: str = "huggingface",
    tier: str | list[str] | None = None,
    category: str | list[str] | None = None,
    semantic: bool = False,
    rules: str = "ko",
    prompts: str = "builtin",
    judge_cache: bool = True,
    agent: str = "single",
    max_steps: int = 30,
    max_sub_agents: int = 20,
    sub_agent_steps: int | None = None,
    command_timeout: int = 120,
    fetch: bool = True,
    search: str | None = None,
    mcp: str | None = None,
    sandbox: str = "docker",
    image: str | None = None,
) -> Task:
    """Ko-WideSearch: 228 Korean requests for a table, graded without a judge. Do not publish its logs.

    The options that are not listed here are those of `wide_search`.

    Args:
        data: `huggingface` or a folder.
        tier: Only the tasks of `easy`, `medium` or `hard`.
        category: Only the tasks of these categories.
        semantic: Add the second pass, in which the `grader` role judges wrong soft cells again.
    """
    return assemble(
        lambda: ko_wide_search_dataset(str(data), tier, category),
        Team(agent, max_steps, max_sub_agents, sub_agent_steps),
        Workspace(sandbox, image, command_timeout, fetch, search, mcp),
        rules=rules,
        prompts=prompts,
        judge_cache=judge_cache,
        semantic=semantic,
        epochs=1,
        version=1,
    )
