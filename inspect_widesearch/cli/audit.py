"""The `widesearch audit` command, which compares a judge with a log's verdicts or with labelled pairs."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

import anyio
import click
from dotenv import find_dotenv, load_dotenv

from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.analysis.audit import findings
from inspect_widesearch.analysis.audit.agreement import breakdown, disagreements
from inspect_widesearch.analysis.audit.asking import Audit, Case, draw
from inspect_widesearch.analysis.audit.labels import read_labels
from inspect_widesearch.analysis.audit.recorded import RecordedRun, Shift
from inspect_widesearch.catalog.datasets.files import write_table
from inspect_widesearch.catalog.prompts import load_prompts
from inspect_widesearch.errors import InputError, one_line
from inspect_widesearch.judge import Identity, ModelDecider, with_cache
from inspect_widesearch.judge.cache import VerdictCache, digest
from inspect_widesearch.judge.instructions import Judgement
from inspect_widesearch.logs import read_logs
from inspect_widesearch.regrade.choices import logged_prompts
from inspect_widesearch.regrade.grader import (
    grader_advice,
    grader_role,
    load_grader,
    logged_grader,
    settings_left_out,
)
from inspect_widesearch.scoring.errata import Erratum, write_draft

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("log", required=False)
@click.option(
    "--grader",
    metavar="MODEL",
    help="The judge to check: a name, or '{model: NAME, SETTING: VALUE}'.",
)
@click.option("--labels", type=_FILE, help="Check it against these labelled pairs, not a log's verdicts.")
@click.option("--prompts", help="official, builtin or a folder.  [default: the log's own, else official]")
@click.option("--sample", type=click.IntRange(min=1), help="Ask this many questions.  [default: all]")
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the sample.")
@click.option(
    "-o", "--output", type=_FILE, help="The CSV of disagreements.  [default: a new disagreements.csv]"
)
@click.option("--draft-errata", type=_FILE, help="Also write them as errata, with nothing switched on.")
def audit(
    log: str | None,
    grader: str | None,
    labels: Path | None,
    prompts: str | None,
    sample: int | None,
    seed: int,
    output: Path | None,
    draft_errata: Path | None,
) -> None:
    """Find out whether a judge can stand in for another.

    The questions that LOG records are asked again, without the verdict cache, and the verdicts are compared.
    With the log's own grader, that measures how often the judge disagrees with itself.
    """
    load_dotenv(find_dotenv(usecwd=True))
    if not log and not labels:
        raise InputError("There is nothing to compare with. Name a log, or pass --labels FILE.")
    logged = _read_run(log) if log else None
    run = None if labels else logged
    if labels:
        known = read_labels(labels)
    else:
        assert run is not None
        known = run.cases()
    output = output or _unused_name()
    _check_files(output, draft_errata, [Path(name) for name in (log, labels) if name])
    header = logged.header if logged else None
    logged_role = logged_grader(header)
    if not grader:
        raise InputError(f"An audit asks a judge. {grader_advice(logged_role)}")
    prompt_set = load_prompts(
        prompts or logged_prompts(header, "official"),
        run.signature.rules if run else "official",
    )
    model = ModelDecider(load_grader(grader_role(grader, logged_role)))
    remark = settings_left_out(grader, logged_role, model.model)
    if remark:
        click.echo(remark, err=True)
    # Inspect's own cache of replies would hide a judge's noise just as ours would.
    model.model.config.cache = False
    cases = draw(known, sample, seed)
    identity = Identity.of(model.model)
    is_sampled = len(cases) < len(known)
    # The headline can be compared only if every question is asked, and the rules are still the log's.
    to_regrade = run if run and not is_sampled and run.has_current_rules else None

    async def ask_all() -> list[Shift]:
        await asked.ask(cases)
        return await to_regrade.shifts(asked) if to_regrade and asked.said else []

    steps = len(cases) + (len(to_regrade.trials) if to_regrade else 0)
    bar = click.progressbar(length=steps, label=f"Asking {len(cases):,} questions", file=sys.stderr)
    # The shared cache would hide a judge's noise, so an audit has one of its own. It is deleted at the end,
    # unless the audit was cut short. A second start then pays for no verdict twice.
    folder = cache_dir() / "audits" / digest(str(identity), log, str(labels)).hex()[:16]
    with bar:
        asked = Audit(with_cache(model, VerdictCache(folder)), prompt_set, bar.update)
        shifts = anyio.run(ask_all)
    if not asked.gave_up:
        shutil.rmtree(folder, ignore_errors=True)

    against = "log" if run else "labels"
    rows = list(breakdown(cases, asked.said))
    _, overall = rows[0]
    chosen = f"{len(cases):,} (seed {seed}) of " if is_sampled else ""
    lines = [f"Judge: {identity}, with the {prompt_set.name} prompts. It used {model.tokens:,} tokens."]
    if run:
        lines.append(_against(run, identity, prompt_set.name))
    else:
        lines.append(f"Against: {_count_labels(cases):,} labels of {labels}.")
    lines.append(f"Asked: {chosen}{len(known):,} distinct questions.")
    lines += ["", *findings.agreement_table(rows, against), ""]
    if to_regrade:
        lines += [findings.shift_line(shift, len(to_regrade.trials)) for shift in shifts]
    elif run:
        lines.append(_why_no_headline(is_sampled))
    lines += findings.readings(overall)
    click.echo("\n".join(map(one_line, lines)))
    if asked.said:
        differing = disagreements(cases, asked.said)
        write_table(
            output,
            findings.disagreement_rows(differing, asked.said, against, run.trials_with if run else None),
        )
        click.echo(f"Wrote {output}. Disagreements: {len(differing):,}.")
        if draft_errata:
            entries = _errata(differing, asked.said, run, identity.model)
            write_draft(draft_errata, (entry for entry in entries if entry.value.strip()))
            click.echo(f"Wrote {draft_errata}. To switch an entry on, fill in its `action`.")
        if run and any(trial.problem.canary for trial in run.trials):
            click.echo("What was written holds decrypted gold. Do not publish it.")
    if asked.failure and (asked.gave_up or not asked.said):
        raise click.ClickException(f"The audit is incomplete. {one_line(str(asked.failure))}")
    if asked.failure:
        click.echo(f"The first failure: {one_line(str(asked.failure))}", err=True)


def _read_run(log: str) -> RecordedRun:
    runs, _ = read_logs([log], RecordedRun)
    if len(runs) > 1:
        raise InputError(f"{log} holds {len(runs)} logs. Name one, such as {runs[-1].header.location}.")
    return runs[0]


def _unused_name() -> Path:
    """Return a new name for the output. An earlier audit's file was paid for, and may hold labels."""
    path = Path("disagreements.csv")
    number = 1
    while path.exists():
        number += 1
        path = Path(f"disagreements-{number}.csv")
    return path


