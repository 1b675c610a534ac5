"""`inspect view`, in a browser. These also fail if Inspect's viewer changes what our logs rely on."""

import re
import shutil
import socket
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai import eval
from playwright.sync_api import expect, sync_playwright

from inspect_widesearch import synthetic_wide_search
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.grading.problem import Column
from support import models
from support.commands import INSPECT, free_port, wait_until
from support.reports import widesearch, write_answers
from support.runs import REWORDED, RIGHT, RIVERS, rivers, run, table

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]

LONG_NAMES = ["mockllm/claude-sonnet-4-5-20250929", "mockllm/us.anthropic.claude-sonnet-4-5-20250929-v1:0"]
AUTHORS = ", ".join(f"Author {n}" for n in range(40))
RANKED = replace(
    RIVERS,
    id="ranked",
    columns=(*RIVERS.columns[:2], Column("km", "Km", "exact_match", ("norm_str",))),
    key=("river", "km"),
    gold=(("Arle", "Port Verrin", "first"), ("Brenn", "Kelp Sound", "second")),
)
REPEATS = replace(
    RIVERS,
    id="repeats",
    gold=(("Arle", f"{AUTHORS}, Ida Marr", "41"), RIVERS.gold[1], ("Brenn", "Oslo", "9")),
)


def team_run(folder):
    """Four trials with sub-agents: one sound, one that meets the gold, one lost to the judge, one errored."""
    names = ("sound", "leaky", "unjudged", "errored")
    write_plain(folder / "team", [replace(RIVERS, id=name, question=f"{name}: list them.") for name in names])

    def agent(messages, tools):
        name = next(message.text for message in messages if message.role == "user").partition(":")[0]
        step = sum(message.role == "assistant" for message in messages)
        if name == "errored":
            raise RuntimeError("The balance is empty.")
        if name == "sub":
            return models.call("submit", answer="Found the Arle.")
        steps = [
            models.call("create_sub_agents", sub_agents=[{"index": 0, "prompt": "sub: find the Arle."}]),
            models.call("bash", command="echo widesearch_gold/" if name == "leaky" else "true"),
            models.call("submit", answer=table("Arle | Oslo | 41") if name == "unjudged" else REWORDED),
        ]
        return steps[step]

    judge = models.grader(lambda prompt: "Hm." if "oslo" in prompt else models.lenient_reply(prompt))
    options, roles = {"agent": "multi", "judge_cache": False}, {"grader": judge}
    return run(
        folder / "team", models.model(agent), options=options, model_roles=roles, log_dir=str(folder / "logs")
    )


def imported_run(folder):
    """Three of four tasks, as two runs, so that the second run's verdicts are stored ones."""
    write_plain(folder / "data", [RIVERS, RANKED, REPEATS, replace(RIVERS, id="unanswered")])
    replies = {
        "rivers": table("Arle | Cold Harbour | 41"),
        "ranked": table("Arle | Port Verrin | 1", "Brenn | Kelp Sound | 2"),
        "repeats": table(f"Arle | {AUTHORS}, Tom Reid | 41", "Brenn | Kelp Sound | 17", "Brenn | Oslo | 9"),
    }
    file = write_answers(folder / "a.jsonl", *({"instance_id": t, "response": r} for t, r in replies.items()))
    options = ("--data", folder / "data", "--grader", "judge/lenient", "--prompts", "builtin")
    for name in ("first", "gpt-5.6-sol-parallel-25turn"):
        assert (
            widesearch("score", file, "--name", name, *options, "--log-dir", folder / "logs").exit_code == 0
        )


def named(model, name):
    model.api.model_name = name
    return model


def errored_runs(folder):
    """A run with nothing but errors, and one whose only other trial is sound and so has no flag."""
    data = rivers(folder / "three", 3)
    for name, sound in (("only-errors", ()), ("some-errors", ("0",))):

        def agent(messages, tools, sound=sound):
            if messages[-1].text.startswith(sound):
                return models.call("submit", answer=RIGHT)
            raise RuntimeError("The balance is empty.")

        run(data, named(models.model(agent), name), log_dir=str(folder / "logs"))


def asked_again_run(folder):
    """The judge's first reply has a verdict on one of three cells, so two more requests follow."""
    gold = (*RIVERS.gold, ("Corve", "Dun Bay", "8"))
    write_plain(folder / "again", [replace(RIVERS, gold=gold), replace(RIVERS, id="other", gold=gold)])
    answer = table("Arle | Oslo | 41", "Brenn | Bergen | 17", "Corve | Narvik | 8")

    def reply(prompt):
        towns = [town for town in ("oslo", "bergen", "narvik") if town in prompt]
        padding = "Thinking.\n\n" * 8
        return f"Verdict on {towns[0]}.\n\n{padding}{models.block({'idx_0': 0})}"

    agent = named(models.script(models.call("submit", answer=answer)), "asked-again")
    settings = {"model_roles": {"grader": models.grader(reply)}, "log_dir": str(folder / "logs")}
    run(folder / "again", agent, options={"judge_cache": False}, **settings)


def harness_run(folder):
    """One answer has results without a call and calls made together. The other scores above 1."""
    calls = [{"id": name, "function": {"name": "open", "arguments": {"page": name}}} for name in ("a", "b")]
    messages = [
        {"role": "tool", "content": "First hit: the Arle."},
        {"role": "tool", "content": "Second hit: the Brenn."},
        {"role": "assistant", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "a", "content": "Page on Port Verrin."},
        {"role": "tool", "tool_call_id": "b", "content": "Page on Kelp Sound."},
    ]
    twice = table("Arle | Port Verrin | 41", "ARLE | Port Verrin | 41", "Brenn | Kelp Sound | 17")
    answers = [
        {"instance_id": "rivers0", "response": RIGHT, "messages": messages},
        {"instance_id": "rivers1", "response": twice},
    ]
    file = write_answers(folder / "harness.jsonl", *answers)
    options = ("--data", folder / "three", "--grader", "judge/lenient", "--prompts", "builtin")
    assert widesearch("score", file, *options, "--log-dir", folder / "logs").exit_code == 0


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WIDESEARCH_CACHE_DIR", str(folder))
        patch.setenv("INSPECT_DISPLAY", "none")
        team_run(folder)
        imported_run(folder)
        errored_runs(folder)
        asked_again_run(folder)
        harness_run(folder)
        # This is the README's first command, whose task has the longest name.
        submits = models.call("submit", answer=RIGHT)
        agents = [named(models.script(submits), name.removeprefix("mockllm/")) for name in LONG_NAMES]
        task = synthetic_wide_search(tier="easy", language="en")
        eval(task, model=agents, limit=2, log_dir=str(folder / "logs"))
    port = free_port()
    command = [INSPECT, "view", "--log-dir", "logs", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder) as process, sync_playwright() as playwright:
        try:
            wait_until(lambda: listening(port), "the viewer listens")
            browser = playwright.chromium.launch(
                executable_path=CHROMIUM, args=["--disable-background-networking"]
            )
            yield browser, f"http://127.0.0.1:{port}/"
        finally:
            process.kill()


@pytest.fixture
def open_run(viewer):
    """Start at the list of logs, and select the run of this model."""
    browser, address = viewer
    expect.set_options(timeout=60_000)
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(60_000)

    def select(model):
        page.goto(address)
        page.get_by_text(model).first.click()
        expect(page.locator("#task-model")).to_contain_text(model)
        return page

    yield select
    page.close()
    expect.set_options(timeout=None)


def row(page, task):
    return page.get_by_role("row").filter(has=page.get_by_text(task, exact=True))


def explanation(page, task):
    row(page, task).get_by_text(task, exact=True).click()
    page.get_by_role("tab", name="Scoring").click()
    expect(page.get_by_role("tab", name="Scoring")).to_have_attribute("aria-selected", "true")
    return page.locator("body")


def filter_by(page, expression):
    page.locator(".cm-content").click()
    page.keyboard.insert_text(expression)


def manuals_filter():
    manual = (Path(__file__).parents[2] / "docs/reference/running.md").read_text("utf-8")
    return re.search(r"`(has_error or [^`]+)`", manual)[1]


def test_the_list_marks_and_finds_a_leak_and_a_trial_that_the_judge_lost(open_run):
    page = open_run("mockllm/scripted")
    expect(row(page, "leaky").get_by_text("leak", exact=True)).to_be_visible()
    expect(row(page, "unjudged").get_by_text("judge failed", exact=True)).to_be_visible()
    expect(row(page, "errored")).to_contain_text("The balance is empty.")
    expect(row(page, "sound")).not_to_contain_text(re.compile("leak|failed"))
    filter_by(page, 'flag == "leak"')
    expect(row(page, "sound")).to_have_count(0)
    expect(row(page, "leaky")).to_be_visible()


def test_the_manuals_filter_finds_every_trial_that_needs_a_look(open_run):
    page = open_run("mockllm/scripted")
    expect(row(page, "sound")).to_be_visible()
    filter_by(page, manuals_filter())
    expect(row(page, "sound")).to_have_count(0)
    for task in ("leaky", "unjudged", "errored"):
        expect(row(page, task)).to_be_visible()


@pytest.mark.parametrize(
    ("model", "errored"), [("mockllm/only-errors", "012"), ("mockllm/some-errors", "12")]
)
def test_errored_trials_are_marked_and_found_though_no_other_is_flagged(open_run, model, errored):
    page = open_run(model)
    for n in "012":
        expect(row(page, f"rivers{n}")).to_be_visible()
        marks = row(page, f"rivers{n}").locator("i[class*=exclamation]")
        expect(marks).to_have_count(int(n in errored))
        if n in errored:
            expect(marks).to_be_in_viewport()
    filter_by(page, manuals_filter())
    expect(page.get_by_role("row").filter(has_text="List the rivers")).to_have_count(len(errored))
    for n in errored:
        expect(row(page, f"rivers{n}")).to_be_visible()


