"""Real evaluations of a scripted model, their pages, and Chromium."""

import shutil
from dataclasses import replace

import pytest
from inspect_ai.log import edit_score, write_eval_log
from inspect_ai.scorer import ScoreEdit
from playwright.sync_api import expect, sync_playwright

from inspect_widesearch.grading.problem import Column
from inspect_widesearch.report import write_report
from support.reports import (
    FLAWED_ROWS,
    INSTITUTIONS,
    LIBRARIES,
    MARKUP,
    PROBLEMS,
    SEALED,
    SOURCED_ROWS,
    TOWERS,
    Judge,
    mixed,
    read_page,
    run,
    table,
)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

TALL = "Una " * 1200
LONG = replace(
    TOWERS, id="posts", gold=tuple((f"Post {n}", "5", TALL if n == 390 else "Una") for n in range(400))
)
SEASONS = replace(TOWERS, id="seasons", gold=tuple((f"20{n}-{n + 1}", "5", "Una") for n in range(10, 40)))


def _usual(folder):
    def flawed(problem, epoch):
        return (
            mixed(problem, epoch).replace("| 99 |", f"| {MARKUP} |").replace("Post 390 | 5", "Post 390 | 9")
        )

    problems = [*PROBLEMS, LONG]
    cached = {"scoring": {"judge_cache": True}, "max_samples": 1}
    logs = [
        run(folder, flawed, problems, epochs=2, temperature=0.1, **cached),
        run(
            folder,
            lambda p, n: "So: " + flawed(p, n),
            problems,
            epochs=2,
            temperature=0.2,
            sample_id=["towers", "pagodas", "spires", "posts"],
        ),
        run(folder, lambda p, n: table(p), problems, epochs=2, temperature=0.3),
        run(folder / "ko", problems=SEALED, scoring={"semantic": True}),
    ]
    write_report(logs, folder / "open.html", redact=False)
    write_report(logs[-1], folder / "sealed.html")


def _troubled(folder, patch):
    """Each task of the first run is named for what happens to it. The second is on the live web."""
    names = ("unscored", "errored", "flagged", "edited", "rebuilt", "rejected")
    problems = [*(replace(TOWERS, id=name) for name in names), SEASONS]
    errata = folder / "errata.csv"
    errata.write_text(
        "action,task,key,column,gold,value,reason\nreplace,rebuilt,Brora,Height,12,99,Rebuilt\n"
    )

    def reply(problem, epoch):
        if problem.id == "errored":
            raise RuntimeError("the provider fell over")
        if problem.id == "seasons":
            return table(problem, [(name.replace("-", "–"), *rest) for name, *rest in problem.gold[::-1]])
        if problem.id == "rejected":
            return f"{MARKUP}\n\n" + table(problem).replace("| Keeper |", "| Warden |")
        return table(
            problem, [TOWERS.gold[0], *FLAWED_ROWS[1:]] if problem.id != "unscored" else FLAWED_ROWS[:1]
        )

    answer = Judge.generate

    async def generate(self, input, *rest, **named):
        if "ida" in input[-1].text.lower():
            raise ConnectionError("the judge is down")
        return await answer(self, input, *rest, **named)

    patch.setattr(Judge, "generate", generate)
    log = run(folder / "troubled", reply, problems, scoring={"errata": str(errata)})
    patch.setattr(Judge, "generate", answer)
    for sample in log.samples:
        if record := sample.scores and sample.scores["table_scorer"].metadata:
            record["signature"]["web"] = "atlas_2025"
            record["leaks"] = [{"sign": "a known copy", "where": "fetch", "quote": MARKUP}] * (
                sample.id == "flagged"
            )
    edit_score(log, "edited", "table_scorer", ScoreEdit(value={"item_f1": 1.0}))
    write_eval_log(log)
    write_report([log, run(folder / "live", lambda p, n: table(p), problems)], folder / "troubled.html")


