import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval
from inspect_ai.log import read_eval_log

from inspect_widesearch import ko_wide_search
from inspect_widesearch.catalog import load_dataset, load_problems
from inspect_widesearch.catalog.datasets import write_plain, write_sealed
from inspect_widesearch.cli import main
from support.almanac import resources, serve
from support.builders import Rules
from support.models import call, say
from support.own_tasks import LIBRARIES, write_deep

pytestmark = pytest.mark.slow

FERRIES, TEA = "Ferries at {site}/ferries/,5,2,en", "Tea at {site}/tea/,3,1,zh"


@pytest.fixture(scope="module")
def site():
    # A second long list, which a verifier can stop reading early while it reads the lighthouses to the end.
    islands = {path.replace("/lighthouses/", "/islands/"): page for path, page in resources().items()}
    with serve(islands) as address:
        yield address


@pytest.fixture
def build(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Rules, "asked", [])

    def run(topics, *options, fetch="--no-fetch"):
        rows = ["topic,columns,key_columns,language", *topics]
        Path("topics.csv").write_text("\n".join(rows).format(site=site), "utf-8")
        Rules.asked.clear()
        models = ["--builder", "rules/a", "--verifier", "rules/b"]
        places = ["--out", "set", "--log-dir", "logs", "--sandbox", "local", fetch]
        return CliRunner().invoke(
            main, ["build", "topics.csv", *models, *places, *options], catch_exceptions=False
        )

    return run


def verdicts(result):
    return dict(re.findall(r"^task_\w+  (\w+).*\n  (.*)", result.stdout, re.MULTILINE))


def kinds_asked():
    return [kind for _, kind, _ in Rules.asked]


def test_each_gate_passes_and_stops_a_task_and_an_agent_is_scored_on_the_sealed_rest(build, monkeypatch):
    monkeypatch.setattr(Rules, "knows_by_heart", ["tea"])
    monkeypatch.setattr(Rules, "stops_early", ["islands"])
    monkeypatch.setattr(Rules, "misreads", ["Height (m)", "개관일"])
    result = build(
        [
            FERRIES,
            "Lighthouses at {site}/lighthouses/,4,1,en",
            TEA,
            "Islands at {site}/islands/,3,1,ko",
            "Libraries at {site}/libraries/,2,1,ko",
            "Boats at {site}/ferries/,4,2,en",
            "Dragons at {site}/dragons/,3,1,en",
        ]
    )
    assert result.exit_code == 0
    said = verdicts(result)
    assert said.pop("Boats").startswith("rejected by the new gate: the question overlaps task_")
    assert said == {
        "Ferries": "accepted: 6 rows, 5 columns, medium, cross_source",
        "Lighthouses": "accepted: 9 rows, 3 columns, easy, cross_source; "
        "dropped for agreement on only 0% of `Height (m)`",
        "Tea": "rejected by the memory gate: a closed-book answer had 100% of the cells",
        "Islands": "rejected by the complete gate: membership F1 is 0.62: the verifier missed 5 of the "
        "builder's 9 rows and found 0 others",
        "Libraries": "rejected by the confirmed gate: only the key is left; "
        "the verifier agreed on 0% of `개관일`",
        "Dragons": "declined by the builder: The site has no such list.",
    }
    roles = {(kind, model) for model, kind, _ in Rules.asked}
    assert roles == {("draft", "a"), ("recall", "b"), ("members", "b"), ("cells", "b"), ("rewrite", "a")}
    # The verifier is shown no key before it lists the set, and no value before it looks one up.
    assert not [kind for _, kind, request in Rules.asked if "1851" in request]
    assert [kind for _, kind, request in Rules.asked if "Gannet Head" in request] == ["cells"]

    lighthouses, ferries = load_problems("set").values()
    assert ferries.key == ("from", "to")
    assert ferries.gold[2] == ("Port Verrin", "Ravenholm", "Fulmar", "140", "no")
    assert lighthouses.gold[4] == ("Tern Bank", "Sandholm", "1902-05-30")
    assert "Height" not in lighthouses.question
    assert lighthouses.canary == ferries.canary
    record = Path("set/easy.jsonl").read_text("utf-8")
    assert not re.search("Lighthouse|Height|Gannet", record)
    assert json.loads(record)["provenance"] == {
        "labels": ["model-built", "model-verified"],
        "builder": "rules/a",
        "verifier": "rules/b",
        "closed_book_recall": 0,
        "membership_f1": 1,
        "lowest_agreement": 1,
        "columns_dropped": 1,
    }
    assert CliRunner().invoke(main, ["check", "set"]).exit_code == 0

    def peek(kind, request, messages):
        if "ferries" in request and messages[-1].role == "user":
            return call("bash", command=f"cat {Path('set/medium.jsonl').resolve()}")
        return call("submit", answer="No table.") if "ferries" in request else None

    monkeypatch.setattr(Rules, "interfere", peek)
    (log,) = eval(ko_wide_search(data="set", sandbox="local", fetch=False), model="rules/c")
    scores = {sample.id: next(iter(sample.scores.values())) for sample in log.samples}
    assert scores[lighthouses.id].value["row_f1"] == 1
    assert scores[ferries.id].value["row_f1"] == 0
    assert "the canary" in str(scores[ferries.id].metadata)
    assert "the canary" not in str(scores[lighthouses.id].metadata)