def test_a_trial_with_a_metric_above_one_is_flagged(open_run):
    page = open_run("imported/harness")
    expect(row(page, "rivers1").get_by_text("above 1", exact=True)).to_be_visible()
    expect(row(page, "rivers0")).not_to_contain_text("above 1")


def test_every_imported_result_is_drawn_with_or_without_its_call(open_run):
    page = open_run("imported/harness")
    row(page, "rivers0").get_by_text("rivers0", exact=True).click()
    page.get_by_role("tab", name="Messages").click()
    expect(page.get_by_text("A result whose call was not recorded")).to_have_count(2)
    for text in (
        "First hit: the Arle.",
        "Second hit: the Brenn.",
        "Page on Port Verrin.",
        "Page on Kelp Sound.",
    ):
        expect(page.get_by_text(text)).to_be_visible()


@pytest.mark.parametrize(("river", "town"), [("Arle", "oslo"), ("Brenn", "bergen"), ("Corve", "narvik")])
def test_after_the_judge_is_asked_again_a_cells_link_opens_the_reply_that_counted(open_run, river, town):
    page = open_run("mockllm/asked-again")
    row(page, "rivers").get_by_text("rivers", exact=True).click()
    line = re.compile(rf"{river} › Mouth .*\[(E\d)\]")
    cite = line.search(page.get_by_text(line).first.inner_text())[1]
    page.get_by_role("link", name=cite, exact=True).first.click()
    expect(page).to_have_url(re.compile("event="))
    event = re.search(r"event=(\w+)", page.url)[1]
    request = page.locator(f'[id="{event}"]').first
    expect(request).to_be_in_viewport()
    expect(request).to_contain_text(f"Verdict on {town}.")


@pytest.mark.parametrize("model", ["imported/gpt-5.6-sol-parallel-25turn", *LONG_NAMES])
def test_the_titles_figures_leave_room_for_the_model_on_a_laptop(open_run, model):
    page = open_run(model)
    figures = page.get_by_test_id("score-grid")
    expect(figures).to_contain_text(re.compile("all/item_f1/avg.*stderr"))
    for part in (page.locator("#task-model"), page.get_by_role("button", name="Tags")):
        box = part.bounding_box()
        assert box["x"] + box["width"] <= figures.bounding_box()["x"]
    page.get_by_text("All scoring...").click()
    everything = page.get_by_role("dialog")
    expect(everything).to_contain_text("en/row_f1/avg")
    expect(everything).not_to_contain_text(re.compile("zh/|hard/|NaN"))


def test_an_imported_run_counts_its_own_samples(open_run):
    expect(open_run("imported/first").get_by_text("3 Samples", exact=True)).to_be_visible()


def test_a_multi_agent_trial_opens_on_its_lead_with_the_headline_and_a_cite_leads_to_its_request(open_run):
    page = open_run("mockllm/scripted")
    row(page, "sound").get_by_text("sound", exact=True).click()
    page.get_by_role("link", name="E1", exact=True).first.wait_for()
    expect(page.locator("[id^=sample-heading]").get_by_text("item_f1").first).to_be_in_viewport()
    expect(page.get_by_text("You compile tables of facts").first).to_be_in_viewport()
    expect(page.get_by_text(re.compile("sub-agent: basic_agent", re.I))).to_have_count(0)
    request = page.get_by_text("Each item below holds a cell").first
    expect(request).not_to_be_in_viewport()
    page.get_by_role("link", name="E1", exact=True).first.click()
    expect(request).to_be_in_viewport()


def test_a_stored_verdict_gives_its_question_and_criterion(open_run):
    shown = explanation(open_run("imported/gpt-5.6-sol-parallel-25turn"), "rivers")
    expect(shown).to_contain_text("Asked if “coldharbour” matches “portverrin”, it said no.")
    expect(shown).to_contain_text("Mouth: The same place.")


def test_a_zero_from_refused_keys_names_the_judge_and_the_column(open_run):
    shown = explanation(open_run("imported/first"), "ranked")
    expect(shown).to_contain_text("Scored 0: the judge matched none of the answer's keys")
    expect(shown).to_contain_text("The key column that differs: Km")


def test_dropped_rows_are_noted_and_long_values_show_where_they_differ(open_run):
    shown = explanation(open_run("imported/first"), "repeats")
    expect(shown).to_contain_text("Gold rows: 2.")
    expect(shown).to_contain_text(re.compile(r"answer[^\n]*repeat[^\n]*Brenn"))
    expect(shown).not_to_contain_text("3 × 3")
    expect(shown).to_contain_text(re.compile(r"- …[^\n]*Ida Marr\s+\+ …[^\n]*Tom Reid"))