def _links(folder):
    """Cells as real answers write them, wrong ids with shifted ranks, and a row joined to another entity."""
    links = replace(TOWERS, id="links", gold=(*TOWERS.gold[:3], ("Dubh-Mor", "20", "Eli Gow")))
    rows = [
        ("Aske", "31", "[Ida Marr](https://example.org/a)"),
        ("Brora", "[99](https://example.org/b)", "Tom Reid"),
        ("Calf", "[49](https://example.org/c)", '=Ann, "B"'),
        ("Dubh–Mor", "20", "Eli Gow"),
    ]
    columns = tuple(Column(name.lower(), name, "exact_match") for name in ("Id", "Institution", "Rank"))

    def ranked(names, first_id):
        return tuple((str(first_id + n), f"{name} University", str(n)) for n, name in enumerate(names))

    gold = ranked([*INSTITUTIONS, "Western"], 100)
    libraries = replace(TOWERS, id="libraries", columns=columns, key=("id",), gold=gold)
    answers = {"links": rows, "libraries": ranked(["Northeastern", *INSTITUTIONS], 7700)}
    joined, answers["joined"] = replace(TOWERS, id="joined"), [("Aske II", "77", "Ida Marr")]
    log = run(folder / "links", lambda p, n: table(p, answers[p.id]), [links, libraries, joined])
    write_report(log, folder / "links.html")


def _sources(folder):
    reading = {"problems": [TOWERS], "prepare": [read_page(MARKUP)], "epochs": 2}
    logs = [
        run(folder / "sources", lambda p, n, start=start: start + table(p, SOURCED_ROWS), **reading)
        for start in ("", "So: ")
    ]
    write_report(logs, folder / "sources.html")
    write_report(logs, folder / "sources-redacted.html", redact=True)


def _crowded(folder):
    """Six runs with long names on twelve categories, which take several sheets of paper."""
    long_name = "The old tower on the north head of the outer harbour, which was rebuilt twice after storms"
    gold = ((long_name, "1234567", "Arle"), *TOWERS.gold)
    problems = [
        replace(
            LIBRARIES, id=f"task_{n:02}", gold=gold, labels=LIBRARIES.labels | {"category": f"kind-{n:02}"}
        )
        for n in range(12)
    ]
    log = run(folder / "crowded", lambda p, n: table(p, p.gold[: 1 + int(p.id[-2:]) % 5]), problems)
    for n in range(6):
        log.eval.model = f"together/a-makers-name/Model{n}WithALongName70BInstruct"
        log.eval.task_id = log.eval.eval_id = f"run{n}"
        for number, sample in enumerate(log.samples):
            sample.uuid = f"run{n}-{number}"
            record = sample.scores["table_scorer"].metadata
            record["effort"]["agent_tokens"] = 1342
            record["leaks"] = [{"sign": "a known copy", "where": "fetch", "quote": ""}] * (number < 2)
        write_eval_log(log, folder / "crowded/copies" / f"{'a-long-file-name-' * 5}{n}.eval")
    write_report(folder / "crowded/copies", folder / "crowded.html", redact=False)


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    folder = tmp_path_factory.mktemp("pages")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WIDESEARCH_CACHE_DIR", str(folder / "cache"))
        _usual(folder)
        _troubled(folder, patch)
        _links(folder)
        _sources(folder)
        _crowded(folder)
    return folder


@pytest.fixture(scope="module")
def browser(pages):
    # After the evaluations, and for one module only, since Playwright keeps an event loop running.
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def tab(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    return browser.new_page(offline=True, permissions=permissions)


@pytest.fixture
def visit(tab, pages):
    """Opens a page afresh. Fails the test on any script error, blocked resource or request to elsewhere."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url),
    }

    def visit(name="open", fragment="", width=1400):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme="light")
        tab.goto(f"{(pages / f'{name}.html').as_uri()}{fragment}")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []
