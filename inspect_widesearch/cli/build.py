"""Defines `widesearch build`, which has models write and verify new tasks."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click
from dotenv import find_dotenv, load_dotenv

from inspect_widesearch._util.options import flags
from inspect_widesearch.agents.tool_warnings import failure_warnings
from inspect_widesearch.authoring.build import Build, TopicState
from inspect_widesearch.authoring.evals import BuildSettings, Replies
from inspect_widesearch.authoring.gates import Accepted, Rejected, Thresholds, percentages
from inspect_widesearch.authoring.steps import ROLES, Step
from inspect_widesearch.authoring.topics import Topic, read_topics
from inspect_widesearch.catalog import BENCHMARKS, load_dataset
from inspect_widesearch.catalog.datasets.hubs import HUBS
from inspect_widesearch.catalog.folder import make_folder
from inspect_widesearch.errors import InputError, one_line
from inspect_widesearch.tools import ToolOptions

FOLDER = click.Path(file_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)
ON_HUBS = [f"{hub}:{benchmark.id}" for benchmark in BENCHMARKS.values() for hub in benchmark.hubs]


def _threshold(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(
        f"--{name}", type=click.FloatRange(0, 1), default=getattr(Thresholds, name), help=help
    )


@click.command(context_settings={"show_default": True})
@click.argument("topics", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=FOLDER, help="The sealed set's folder.")
@click.option("--builder", required=True, metavar="MODEL", help="The model that writes the tasks.")
@click.option("--verifier", metavar="MODEL", help="Another model, which checks them.  [default: the builder]")
@click.option(
    "--against",
    multiple=True,
    metavar="DATA",
    help=f"A dataset that the questions must not overlap: a folder, {', '.join(BENCHMARKS)}, or one hub's "
    f"copy: {', '.join(ON_HUBS)}. Repeat for more.",
)
@_threshold("memory", "Reject a task if a closed-book answer has this share of its cells.")
@_threshold("membership", "Reject a task if the verifier's list of rows has a lower membership F1.")
@_threshold("agreement", "Drop a column if the verifier confirms less than this share of its cells.")
@_threshold("overlap", "Reject a question that overlaps another this much.")
@click.option("--max-steps", type=COUNT, default=50, help="The most model calls in one agent run.")
@click.option("--token-limit", type=COUNT, help="The most tokens in one agent run.")
@click.option("--time-limit", type=COUNT, help="The most seconds for one agent run.")
@click.option("--max-samples", type=COUNT, help="Topics to work on at once.")
@flags(ToolOptions, fetch="Offer the fetch tool.")
@click.option("--log-dir", type=FOLDER, help="The logs, from which a build resumes.  [default: logs/build]")
@click.option("--overwrite", is_flag=True, help="Replace the sealed set in --out, instead of adding to it.")
def build(
    topics: Path,
    out: Path,
    builder: str,
    verifier: str | None,
    against: tuple[str, ...],
    max_steps: int,
    token_limit: int | None,
    time_limit: int | None,
    max_samples: int | None,
    log_dir: Path | None,
    overwrite: bool,
    **options: Any,
) -> None:
    """Have one model write tasks and another verify them, and seal those that pass.

    TOPICS is a CSV file with the header topic,columns,key_columns,language and optionally category. Run the
    same command again to continue. The exit status is 1 if a topic is unfinished or none was accepted.
    """
    # API keys are read from a .env file, as `inspect eval` reads them.
    load_dotenv(find_dotenv(usecwd=True))
    log_dir = log_dir or Path(os.environ.get("INSPECT_LOG_DIR") or "logs", "build")
    if log_dir.resolve().is_relative_to(out.resolve()):
        raise InputError(
            f"The logs hold the gold in plain text. Choose an --out that does not hold {log_dir}."
        )
    verifier = verifier or builder
    if verifier == builder:
        _warn(
            "The verifier is the builder, and will tend to repeat its mistakes. Name another with --verifier."
        )
    thresholds = Thresholds(**{name: options.pop(name) for name in vars(Thresholds())})
    settings = BuildSettings(
        {"builder": builder, "verifier": verifier},
        ToolOptions(**options),
        max_steps,
        token_limit,
        time_limit,
        max_samples,
    )
    wanted = read_topics(topics)
    known = _questions(against, out)
    make_folder(log_dir)
    replies = Replies(settings, log_dir)
    for path in replies.unreadable:
        _warn(f"{path} cannot be read, so the work in it is done again.")
    try:
        outcomes = Build(wanted, replies, thresholds, known, out, overwrite).run()
    except KeyboardInterrupt:
        click.echo("\nInterrupted. Run the same command again to continue.", err=True)
        raise
    _summarise(outcomes, replies, out)


def _questions(datasets: tuple[str, ...], out: Path) -> dict[str, str]:
    """Return the questions of the `--against` datasets, each under a name such as `ID of DATA`."""
    questions: dict[str, str] = {}
    for data in datasets:
        if Path(data).resolve() == out.resolve():
            raise InputError(f"--against {data} is the set being built, which is always checked. Drop it.")
        hub, _, benchmark = data.partition(":")
        if hub in HUBS and benchmark and data not in ON_HUBS:
            raise InputError(f"--against {data} names no published copy. Choose from: {', '.join(ON_HUBS)}.")
        if data in BENCHMARKS and not Path(data).is_dir():
            dataset = load_dataset(BENCHMARKS[data].default_data, data)
        else:
            dataset = load_dataset(hub, benchmark) if hub in HUBS else load_dataset(data)
        questions |= {f"{p.id} of {data}": p.question for p in dataset.problems.values()}
    return questions


def _summarise(outcomes: Mapping[Topic, TopicState], replies: Replies, out: Path) -> None:
    counts: Counter[str] = Counter()
    click.echo()
    for topic, outcome in outcomes.items():
        verdict, why = _describe(outcome, replies)
        counts[verdict] += 1
        click.echo(one_line(f"{topic.id}  {topic.topic}"))
        click.echo(one_line(f"  {verdict}: {' '.join(why.split())}"))
    click.echo("\n" + ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items())) + ".")
    click.echo(f"The logs in {replies.log_dir} hold the gold in plain text: do not publish them.")
    for warning in failure_warnings(replies.tools):
        _warn(warning)
    if counts["accepted"]:
        click.echo(f"To run the sealed set: {_command(out, replies.settings.tools)} --model MODEL")
    if any(isinstance(outcome, Step) for outcome in outcomes.values()):
        raise click.ClickException("Some topics are unfinished. Run the same command again to continue.")
    if not counts["accepted"]:
        raise click.ClickException(f"No task was accepted, so nothing was written to {out}.")


def _command(out: Path, tools: ToolOptions) -> str:
    """Return the command that runs the sealed set with the tools that the build had.

    Any task can run the set. `ko_wide_search` is chosen because it needs no grader.
    """
    changed = {name: value for name, value in vars(tools).items() if value != getattr(ToolOptions, name)}
    words = ["inspect", "eval", "inspect_widesearch/ko_wide_search"]
    for name, value in {"data": out, **changed}.items():
        words += ["-T", f"{name}={','.join(value) if isinstance(value, list) else value}"]
    return shlex.join(words)


def _describe(outcome: TopicState, replies: Replies) -> tuple[str, str]:
    if isinstance(outcome, Accepted):
        problem = outcome.problem
        tier = problem.labels["tier"]
        sourcing = problem.labels["sourcing"]
        shape = f"{len(problem.gold)} rows, {len(problem.columns)} columns, {tier}, {sourcing}"
        dropped = f"; dropped for agreement on only {percentages(outcome.dropped)}" if outcome.dropped else ""
        return "accepted", shape + dropped
    if isinstance(outcome, Rejected):
        verdict = (
            "declined by the builder" if outcome.gate == "builder" else f"rejected by the {outcome.gate} gate"
        )
        return verdict, outcome.why
    return (
        "unfinished",
        f"the {ROLES[outcome.kind]}'s {outcome.kind} step failed: {replies.failures[outcome][:300]}",
    )


def _warn(text: str) -> None:
    click.echo(f"Warning: {text}", err=True)
