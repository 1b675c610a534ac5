from dataclasses import replace

import anyio

from inspect_widesearch.grading.problem import Column
from inspect_widesearch.scoring.explanation import explain
from inspect_widesearch.scoring.record import Record
from inspect_widesearch.scoring.trial_grader import TrialGrader
from support.models import grader
from support.runs import RIVERS, table


def explained(answer, problem=RIVERS, rules="corrected"):
    grading, judge = TrialGrader(rules, "builtin", True, False), grader()
    record = Record(signature=grading.signature(judge, "abc"))
    return explain(anyio.run(grading.grade, problem, answer, judge, record), record)


def test_the_explanation_is_a_diff_with_the_signature():
    explanation, _, signature = explained(
        table("Arle | Cold ``` Harbour | ", "Nile | Cairo | 6650")
    ).rpartition("\n\n")
    assert (
        explanation
        == """Gold rows: 2. Rows: 1 matched, 1 missing, 1 extra. Wrong cells in matched rows: 2.

**Keys that the judge did not match**

```text
River (asked in this trial [E1])
  in the answer: “Nile”
  in the missing rows: “Brenn”
```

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
  Arle › Mouth (judge: judged different; asked in this trial [E2])
- Port Verrin
+ Cold ``` Harbour
  Arle › Km (rule: no value given)
- 41
+ (blank)
````

The judge's requests and replies: [E1] [E2]. Each is a link in the panel beside the Transcript tab."""
    )
    assert signature.endswith("|judge:mockllm/scripted|prompts:builtin`")


def test_a_zero_says_why():
    assert explained("I found nothing.").startswith("**Scored 0: the reply holds no table.**")


def test_a_stored_verdict_comes_with_its_question_and_criterion():
    answer = table("Arle | Cold Harbour | 41")
    first, second = (explained(answer, rules="official") for _ in range(2))
    assert "Asked if" not in first
    assert "judged different; a stored verdict, not asked in this trial" in second
    assert "Asked if “coldharbour” matches “portverrin”, it said no." in second
    assert "Mouth: The same place." in second


def test_a_joined_key_that_differs_is_shown():
    assert "Arle [answered as River Arle] › Mouth" in explained(table("River Arle | Cold Harbour | 41"))


def test_a_zero_from_refused_keys_names_the_judge_and_the_one_column_that_differs():
    columns = tuple(
        Column(name.lower(), name, "exact_match", ("norm_str",)) for name in ("River", "Mouth", "Km")
    )
    problem = replace(RIVERS, columns=columns, key=("river", "km"), gold=(("Arle", "Sea", "first"),))
    explanation = explained(table("Arle | Sea | 1", "Nile | Sea | 2"), problem, "official")
    assert explanation.startswith("**Scored 0: the judge matched none of the answer's keys to the gold's.**")
    assert "The key column that differs: Km\n```" in explanation
    assert "  in the answer: “1”, “2”\n  in the missing rows: “first”" in explanation


def test_long_values_are_shown_where_they_differ():
    names = ", ".join(f"Author {n}" for n in range(40))
    problem = replace(RIVERS, gold=(("Arle", f"{names}, Ida Marr, {names}", "41"),))
    lines = explained(table(f"Arle | {names}, Tom Reid, {names} | 41"), problem, "ko").splitlines()
    gold, answer = (next(line for line in lines if line.startswith(f"{sign} …")) for sign in "-+")
    assert ("Author 39, Ida Marr" in gold, "Author 39, Tom Reid" in answer) == (True, True)


def test_a_list_that_is_cut_counts_the_rest_by_column():
    problem = replace(RIVERS, gold=tuple((f"r{n}", "Sea", "5") for n in range(40)))
    answer = table(*(f"r{n} | Lake | 9" for n in range(40)))
    assert "… and 20 more: 10 in Mouth, 10 in Km" in explained(answer, problem)
