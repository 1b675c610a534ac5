"""Works out each task's gold from the words of its question, without the query that made both."""

import re
from datetime import date
from decimal import Decimal

import pytest
from dateutil.parser import parse

from inspect_widesearch.synthetic import world_named
from inspect_widesearch.synthetic.facts import Entity

DAY = r"\d{1,2} [A-Z][a-z]+ \d{4}|(\d{4})[年년] ?(\d+)[月월] ?(\d+)[日일]"
NUMBER = r"(\d[\d,.]*\d|\d)"
AT_LEAST = {"en": rf"at least {NUMBER}", "zh": rf"不低于{NUMBER}", "ko": rf"{NUMBER}\S* 이상"}
AT_MOST = {"en": rf"no more than {NUMBER}", "zh": rf"不超过{NUMBER}", "ko": rf"{NUMBER}\S* 이하"}
STEPS = [
    (r"^(Name|名称|이름)$", ["name"]),
    (r"^County of the owner's head office$|总部所在县$|본사.*군$", ["owner", "office", "county"]),
    (r"^Town of the owner's head office$|总部所在镇$|본사.*읍면$", ["owner", "office"]),
    (r"^Year the owner was founded$|所有者成立年份|설립 연도$", ["owner", "founded"]),
    (r"^(Owner|所有者|소유 회사)$", ["owner"]),
    (r"^(Town|所在镇|소재 읍면)$", ["town"]),
]
"""What a reader takes each header to mean. The other headers are a subject's own."""


def day_in(question):
    found = re.search(DAY, question)
    return date(*map(int, found.groups())) if found[1] else parse(found[0]).date()


def steps_for(header, subject):
    for pattern, steps in STEPS:
        if re.search(pattern, header):
            return steps
    fields = [
        f for f in ("opened", "size", "detail", "kind", "figure") if subject[f]["label"] in header.lower()
    ]
    # Of `capacity` and `annual capacity`, the longer label is the one that is meant.
    return [max(fields, key=lambda field: len(subject[field]["label"]))]


def gold_from_words(task, question, language):
    request, table, _ = question.split("\n\n")
    day = day_in(request)

    def follow(entity, *steps):
        for step in steps:
            entity = task.facts.at(entity, step, day)
            if step == "owner":
                entity = task.facts.at(entity, "successor", day) or entity
        return entity.name if isinstance(entity, Entity) else entity or "N/A"

    least, most = (re.search(bound[language], request) for bound in (AT_LEAST, AT_MOST))
    headers = table.splitlines()[1].strip("| ").split(" | ")
    columns = [steps_for(header, task.subject.words) for header in headers]
    for asset in task.history.assets:
        size = Decimal(follow(asset, "size"))
        is_too_small = least and size < Decimal(least[1].replace(",", ""))
        is_too_large = most and size > Decimal(most[1].replace(",", ""))
        is_there = follow(asset, "status") == "open" and follow(asset, "town", "county") in request
        if is_there and not is_too_small and not is_too_large:
            yield tuple(follow(asset, *steps) for steps in columns)


@pytest.mark.parametrize("language", ["en", "zh", "ko"])
def test_the_gold_is_what_the_question_says(language):
    world = world_named("synthetic:0")
    problems = [problem for problem in world.problems if problem.language == language]
    for bound in (AT_LEAST, AT_MOST):
        assert sum(bool(re.search(bound[language], problem.question)) for problem in problems) >= 5
    for problem in problems:
        from_words = gold_from_words(world.tasks[problem.id], problem.question, language)
        assert sorted(from_words) == list(problem.gold), problem.question