def _check_files(output: Path, draft: Path | None, inputs: Sequence[Path]) -> None:
    """Raise InputError, before the judge is paid, if an output is unwritable or would overwrite a file."""
    if draft and draft.exists():
        raise InputError(f"{draft} exists, and may hold your edits. Name another file for the draft.")
    if output.suffix == ".eval" or output.resolve() in [path.resolve() for path in (*inputs, draft) if path]:
        raise InputError(f"--output {output} would overwrite a log or another file of this audit. Rename it.")
    for path in filter(None, (output, draft)):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") if path.exists() else TemporaryFile(dir=path.parent):
                pass
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}. Name another file.") from None


def _against(run: RecordedRun, judge: Identity, prompts: str) -> str:
    """Return the line that says whose verdicts the judge is compared with."""
    old = run.signature
    trials = f"in {len(run.trials):,} trials"
    # A log names its grader's server only if the run was given the URL as a setting.
    role = logged_grader(run.header)
    server = Identity.logged(role).server if role else None
    logged = Identity(old.judge or "", old.judge_settings, server or judge.server)
    if str(logged) == str(judge) and old.prompts == prompts:
        unless = ", if the server is the same" if judge.server and not server else ""
        return f"Against: its own verdicts {trials}, so what differs is its noise{unless}."
    return f"Against: {replace(logged, server=server)}, with the {old.prompts} prompts, {trials}."


def _count_labels(cases: Sequence[Case]) -> int:
    return sum(len(case.known) for case in cases)


def _why_no_headline(sampled: bool) -> str:
    if sampled:
        return "For the headline under each judge, leave out --sample."
    return (
        "The rules have changed since this log. For the headline, audit what `widesearch score` makes of it."
    )


def _errata(
    cases: Sequence[Case], said: Mapping[Case, Judgement], run: RecordedRun | None, judge: str
) -> Iterator[Erratum]:
    for case in cases:
        before = " ".join(map(findings.in_words, case.known))
        reason = f"{judge} says {findings.in_words(said[case])}; on record: {before}."
        if run:
            yield from run.errata_for(case, said[case], reason)
        elif case.task and case.column:
            # The labels are the authority here, so the entry overrules the judge.
            action = "reject" if said[case] else "accept"
            place = {"task": case.task, "column": case.column, "gold": case.gold or ""}
            yield Erratum(action=action, value=case.answer, reason=reason, **place)