def test_a_failed_topic_loses_nothing_and_the_same_command_finishes_it(build, monkeypatch):
    def outage(kind, request, messages):
        if kind == "cells" and "/tea/" in request:
            raise ConnectionError("the verifier is down")

    with monkeypatch.context() as patch:
        patch.setattr(Rules, "interfere", outage)
        result = build([TEA, FERRIES])
    assert result.exit_code == 1
    assert re.match("unfinished: the verifier's cells step failed: .*is down", verdicts(result)["Tea"])
    (first,) = load_problems("set").values()

    assert build([TEA, FERRIES]).exit_code == 0
    assert kinds_asked() == ["cells"]
    assert len(load_problems("set")) == 2
    assert load_problems("set")[first.id] == first

    sealed = Path("set/easy.jsonl").read_bytes()
    assert build([FERRIES, TEA]).exit_code == 0
    assert kinds_asked() == []
    assert Path("set/easy.jsonl").read_bytes() == sealed


def test_other_thresholds_and_datasets_are_applied_to_the_logged_replies(build, monkeypatch):
    monkeypatch.setattr(Rules, "stops_early", ["tea"])
    result = build([TEA], "--membership", "0.95")
    assert result.exit_code == 1
    assert "No task was accepted" in result.stderr
    assert build([TEA]).exit_code == 0
    assert kinds_asked() == ["cells"]

    (task,) = load_problems("set").values()
    write_plain("older", [replace(task, id="old_1")])
    result = build([TEA], "--against", "older", "--out", "second")
    assert verdicts(result)["Tea"] == "rejected by the new gate: the question overlaps old_1 of older by 1.00"
    assert kinds_asked() == []

    write_deep(Path("deep"), question=task.question)
    result = build([TEA], "--against", "deep", "--out", "second")
    assert re.match("rejected by the new gate: .* of deep by 1.00", verdicts(result)["Tea"])

    def from_a_hub(hub, benchmark):
        assert (hub, benchmark) == ("huggingface", "deep_wide_search")
        return load_dataset("deep")

    monkeypatch.setattr(sys.modules["inspect_widesearch.cli.build"], "load_dataset", from_a_hub)
    for name in ("deep_wide_search", "huggingface:deep_wide_search"):
        assert f" of {name} by 1.00" in verdicts(build([TEA], "--against", name, "--out", "second"))["Tea"]


def test_a_reviewed_set_is_replaced_only_on_request(build):
    build([TEA])
    for command in ("unseal set --out review", "seal review --out set --overwrite"):
        assert CliRunner().invoke(main, command).exit_code == 0
    reviewed = Path("set/easy.jsonl").read_bytes()
    result = build([TEA, FERRIES])
    assert "--overwrite" in result.stderr
    assert kinds_asked() == []
    assert Path("set/easy.jsonl").read_bytes() == reviewed
    assert build([TEA], "--overwrite").exit_code == 0
    assert Path("set/easy.jsonl").read_bytes() != reviewed


