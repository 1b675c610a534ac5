"""`widesearch build --web`, by a rule-based model that has only the archive."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval
from inspect_ai.log import read_eval_log

from inspect_widesearch import InputError, deep_wide_search, ko_wide_search, wide_search
from inspect_widesearch.cli import main
from inspect_widesearch.tools import toolbox
from inspect_widesearch.web.archive import open_archives
from support.builders import WIKI, Rules, edition, researcher, table
from support.models import call, grader, say
from support.runs import figures, record_of

pytestmark = pytest.mark.slow


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Rules, "asked", [])
    monkeypatch.setattr(Rules, "interfere", researcher)
    Path("topics.csv").write_text("topic,columns,key_columns,language\nLights of Verrin,2,1,en")

    def run(options):
        Rules.asked.clear()
        command = "build topics.csv --builder rules/a --verifier rules/b --log-dir logs --sandbox local"
        return CliRunner().invoke(main, f"{command} {options}", catch_exceptions=False)

    return run


def test_a_task_built_from_an_archive_runs_on_it_and_warns_on_another_web(build, monkeypatch):
    old, new = edition("old.zim", 34), edition("new.zim", 51)
    result = build("--out set --web old.zim")
    assert "accepted: 3 rows, 2 columns" in result.stdout
    assert json.loads(Path("set/easy.jsonl").read_text())["provenance"]["web"] == open_archives(old).identity
    (drafted,) = read_eval_log(next(Path("logs").glob("*draft*.eval"))).samples
    (refused,) = [message.error.message for message in drafted.messages if getattr(message, "error", None)]
    assert f"a page of the archive, and these are not: {WIKI}Remembered" in refused
    for command in ("unseal set --out review", "seal review --out set --overwrite"):
        assert CliRunner().invoke(main, command).exit_code == 0

    def scored(task=ko_wide_search, **changes):
        words = shlex.split(re.search("To run the sealed set: (.*)", result.stdout)[1])
        options = dict(word.split("=") for word in words if "=" in word) | {"prompts": "builtin"} | changes
        monkeypatch.setattr(toolbox.logger, "warning", (warnings := []).append)
        (log,) = eval(task(**options), model="rules/c", epochs=1, model_roles={"grader": grader()})
        return log, [warning for warning in warnings if "built on" in warning]

    for task in (ko_wide_search, wide_search):
        log, warnings = scored(task)
        assert (figures(log)["all/row_f1/avg"], warnings) == (1, [])
        assert record_of(log.samples[0]).signature.web == open_archives(old).identity
    with pytest.raises(InputError, match=r"hidden entity, and task_\w+ names none"):
        scored(deep_wide_search)
    log, (warning,) = scored(web=new)
    assert figures(log)["all/row_f1/avg"] == pytest.approx(2 / 3)
    assert open_archives(old).identity in warning and open_archives(new).identity in warning
    monkeypatch.setattr(Rules, "interfere", lambda *_: call("submit", answer="Nothing."))
    assert "this run has the live web" in scored(web=None, fetch=False)[1][0]


def test_research_on_one_archive_is_not_taken_for_research_on_another(build):
    edition("old.zim", 34), edition("new.zim", 51)
    build("--out old --web old.zim")
    Path("old.zim").rename("renamed.zim")
    assert build("--out old --web renamed.zim").exit_code == 0 and not Rules.asked
    assert "which this build would change" in build("--out old --web new.zim").stderr
    assert build("--out new --web new.zim").exit_code == 0
    assert [kind for _, kind, _ in Rules.asked] == ["draft", "members", "cells"]


def test_a_bad_archive_or_a_live_search_beside_it_is_refused_before_a_model_is_called(build):
    edition("old.zim", 34)
    assert "topics.csv is not a ZIM archive" in build("--out set --web topics.csv").stderr
    assert "cannot be combined with `search`" in build("--out set --web old.zim --search native").stderr
    assert not Rules.asked


def cites_the_first_hit(kind, request, messages):
    """Hands in a fixed table. Its first draft cites a page that the web lacks, and its second a real one."""
    results = [message.text for message in messages if message.role == "tool"]
    rows = [["Gannet Head", "34"], ["Tern Bank", "18"]]
    if kind == "recall":
        return say("I do not know.")
    if kind != "draft":
        return call("submit", answer=table(request, [{"Light": name, "Height": n} for name, n in rows]))
    if not results:
        return call("web_search", query="lighthouses")
    source = re.search(r"https?://\S+", results[0])[0] if results[1:] else f"{WIKI}Remembered"
    columns = [{"name": name, "format": "text", "sources": [source]} for name in ("Light", "Height")]
    draft = {"question": "List the lights.", "as_of": "2024-01-01", "columns": columns, "rows": rows}
    return call("submit", answer=json.dumps(draft))


def test_a_task_is_built_on_the_synthetic_web_from_its_pages_only(build, monkeypatch):
    monkeypatch.setattr(Rules, "interfere", cites_the_first_hit)
    result = build("--out set --web synthetic:0:starter")
    assert "accepted: 2 rows, 2 columns" in result.stdout and "-T web=synthetic:0" in result.stdout
    assert json.loads(Path("set/easy.jsonl").read_text())["provenance"]["web"].startswith(
        "synthetic:0:starter "
    )
    (drafted,) = read_eval_log(next(Path("logs").glob("*draft*.eval"))).samples
    (refused,) = [message.error.message for message in drafted.messages if getattr(message, "error", None)]
    assert f"these are not: {WIKI}Remembered" in refused


def test_the_help_offers_only_what_build_takes(build):
    offered = build("--help").stdout
    assert "stock" not in offered and "huggingface:deep_wide_search" in offered
    for absent in ("modelscope:ko_wide_search", "huggingface:synthetic_wide_search"):
        assert absent not in offered
        assert f"--against {absent} names no published copy" in build(f"--out set --against {absent}").stderr
