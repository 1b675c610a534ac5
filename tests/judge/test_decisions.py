"""What a log keeps of the judge."""

from dataclasses import replace

from inspect_ai.event import ModelEvent, SpanBeginEvent

from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.problem import Column
from inspect_widesearch.judge import DecisionLog
from support.models import call, script
from support.runs import RIVERS, record_of, run

TWO_PLACES = replace(
    RIVERS,
    columns=(*RIVERS.columns[:2], Column("source", "Source", "llm_judge", ("norm_str",), "The same place.")),
    gold=(("Arle", "Port Verrin", "Port Verrin"), ("Brenn", "Kelp Sound", "High Moor")),
)
ANSWER = """```markdown
| River | Mouth | Source town |
|---|---|---|
| the Arle | Oslo | Oslo |
| Brenn | Kelp Sound | High Moor east |
| Nile | Cairo | Jinja |
```"""


def test_every_question_is_on_record_and_an_asked_one_leads_to_its_request(tmp_path):
    write_plain(tmp_path, [TWO_PLACES])
    log = run(tmp_path, script(call("submit", answer=ANSWER)), epochs=2, max_samples=1)
    first, second = (DecisionLog.from_json(record_of(sample).questions) for sample in log.samples)
    for questions in (first, second):
        assert [(d.kind, d.column, d.answer, d.gold, d.verdict, d.cells) for d in questions.decisions] == [
            ("columns", None, "sourcetown", None, "source", ()),
            ("keys", "River", "the Arle", None, "Arle", ((0, 0),)),
            ("keys", "River", "Nile", None, None, ()),
            ("cells", "Mouth", "oslo", "portverrin", False, ((0, 1), (0, 2))),
            ("cells", "Source", "highmooreast", "highmoor", True, ((1, 2),)),
        ]
    assert first.decisions[1].context == ("Arle", "Brenn")
    assert ({d.asked for d in first.decisions}, {d.asked for d in second.decisions}) == ({True}, {False})

    grade, events = Grade.from_json(record_of(log.samples[0]).grade), log.samples[0].events
    for r, row in enumerate(grade.matched):
        assert [first.behind(r, c) is not None for c in range(3)] == [cell.by == "judge" for cell in row]
    span = first.behind(1, 2).span
    assert [e.name for e in events if isinstance(e, SpanBeginEvent) and e.id == span] == ["Source"]
    (exchange,) = [e for e in events if isinstance(e, ModelEvent) and e.span_id == span]
    assert '{"idx_0": 1}' in exchange.output.completion
    assert record_of(log.samples[0]).effort.judge_tokens == 40
