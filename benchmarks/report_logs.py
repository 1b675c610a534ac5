"""Made-up runs of WideSearch's size, as Inspect logs. No model is called, and no real task is used."""

import asyncio
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from inspect_ai.event import Event, ModelEvent, ScoreEvent, ToolEvent
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec, write_eval_log
from inspect_ai.model import ChatMessage, ChatMessageTool, ChatMessageUser, GenerateConfig, ModelOutput
from inspect_ai.scorer import Score

from inspect_widesearch.catalog.datasets import to_sample
from inspect_widesearch.grading import grade
from inspect_widesearch.grading.problem import Column, Problem
from inspect_widesearch.scoring.record import Effort, Record, Signature

SYLLABLES = {
    "en": ["ar", "bel", "cor", "dun", "el", "fen", "gal", "hol", "lor", "mar", "os", "pen", "tor", "wick"],
    "zh": list("青云山河东林溪月松石桥北湖安平江城华"),
}
KINDS = (
    ("Town", "exact_match", ("norm_str",), None),
    ("Visitors", "number_near", ("extract_number",), 0.05),
    ("Founder", "llm_judge", ("norm_str",), "The same person."),
    ("Website", "url_match", (), None),
)


class StrictJudge:
    async def align(self, values: Sequence[str], reference: Sequence[str]) -> Mapping[str, str]:
        return {}

    async def match(self, pairs: Sequence[tuple[str, str]], criterion: str) -> Sequence[bool]:
        return [False] * len(pairs)


def made_up(rng: random.Random, metric: str, language: str) -> str:
    if metric == "number_near":
        return f"{rng.randrange(1000, 900_000):,}"
    language = "en" if metric == "url_match" else language
    words = ["".join(rng.choices(SYLLABLES[language], k=3)).title() for _ in range(2)]
    return f"https://{words[0].lower()}.example" if metric == "url_match" else " ".join(words)


def make_problem(number: int) -> Problem:
    """WideSearch's tables have a median of 37 rows and a long tail."""
    rng, language = random.Random(number), ("en", "zh")[number % 2]
    columns = [Column("museum", "Museum", "exact_match", ("norm_str",))]
    for index in range(rng.randint(2, 10)):
        label, metric, steps, criterion = KINDS[index % len(KINDS)]
        label += str(index // len(KINDS) + 1) * (index >= len(KINDS))
        columns.append(Column(label.lower(), label, metric, steps, criterion))
    rows = min(1458, 3 + int(rng.lognormvariate(3.66, 1.05)))
    gold = tuple(tuple(made_up(rng, column.metric, language) for column in columns) for _ in range(rows))
    question = "List every museum of a county that does not exist."
    return Problem(f"museums_{number:03}", question, language, tuple(columns), ("museum",), gold)


def make_answer(rng: random.Random, problem: Problem, skill: float) -> str:
    if rng.random() > 0.9 + skill / 10:
        return "I could not finish the search."
    slips = (1 - skill) * rng.uniform(0, 1.2) ** 2 * (len(problem.gold) / 40) ** 0.3
    rows = [[column.label for column in problem.columns], ["---"] * len(problem.columns)]
    for gold in problem.gold:
        if rng.random() > slips:
            row = list(gold)
            for index, column in enumerate(problem.columns):
                if rng.random() < slips * (0.6 if index else 0.25):
                    row[index] = (
                        "" if index and rng.random() < 0.3 else made_up(rng, column.metric, problem.language)
                    )
            rows.append(row)
    return "```markdown\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n```"


def make_transcript(rng: random.Random, steps: int, text: str) -> tuple[list[ChatMessage], list[Event]]:
    """Each step fetches a page of 8,000 characters."""
    messages: list[ChatMessage] = [ChatMessageUser(content="List every museum.")]
    events: list[Event] = []
    for step in range(steps):
        arguments = {"url": f"https://museums.example/{step}"}
        output = ModelOutput.for_tool_call("made-up", "fetch", arguments)
        start = rng.randrange(len(text) - 8000)
        page = text[start : start + 8000]
        call = {"model": "made-up", "tools": [], "tool_choice": "auto", "config": GenerateConfig()}
        events.append(ModelEvent(input=list(messages), output=output, **call))
        events.append(ToolEvent(id=str(step), function="fetch", arguments=arguments, result=page))
        messages += [output.message, ChatMessageTool(content=page, function="fetch")]
    return messages, events


def write_run(
    folder: Path, name: str, skill: float, problems: Sequence[Problem], epochs: int, steps: int
) -> None:
    rng, samples = random.Random(name), []
    text = " ".join(made_up(rng, "exact_match", "en") for _ in range(50_000))
    signature = Signature(
        rules="official", rules_version=1, dataset="made-up", judge="none", prompts="builtin"
    )
    for problem in problems:
        sample = to_sample(problem, signature.dataset, "wide_search")
        for epoch in range(1, epochs + 1):
            answer = make_answer(rng, problem, skill)
            result = asyncio.run(grade(problem, answer, StrictJudge(), rules="official"))
            calls = int(rng.uniform(5, 60) * skill)
            effort = Effort(
                steps=calls,
                sub_agents=0,
                sub_agent_steps=0,
                tool_calls={"fetch": calls},
                agent_tokens=1000 * calls**2,
                judge_tokens=0,
                seconds=0,
            )
            record = Record(signature=signature, grade=result.to_json(), leaks=[], effort=effort)
            score = Score(value=result.metrics, answer=answer, metadata=record.model_dump())
            messages, events = make_transcript(rng, steps, text)
            samples.append(
                EvalSample(
                    id=problem.id,
                    epoch=epoch,
                    input=sample.input,
                    target=sample.target,
                    metadata=sample.metadata or {},
                    output=ModelOutput.from_content(name, answer),
                    scores={"table_scorer": score},
                    messages=messages,
                    events=[*events, ScoreEvent(score=score)],
                )
            )
    spec = EvalSpec(
        created="2026-01-01T00:00:00+00:00",
        task="made_up",
        task_id=name,
        model=f"made-up/{name}",
        dataset=EvalDataset(samples=len(problems), sample_ids=[problem.id for problem in problems]),
        config=EvalConfig(epochs=epochs),
    )
    write_eval_log(EvalLog(status="success", eval=spec, samples=samples), folder / f"{name}.eval")