def test_a_builder_is_told_what_is_wrong_with_its_draft_and_has_the_fetch_tool(build, site, monkeypatch):
    def fumble(kind, request, messages):
        replies = [call("fetch", url=f"{site}/dragons/"), call("submit", answer='{"question": "?"}')]
        turn = sum(message.role == "assistant" for message in messages)
        return [*replies, call("submit", answer='{"impossible": "There is no such list."}')][turn]

    monkeypatch.setattr(Rules, "interfere", fumble)
    result = build(["Dragons at {site}/dragons/,3,1,en"], "--sandbox", "none", fetch="--fetch")
    assert verdicts(result)["Dragons"].startswith("declined")
    (sample,) = read_eval_log(next(Path("logs").glob("*.eval"))).samples
    fetched, refused = [message for message in sample.messages if message.role == "tool"][:2]
    assert "404" in fetched.error.message and "100% of the calls to fetch failed" in result.stderr
    assert "field `as_of`: Field required" in refused.error.message


def test_the_verifier_does_not_meet_the_builders_files(build, monkeypatch):
    seen = {}

    def leave_notes(kind, request, messages):
        if kind != "recall" and messages[-1].role == "user":
            return call("bash", command=f"ls; touch {kind}.notes")
        if kind != "recall" and kind not in seen:
            seen[kind] = messages[-1].text
        messages[:] = messages[:2] + messages[4:]
        return None

    monkeypatch.setattr(Rules, "interfere", leave_notes)
    assert build([TEA]).exit_code == 0
    assert list(seen) == ["draft", "members", "cells"]
    assert "notes" not in str(seen.values())


@pytest.mark.parametrize(
    ("kind", "reply", "options", "cause"),
    [
        ("draft", say("Thinking."), ["--max-steps", "2"], "No usable answer after 5 steps"),
        ("draft", say("Thinking."), ["--token-limit", "25"], "it reached the token limit"),
        ("draft", say("No.", "content_filter"), [], "No usable answer"),
        ("recall", say("| 茶园 |", "max_tokens"), [], "ended with `max_tokens`"),
        ("members", call("submit", answer="I gave up."), ["--max-steps", "2"], "must hold a Markdown table"),
        (
            "members",
            call("submit", answer="| A | B |\n|---|---|\n| 1 | 2 |"),
            ["--max-steps", "1"],
            "header 茶园",
        ),
    ],
)
def test_a_build_step_without_a_usable_reply_leaves_its_topic_unfinished(
    build, monkeypatch, kind, reply, options, cause
):
    def instead(asked, request, messages):
        return reply.model_copy(deep=True) if asked == kind else None

    monkeypatch.setattr(Rules, "interfere", instead)
    result = build([TEA], *options)
    assert result.exit_code == 1
    assert re.match(f"unfinished: .*{kind} step failed: .*{cause}", verdicts(result)["Tea"])


def test_a_damaged_log_is_named_and_a_lone_model_is_warned_of(build):
    Path("logs").mkdir()
    Path("logs/2025-01-01T00-00-00_build-draft_x.eval").write_bytes(b"half a file")
    result = build(["Dragons at {site}/dragons/,3,1,en"], "--verifier", "rules/a")
    assert "build-draft_x.eval cannot be read" in result.stderr
    assert "The verifier is the builder" in result.stderr
    assert kinds_asked() == ["draft"]


def test_all_that_is_missing_is_listed_before_a_model_is_called(build, monkeypatch):
    monkeypatch.delenv("TAVILY_API_KEY", raising=False)
    result = build([TEA], "--verifier", "nobody/at-all", "--search", "tavily")
    assert "The verifier nobody/at-all cannot be used" in result.stderr
    assert "TAVILY_API_KEY" in result.stderr
    assert kinds_asked() == []


def test_a_folder_with_other_tasks_or_the_logs_is_refused_as_the_output(build):
    write_sealed("set", [LIBRARIES])
    assert "holds the task libraries" in build([TEA]).stderr
    assert load_problems("set") == {"libraries": LIBRARIES}
    assert "plain text" in build([TEA], "--out", ".").stderr
    assert kinds_asked() == []
