"""Made-up tasks and runs, for the tests of scoring files and of reports."""

import base64
import gzip
import json
import re
from dataclasses import replace

from click.testing import CliRunner
from inspect_ai import Epochs, Task, eval
from inspect_ai.model import ChatMessageTool, ModelAPI, ModelOutput, ModelUsage, modelapi
from inspect_ai.solver import solver

from inspect_widesearch.catalog import load_dataset
from inspect_widesearch.catalog.datasets import write_plain, write_sealed
from inspect_widesearch.cli import main
from inspect_widesearch.grading.problem import Column, Problem
from inspect_widesearch.scoring import over_trials, table_scorer
from support import models

REQUESTS = []
"""Every prompt that a `Judge` was sent."""


class Judge(ModelAPI):
    """The scripted graders, under names that a command can be given: `judge/parity` and any other."""

    down = False

    def __init__(self, model_name, base_url=None, api_key=None, config=None):
        super().__init__(model_name, base_url, api_key, [], config)

    async def generate(self, input, tools, tool_choice, config):
        REQUESTS.append(input[-1].text)
        if self.down:
            raise ConnectionError("the judge is down")
        reply = models.parity_reply if self.model_name == "parity" else models.lenient_reply
        output = ModelOutput.from_content(self.model_name, reply(input[-1].text))
        output.usage = ModelUsage(input_tokens=900, output_tokens=100, total_tokens=1000)
        return output


class Agent(Judge):
    """`agent/NAME` gives one table whatever is asked. It has a name, so that its run can be retried."""

    fails_on = None

    async def generate(self, input, tools, tool_choice, config):
        if self.fails_on and self.fails_on in input[-1].text:
            raise RuntimeError("the provider failed")
        return ModelOutput.from_content(self.model_name, table(TOWERS, FLAWED_ROWS))


modelapi("judge")(lambda: Judge)
modelapi("agent")(lambda: Agent)


COLUMNS = (
    Column("name", "Name", "exact_match", ("norm_str",)),
    Column("height", "Height", "number_near", ("extract_number",), 0.05),
    Column("keeper", "Keeper", "llm_judge", ("norm_str",), "The same person."),
)
GOLD = (
    ("Aske", "31", "Ida Marr"),
    ("Brora", "12", "Tom Reid"),
    ("Calf", "48", "Ann Bell"),
    ("Dubh", "20", "Eli Gow"),
)
TOWERS = Problem("towers", "List the towers.", "en", COLUMNS, ("name",), GOLD)
PAGODAS = replace(
    TOWERS,
    id="pagodas",
    question="列出青溪县所有的塔。",
    language="zh",
    gold=(("望江塔", "45", "林小舟"), ("听松塔", "28", "石云")),
)
PROBLEMS = [TOWERS, PAGODAS, replace(TOWERS, id="masts"), replace(TOWERS, id="spires")]

LIBRARIES = Problem(
    id="libraries",
    question="가람시의 모든 도서관을 찾으세요.",
    language="ko",
    columns=(
        Column("도서관", "도서관", "exact_match", format="name"),
        Column("장서", "장서", "number_near", criterion=0.05, format="int"),
        Column("위치", "위치", "exact_match", format="name"),
    ),
    key=("도서관",),
    gold=(("솔빛도서관", "120345", "가람"), ("물결도서관", "45678", "나루"), ("별뉘도서관", "/", "다솜")),
    labels={"tier": "easy", "category": "culture", "sourcing": "exhaustive_only"},
    canary="canary-of-the-reports",
)
SEALED = [
    LIBRARIES,
    replace(
        LIBRARIES, id="archives", labels={"tier": "hard", "category": "history", "sourcing": "cross_source"}
    ),
]
KOREAN_ROWS = [
    ("솔빛도서관", "987654", "가람, 누리나라"),
    ("물결도서관", "", "마루"),
    ("헛것도서관", "7", "바람"),
]
"""A wrong number, a place that a judge accepts, a blank, a wrong place, a missing row and an extra one."""

FLAWED_ROWS = [
    ("Aske", "31", "Ida"),
    ("Brora", "99", "Tom Reid"),
    ("Calf", "", "Ann Bell"),
    ("Zed", "1", "No One"),
]
"""For TOWERS: a row that needs the judge, a wrong cell, a blank one, a missing row and an extra one."""


def table(problem, rows=None):
    header = [[column.label for column in problem.columns], ["---"] * len(problem.columns)]
    lines = [f"| {' | '.join(row)} |" for row in [*header, *(problem.gold if rows is None else rows)]]
    return "\n".join(["```markdown", *lines, "```"])


def mixed(problem, epoch):
    """Right or nearly so, by task and by trial."""
    if problem.language == "ko":
        return table(problem, KOREAN_ROWS if problem.id == "libraries" else None)
    if problem.id == "pagodas":
        return table(problem, [("望江塔", "45", "林小舟"), ("听松塔", "82", "石云")][:epoch])
    if problem.id == "spires" and epoch == 1:
        return "I found nothing."
    return table(problem, FLAWED_ROWS if problem.id == "towers" else None)


PAGE_ADDRESS = "https://towers.example/list"
SOURCED_ROWS = [("Aske", "77", "Ida Marr"), ("Brora", "99", "Tom Reid"), ("Calf", "48", "Zoe Quill")]
"""For TOWERS, after `read_page`: a height that is miscopied, one that the page gives, and an invention."""


@solver
def read_page(remark=""):
    rows = [("Aske", "31", "Ida Marr"), ("Brora", "99", f"Tom Reid {remark}"), ("Calf", "48", "")]
    text = f"Contents of {PAGE_ADDRESS}:\n" + "\n".join(table(TOWERS, rows).splitlines()[1:-1])

    async def solve(state, generate):
        state.messages.insert(1, ChatMessageTool(content=text, function="fetch", tool_call_id="page"))
        return state

    return solve


def write_data(folder, problems=PROBLEMS):
    (write_sealed if problems[0].canary else write_plain)(folder, problems)
    return folder


def run(folder, reply=mixed, problems=PROBLEMS, *, epochs=1, scoring=None, prepare=(), **options):
    """A real evaluation in `folder`, of a scripted model that says `reply(problem, epoch)`."""
    dataset = load_dataset(write_data(folder / "data", problems))

    @solver
    def ask():
        async def solve(state, generate):
            state.user_prompt.text = f"{state.sample_id} {state.epoch}"
            return await generate(state)

        return solve

    def respond(messages, tools):
        task, epoch = messages[0].text.split()
        return reply(dataset.problems[task], int(epoch))

    task = Task(
        name="tables",
        dataset=[dataset.sample(dataset.problems[p.id]) for p in problems],
        solver=[ask(), *prepare],
        scorer=table_scorer(
            **{"rules": "ko" if dataset.sealed else "official", "prompts": "builtin", "judge_cache": False}
            | (scoring or {})
        ),
        epochs=Epochs(epochs, over_trials()),
        metadata={
            "problems": [problem.id for problem in problems],
            "scopes": {p.language: [q.id for q in problems if q.language == p.language] for p in problems},
        },
        fail_on_error=False,
    )
    defaults = {
        "model_roles": {"grader": "judge/lenient"},
        "log_dir": str(folder / "logs"),
        "log_realtime": False,
        "display": "none",
    }
    (log,) = eval(task, models.model(respond), **defaults | options)
    return log


def write_answers(path, *records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


def widesearch(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def unpacked(page):
    """A page's HTML, and the text of the tasks that are packed into it."""
    packed = re.findall(r'<script type="application/gzip"[^>]*>(.*?)</script>', page)
    assert packed
    return page + "".join(gzip.decompress(base64.b64decode(text)).decode() for text in packed)


MARKUP = "</script><img src=x onerror=alert(1)>"


INSTITUTIONS = ["Northwestern", "Johns Hopkins", "Duke", "Yale", "Brown", "Emory", "Rice", "Tufts", "Tulane"]


def run_name(temperature):
    """Of a WideSearch run in the browser tests' page."""
    return f"mockllm/scripted (temperature={temperature}, epochs=2, rules=official)"


def open_trial(page, task, run="0.1"):
    """Select a score in the page's list of tasks, by a part of its run's name, and return the grid."""
    page.locator(f'.tasks a[href*="task={task}&"][href*="{run}"]').first.click()
    page.locator("#viewer-title", has_text=task).wait_for()
    return page.locator("#viewer-grid")


def copied(button):
    button.page.evaluate("navigator.clipboard.writeText('')")
    button.click()
    return button.page.evaluate("navigator.clipboard.readText()")
