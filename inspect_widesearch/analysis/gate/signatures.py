"""Refuses runs whose signatures differ, and says which commands make them agree."""

import shlex

from inspect_widesearch.analysis.gate.choosing import Side
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.catalog.copies import seed_named
from inspect_widesearch.errors import InputError
from inspect_widesearch.scoring.record import Signature, signature_differences

_JUDGING = ("rules", "rules_version", "judge", "judge_settings", "prompts", "dataset")
"""A change in one of these fields of a signature may need new verdicts from the judge."""


def require_same_signature(base: Run, new: Run, base_side: Side, new_side: Side) -> None:
    signatures = base.signatures + new.signatures
    differences = signature_differences(signatures)
    if not differences:
        return
    problem = f"The signatures differ ({differences}), so the scores do not compare."
    if not _webs_can_agree(base, new):
        raise InputError(
            f"{problem} The runs did not use the same web, which grading cannot change. "
            "Make a new BASE on the web that NEW used."
        )
    options = _grading_options(signatures)
    lines = [f"{problem} Grade both runs in one way, and compare the new logs:"]
    folders = []
    for run, side in ((base, base_side), (new, new_side)):
        role = run.name.lower()
        folders.append(f"{role}-regraded")
        logs = [side.source]
        if side.pick is not None and not side.source.endswith(run.header.file):
            logs = [f"{side.source.rstrip('/')}/{log.header.file}" for log in run.logs]
        lines.append(f"  widesearch score {shlex.join([*logs, *options])} --log-dir {folders[-1]}")
    lines.append(f"  widesearch compare {' '.join(folders)}")
    if "DATA" in options:
        lines.append("DATA is the hub or the folder that has the tasks of both runs.")
    if _differs(signatures, "judge_settings"):
        lines.append("Give --grader the same settings for both, as in '{model: NAME, temperature: 0}'.")
    raise InputError("\n".join(lines))


def _webs_can_agree(base: Run, new: Run) -> bool:
    """Return whether the webs agree, or will once imported answers are signed with their synthetic web."""
    webs = {signature.web for run in (base, new) for signature in run.signatures}
    if len(webs) == 1:
        return True
    unsigned = [run for run in (base, new) if any(signature.web is None for signature in run.signatures)]
    named = webs - {None}
    return len(named) == 1 and all(map(seed_named, named)) and all(run.imported for run in unsigned)


def _grading_options(signatures: list[Signature]) -> list[str]:
    """Return the options of `widesearch score` that remove the differences, following BASE where they can."""
    first = signatures[0]
    options = []
    if _differs(signatures, "rules"):
        options += ["--rules", first.rules]
    unjudged_under_same_rules = any(each.rules == first.rules and not each.judge for each in signatures)
    if unjudged_under_same_rules:
        # These rules work without a judge, so a run that has one has it for the second pass.
        if _differs(signatures, "judge"):
            options.append("--no-semantic")
    elif any(_differs(signatures, name) for name in _JUDGING):
        options += ["--grader", str(first.judge)]
        prompts = first.prompts if first.prompts in ("official", "builtin") else "PROMPTS_FOLDER"
        options += ["--prompts", prompts]
    if any(signature.errata for signature in signatures):
        options += ["--no-errata"] if _differs(signatures, "errata") else ["--errata", "ERRATA_FILE"]
    if _differs(signatures, "dataset"):
        options += ["--data", "DATA"]
    return options


def _differs(signatures: list[Signature], field: str) -> bool:
    return len({getattr(signature, field) for signature in signatures}) > 1
