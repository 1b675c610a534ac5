import csv
import json
import os
import re
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from inspect_widesearch.analysis.audit import asking
from inspect_widesearch.analysis.audit.agreement import Agreement
from inspect_widesearch.analysis.audit.asking import Case
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.cli.audit import audit
from inspect_widesearch.cli.demo.judge import sections
from inspect_widesearch.scoring.errata import read_errata
from support.model_server import GRADER, Failure, judging, model_server, question_of
from support.models import call, lenient_reply, script
from support.runs import RIVERS, run, table
from support.shared import SHARED, needs_shared

ANSWER = table("the Arle | Port Verrin harbour | 41", "Brenn | **Oslo** | 17", "Nile | Cairo | 9")
PROBLEMS = {"rivers": RIVERS, "he": replace(RIVERS, id="he", language="zh")}
V1_LOG = Path(__file__).parents[2] / "formats/v1/run.eval"


def always_yes(prompt):
    return lenient_reply(prompt, same=lambda *_: True)


def aligns_the_nile(prompt):
    return lenient_reply(prompt, counterpart=lambda value, _: "Arle" if value == "Nile" else None)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """In each of two tasks, two alignments and two cells, half of each accepted. One length is corrected."""
    folder = tmp_path_factory.mktemp("audited")
    write_plain(folder / "data", list(PROBLEMS.values()))
    (folder / "errata.csv").write_text(
        "action,task,key,column,gold,value,reason\nreplace,he,Arle,Km,41,9,why"
    )
    with patch.dict(os.environ, WIDESEARCH_CACHE_DIR=str(folder), INSPECT_DISPLAY="none"):
        agent, options = script(call("submit", answer=ANSWER)), {"errata": str(folder / "errata.csv")}
        return run(folder / "data", agent, options=options, epochs=2, log_dir=str(folder / "logs")).location


@pytest.fixture
def audited(tmp_path):
    def invoke(*arguments, judge=None, status=0):
        server.judge = judge or judging()
        server.requests[GRADER].clear()
        with chdir(tmp_path):
            result = CliRunner(env=server.env).invoke(
                audit, ["--grader", f"openai/{GRADER}", *map(str, arguments)], catch_exceptions=False
            )
        assert result.exit_code == status, result.output
        return result.output, [sections(question_of(request)) for request in server.requests[GRADER]]

    with model_server() as server:
        yield invoke


def figures(output, name):
    return re.search(f"^{name} +(.*)", output, re.M)[1].split()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_kappa_is_cohen_s():
    counts = {(True, True): 20, (True, False): 5, (False, True): 10, (False, False): 15}
    pairs = [pair for pair, count in counts.items() for _ in range(count)]
    said = {Case("", "", "cells", None, "", str(n), "", (a,)): b for n, (a, b) in enumerate(pairs)}
    assert Agreement.of(list(said), said) == pytest.approx((50, 0, 0.7, 0.4, 0.5, 0.6, 0.4, 0.2))


def test_a_judge_that_agrees_is_asked_every_time_and_moves_nothing(log, audited, tmp_path):
    for name in ("disagreements.csv", "disagreements-2.csv"):
        output, asked = audited(log)
        assert (len(asked), rows(tmp_path / name)) == (2, [])
    assert figures(output, "all")[:4] == ["8", "0", "100.0%", "1.00"]
    assert "60.0 under the log's judge, 60.0 under this one. Difference +0.0" in output


def test_a_lenient_judge_is_shown_by_language_and_kind_and_in_the_headline(log, audited, tmp_path):
    output, _ = audited(log, "-o", "out/d.csv", "--draft-errata", "draft.csv", judge=judging(always_yes))
    assert figures(output, "kind: cells") == ["4", "0", "50.0%", "0.00", "50.0%", "100.0%", "100.0%", "0.0%"]
    assert figures(output, "kind: keys")[2:4] == ["100.0%", "1.00"]
    assert figures(output, "language: zh")[:4] == ["4", "0", "75.0%", "0.50"]
    assert (
        "73.3 under this one. Difference +13.3 (95% interval +13.3 to +13.3, paired over 2 tasks)" in output
    )
    assert [list(row.values())[:9] for row in rows(tmp_path / "out/d.csv")][1] == [
        *("rivers", "en", "cells", "Mouth", "oslo", "kelpsound", "no", "yes", "2")
    ]
    assert read_errata(tmp_path / "draft.csv").entries == {}
    assert [list(row.values())[:6] for row in rows(tmp_path / "draft.csv")][1] == [
        *("", "rivers", "Brenn", "Mouth", "Kelp Sound", "**Oslo**")
    ]


