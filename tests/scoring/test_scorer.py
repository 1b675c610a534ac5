from dataclasses import replace

import pytest
from inspect_ai import Task, eval, score
from inspect_ai.dataset import Sample

from inspect_widesearch import InputError, table_scorer
from inspect_widesearch.catalog import load_dataset
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.scoring.record import LOG_FORMAT, Record
from support.models import call, grader, model, say, script
from support.runs import REWORDED, RIGHT, RIVERS, figures, record_of, run, score_of, table


def test_the_explanation_is_a_diff_with_the_signature(data):
    answer = (
        table("Arle | Cold ``` Harbour | ", "Nile | Cairo | 6650")
        .replace("```markdown", "")
        .removesuffix("```")
    )
    (sample,) = run(data, script(call("submit", answer=answer)), options={"rules": "corrected"}).samples
    assert score_of(sample).explanation == EXPECTED.format(fingerprint=load_dataset(data).fingerprint)


EXPECTED = """\
Rows: 1 matched, 1 missing, 1 extra. Wrong cells in matched rows: 2.

**Missing rows**

```diff
  River | Mouth | Km
- Brenn | Kelp Sound | 17
```

**Extra rows**

```diff
  River | Mouth | Km
+ Nile | Cairo | 6650
```

**Wrong cells (- gold, + answer)**

````diff
  Arle › Mouth (judge: judged different; asked in this trial [J2])
- Port Verrin
+ Cold ``` Harbour
  Arle › Km (rule: no value given)
- 41
+ (blank)
````

The judge's requests and replies: [J1] [J2]. They are at the end of the Transcript tab, each in a span \
named for its column, and the panel there links to them.

Agent stopped: `submitted`

Signature: `rules:corrected|rules_version:3|dataset:{fingerprint}|judge:mockllm/scripted|prompts:builtin`"""


def test_a_zero_says_why(data):
    (sample,) = run(data, script(call("submit", answer="I found nothing."))).samples
    assert score_of(sample).explanation.startswith("**Scored 0: the reply holds no table.**")
    assert set(score_of(sample).value.values()) == {0}


def test_a_later_epoch_says_that_its_verdict_came_from_the_cache(data):
    answer = table("River Arle | Cold Harbour | 41")
    first, second = run(data, script(call("submit", answer=answer)), epochs=2, max_samples=1).samples
    assert "Arle [answered as River Arle] › Mouth" in score_of(first).explanation
    assert "judged different; from the cache, not asked in this trial" in score_of(second).explanation
    requests = {event.uuid for event in first.events if event.event == "model" and event.role == "grader"}
    assert {link["id"] for link in score_of(first).metadata["scanner_references"]} == requests


def test_a_list_that_is_cut_counts_the_rest_by_column(tmp_path):
    write_plain(tmp_path, [replace(RIVERS, gold=tuple((f"r{n}", "Sea", "5") for n in range(40)))])
    answer = table(*(f"r{n} | Lake | 9" for n in range(40)))
    (sample,) = run(tmp_path, script(call("submit", answer=answer))).samples
    assert "… and 20 more: 10 in Mouth, 10 in Km" in score_of(sample).explanation


def test_effort_keeps_the_agents_tokens_and_the_judges_apart(data):
    agent = script(call("bash", command="sleep 0.2"), call("submit", answer=REWORDED))
    effort = record_of(run(data, agent).samples[0]).effort
    assert (effort.steps, effort.tool_calls, effort.agent_tokens, effort.judge_tokens) == (
        2,
        {"bash": 1},
        20,
        10,
    )
    assert effort.seconds >= 0.2


@pytest.mark.parametrize(("judge_cache", "requests"), [(True, 1), (False, 6)])
def test_epochs_and_runs_share_verdicts_unless_told_not_to(data, judge_cache, requests):
    logs = [
        run(data, script(say(REWORDED)), options={"judge_cache": judge_cache}, epochs=3) for _ in range(2)
    ]
    assert (
        sum(record_of(sample).effort.judge_tokens for log in logs for sample in log.samples) == 10 * requests
    )
    assert [figures(log)["all/success_rate/avg"] for log in logs] == [1, 1]


def test_scoring_a_log_again_keeps_an_errored_trial_unscored(data):
    def fail(messages, tools):
        raise RuntimeError("the provider is down")

    log = score(
        run(data, model(fail)),
        table_scorer(prompts="builtin"),
        model_roles={"grader": grader()},
        action="overwrite",
    )
    assert score_of(log.samples[0]).reason == "trial_failed"


def test_table_scorer_says_what_a_sample_without_gold_lacks():
    (log,) = eval(Task([Sample("?", id=1)], scorer=table_scorer("ko")), script(say(RIGHT)))
    assert "wide_search_dataset()" in log.error.message


def test_a_log_of_a_later_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match="Upgrade inspect-widesearch"):
        Record.read({"format": LOG_FORMAT + 1, "signature": {}})
