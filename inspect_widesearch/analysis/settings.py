"""The frame that says how each run was made, in the terms of a model card."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from inspect_widesearch.analysis.header import LOCAL_SETTINGS
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.scoring.record import UNRECORDED, Signature
from inspect_widesearch.tools.toolbox import NO_SANDBOX

UNKNOWN = "not recorded"
SETTINGS = (
    *("model", "agent", "tools", "search", "steps", "call_budget", "context_policy", "generation", "options"),
    *("rules", "judge", "prompts", "errata", "versions", "date", "command"),
)
REPEAT = "inspect log export-config LOG --output run.yaml && inspect eval --run-config run.yaml"


def settings_frame(runs: Sequence[Run]) -> pd.DataFrame:
    rows = []
    for run in runs:
        found = _agent(run) | _provenance(run)
        if run.signatures:
            found |= _grading(run.signatures[0], run.header.options)
        rows.append({"run": run.name} | {name: found.get(name) or UNKNOWN for name in SETTINGS})
    return pd.DataFrame(rows)


def _agent(run: Run) -> dict[str, str]:
    """Describe the agent and its tools. Only our tasks have these options, and old logs lack newer ones."""
    header = run.header
    options = header.options
    if "agent" not in options or "max_steps" not in options:
        return {
            "agent": "answers made elsewhere" if run.imported else header.solver or "",
            "tools": ", ".join(_called(run)),
        }
    agent = header.solver or options["agent"]
    steps = str(header.limits.get("turn_limit", options["max_steps"]))
    if options["agent"] in ("closed_book", "hosted"):
        own = "its provider's, if any" if options["agent"] == "hosted" else "none"
        return {
            "agent": agent,
            "tools": own,
            "search": own,
            "steps": steps if header.solver else "1",
            "call_budget": "none",
            "context_policy": own,
        }
    if agent == "multi":
        agent += f", with up to {options['max_sub_agents']} sub-agents"
        agent += f", {options.get('sub_agents_at_once', 4)} at once"
        if header.sub_agent_model:
            agent += f", on {header.sub_agent_model}"
        steps += f", and {options['sub_agent_steps'] or options['max_steps']} for each sub-agent"
    return {
        "agent": agent,
        "tools": _tools(run, options),
        "search": _search(run, options),
        "steps": steps,
        "call_budget": _call_budget(run, options),
        "context_policy": "the solver's own" if header.solver else _context_policy(options),
    }


def _call_budget(run: Run, options: Mapping[str, Any]) -> str:
    if isinstance(options.get("max_calls"), int):
        return str(options["max_calls"])
    budgets = sorted({effort.max_calls for effort in run.efforts if effort.max_calls})
    if not budgets:
        return "none"
    return "each task's own: " + " to ".join(map(str, dict.fromkeys((budgets[0], budgets[-1]))))


def _tools(run: Run, options: Mapping[str, Any]) -> str:
    sandbox = options["sandbox"] != NO_SANDBOX
    searches = options["search"] or options.get("web") or run.web
    offered = {"bash": sandbox, "fetch": options["fetch"], "web_search": searches}
    names = dict.fromkeys([*(name for name, on in offered.items() if on), *_called(run)])
    remarks = {
        "fetch is the stock server": options["fetch"] == "stock",
        f"MCP servers from {options['mcp']}": options["mcp"],
        "known copies of the gold are blocked": options.get("block_leaks") and not run.benchmark.generators,
        f"{options['sandbox'] if sandbox else 'no'} sandbox": True,
    }
    return "; ".join([", ".join(names), *(remark for remark, holds in remarks.items() if holds)])


def _called(run: Run) -> list[str]:
    """Return the tools that worked at least once, since a model can call one that does not exist."""
    worked = set()
    for effort in run.efforts:
        for tool, calls in effort.tool_calls.items():
            failed = sum(effort.failed_calls.get(tool, {}).values())
            if calls > failed:
                worked.add(tool)
    return sorted(worked)


def _search(run: Run, options: Mapping[str, Any]) -> str:
    if web := run.web or options.get("web"):
        return f"a {'generated' if run.benchmark.generators else 'frozen'} web: {web}"
    if not options["search"]:
        return "none, unless an MCP server has one" if options["mcp"] else "none"
    if "search_locale" in options:
        return f"{options['search']}; locale: {options['search_locale'] or 'that of each task'}"
    return str(options["search"])


def _context_policy(options: Mapping[str, Any]) -> str:
    policy = "no compaction"
    if options.get("compaction"):
        policy = f"compaction: {options['compaction']}"
        if options.get("compaction_threshold"):
            policy += f", at {options['compaction_threshold']}"
    if options.get("on_overflow") == "stop":
        return f"{policy}; on overflow, what was written is graded"
    return f"{policy}; on overflow, one more call for the answer"


def _grading(signature: Signature, options: Mapping[str, Any]) -> dict[str, str]:
    settings = signature.judge_settings if signature.judge_settings != UNRECORDED else None
    prompts = {"agent": options.get("prompts"), "judge": signature.prompts}
    return {
        "rules": f"{signature.rules}, version {signature.rules_version}",
        "judge": (signature.judge or "none") + (f" ({settings})" if settings else ""),
        "prompts": "; ".join(f"{whose}: {name}" for whose, name in prompts.items() if name) or "none",
        "errata": signature.errata or "none",
    }


def _provenance(run: Run) -> dict[str, str]:
    headers = [log.header for log in run.logs]
    versions = [f"{name} {version}" for h in headers for name, version in sorted(h.packages.items())]
    versions += [f"task {header.task_version}" for header in headers if header.task_version]
    versions += [f"dataset {signature.dataset}" for signature in run.signatures]
    days = sorted({header.date for header in headers})
    found = {
        "model": run.header.model,
        "versions": ", ".join(dict.fromkeys(versions)),
        "date": " to ".join(dict.fromkeys((days[0], days[-1]))),
    }
    if run.imported:
        return found | {
            "model": run.header.model.removeprefix("imported/"),
            "date": f"graded on {found['date']}",
        }
    passed_names = run.header.passed - LOCAL_SETTINGS
    passed = {name: value for name, value in run.header.options.items() if name in passed_names}
    return found | {
        "generation": _listed(run.header.generation) or "the provider's defaults",
        "options": _listed(passed | run.header.limits) or "the defaults",
        "command": REPEAT,
    }


def _listed(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())