def test_another_alignment_brings_new_questions_and_a_draft_that_fits(log, audited, tmp_path):
    output, asked = audited(log, "--draft-errata", "draft.csv", judge=judging(aligns_the_nile))
    assert figures(output, "kind: keys")[2] == "0.0%"
    assert {"idx_0": {"response": "cairo", "target": "portverrin"}} in [a.get("items") for a in asked]
    draft = tmp_path / "draft.csv"
    draft.write_text(draft.read_text().replace("action", "unused").replace("suggested", "action"))
    errata = read_errata(draft)
    assert {(e.action, e.gold, e.value) for e in errata.entries.values()} == {
        ("reject", "Arle", "the Arle"),
        ("accept", "Arle", "Nile"),
    }
    assert errata.check(PROBLEMS) == []


def test_a_sample_is_seeded_and_has_no_headline(log, audited):
    def sample(seed):
        output, asked = audited(log, "--sample", 2, "--seed", seed)
        assert figures(output, "all")[0] == "2" and "Headline" not in output
        return sorted(map(str, asked))

    assert sample(1) == sample(1) != sample(5)


def test_questions_without_a_verdict_are_counted_and_a_dead_judge_is_an_error(log, audited):
    output, _ = audited(
        log, judge=judging(lambda prompt: "Hm." if "<items>" in prompt else lenient_reply(prompt))
    )
    assert figures(output, "all")[:2] == ["8", "4"] and "would leave its trial unscored" in output
    assert "No such model" in audited(log, judge=lambda _: Failure(404, "No such model"), status=1)[0]


def test_an_audit_that_was_cut_short_pays_only_for_the_rest(log, audited, monkeypatch):
    monkeypatch.setattr(asking, "AT_ONCE", 1)
    monkeypatch.setattr(asking, "FAILURES_IN_A_ROW", 1)
    replies = iter([judging()])
    audited(log, judge=lambda request: next(replies, lambda _: Failure(404))(request), status=1)
    output, asked = audited(log)
    assert (len(asked), figures(output, "all")[:3]) == (1, ["8", "0", "100.0%"])


def test_what_cannot_be_audited_or_written_is_refused_before_the_judge_is_paid(log, audited, tmp_path):
    (tmp_path / "mine.csv").write_text("answer,gold,label\na,b,yes\nc,d,maybe")
    for arguments, message in {
        (): "nothing to compare",
        (V1_LOG,): "did not record the judge's questions",
        (log, "--draft-errata", "mine.csv"): "may hold your edits",
        (log, "-o", log): "would overwrite",
        (log, "-o", "mine.csv/d.csv"): "cannot be written",
        ("--labels", "mine.csv"): "row 3: the label 'maybe'",
    }.items():
        output, asked = audited(*arguments, status=1)
        assert message in output and not asked


def test_labels_are_read_from_a_spreadsheet_or_from_json_alike(audited, tmp_path):
    (tmp_path / "l.csv").write_text("Answer;Gold;Label\n'007;7;TRUE\nOslo;Bergen;no\n1;2;yes\nx;y;\n")
    pairs = [("007", 7, True), ("Oslo", "Bergen", [0]), (1, 2, 1), ("x", "y", None)]
    (tmp_path / "l.jsonl").write_text(
        "\n".join(json.dumps({"answer": a, "gold": g, "label": label}) for a, g, label in pairs)
    )
    for name in ("l.csv", "l.jsonl"):
        assert figures(audited("--labels", name, "--prompts", "builtin")[0], "all")[:4] == [
            "3",
            "0",
            "66.7%",
            "0.40",
        ]


@needs_shared
def test_always_saying_yes_looks_as_bad_as_it_is_on_real_labels(audited):
    labels = SHARED / "data/verdicts/cells.jsonl.gz"
    output, _ = audited("--labels", labels, "--prompts", "builtin", "--sample", 30, judge=judging(always_yes))
    agreement, kappa, _, says_yes, yes_to_no, _ = figures(output, "all")[2:]
    assert float(agreement[:-1]) > 70 and (kappa, says_yes, yes_to_no) == ("0.00", "100.0%", "100.0%")
    assert "no better than chance" in output
