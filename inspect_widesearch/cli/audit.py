"""`widesearch audit`."""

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
from inspect_widesearch.grading import RULES
from inspect_widesearch.judge import Identity, ModelDecider, with_cache
from inspect_widesearch.judge.cache import VerdictCache, digest
from inspect_widesearch.judge.instructions import Judgement
from inspect_widesearch.logs import read_logs
from inspect_widesearch.regrade.choices import logged_prompts
from inspect_widesearch.regrade.grader import (
    add_a_grader,
    grader_in,
    grader_role,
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

    Asks the questions that LOG records again, past the cache, and compares the verdicts. With the log's
    own grader, that measures the judge's noise.
    """
    load_dotenv(find_dotenv(usecwd=True))
    if not log and not labels:
        raise InputError("There is nothing to compare with. Name a log, or pass --labels FILE.")
    logged = _read_run(log) if log else None
    run = None if labels else logged
    known = read_labels(labels) if labels else run.cases() if run else []
    output = output or _unused_name()
    _check_files(output, draft_errata, [Path(name) for name in (log, labels) if name])
    header = logged.header if logged else None
    before = logged_grader(header)
    if not grader:
        raise InputError(f"An audit asks a judge. {add_a_grader(before)}")
    prompt_set = load_prompts(
        prompts or logged_prompts(header, "official"),
        run.signature.rules if run else "official",
    )
    model = ModelDecider(grader_in(grader_role(grader, before)))
    if remark := settings_left_out(grader, before, model.model):
        click.echo(remark, err=True)
    # Inspect's own cache of replies would hide a judge's noise just as ours would.
    model.model.config.cache = False
    cases, name = draw(known, sample, seed), Identity.of(model.model)
    regrades = (
        run and len(cases) == len(known) and RULES[run.signature.rules].version == run.signature.rules_version
    )

    async def ask_all() -> list[Shift]:
        await asked.ask(cases)
        return await run.shifts(asked) if run and regrades and asked.said else []

    steps = len(cases) + (len(run.trials) if run and regrades else 0)
    bar = click.progressbar(length=steps, label=f"Asking {len(cases):,} questions", file=sys.stderr)
    # The shared cache would hide a judge's noise, so an audit has one of its own. It is deleted at the end,
    # and outlives only an audit that was cut short, whose second start it makes cheap.
    folder = cache_dir() / "audits" / digest(str(name), log, str(labels)).hex()[:16]
    with bar:
        asked = Audit(with_cache(model, VerdictCache(folder)), prompt_set, bar.update)
        shifts = anyio.run(ask_all)
    if not asked.gave_up:
        shutil.rmtree(folder, ignore_errors=True)

    against, rows = "log" if run else "labels", list(breakdown(cases, asked.said))
    chosen = "" if len(cases) == len(known) else f"{len(cases):,} (seed {seed}) of "
    lines = [
        f"Judge: {name}, with the {prompt_set.name} prompts. It used {model.tokens:,} tokens.",
        _against(run, name, prompt_set.name)
        if run
        else f"Against: {_count_labels(cases):,} labels of {labels}.",
        f"Asked: {chosen}{len(known):,} distinct questions.",
        *("", *findings.agreement_table(rows, against), ""),
        *(findings.shift_line(shift, len(run.trials)) for shift in shifts if run),
        *([_why_no_headline(len(cases) < len(known))] if run and not regrades else []),
        *findings.readings(rows[0][1]),
    ]
    click.echo("\n".join(map(one_line, lines)))
    if asked.said:
        differing = disagreements(cases, asked.said)
        write_table(
            output,
            findings.disagreement_rows(differing, asked.said, against, run.trials_with if run else None),
        )
        click.echo(f"Wrote {output}. Disagreements: {len(differing):,}.")
        if draft_errata:
            entries = _errata(differing, asked.said, run, name.model)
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
    """An earlier audit's file was paid for, and may have been labelled since."""
    path, number = Path("disagreements.csv"), 1
    while path.exists():
        path = Path(f"disagreements-{(number := number + 1)}.csv")
    return path


def _check_files(output: Path, draft: Path | None, inputs: Sequence[Path]) -> None:
    """Before the judge is paid."""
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
    old, trials = run.signature, f"in {len(run.trials):,} trials"
    # A log names its grader's server only if the run was given the address as a setting.
    server = Identity.logged(role).server if (role := logged_grader(run.header)) else None
    logged = Identity(old.judge or "", old.judge_settings, server or judge.server)
    if (str(logged), old.prompts) == (str(judge), prompts):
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
