"""The two slowest kinds of answer, and what a slow answer does to the event loop.

Exits with 1 unless a date with a remark costs under a tenth of what dateparser takes for it, four times
the rows under `ko` cost under six times as much, and the loop's thread does under 5% of a grade's work.
"""

import asyncio
import random
import sys
import time
from datetime import date, timedelta

import dateparser
from inputs import TimedJudge, parser

from inspect_widesearch import grade
from inspect_widesearch.grading.official.dates import TODAY
from inspect_widesearch.grading.problem import Column, Problem

REMARKS = ("per the register", "approx.", "announced", "source: ministry", "据官网")
NAME = Column("name", "Name", "exact_match", ("norm_str",))
DAY = Column("day", "Day", "date_near", ("norm_date",))


def cost(columns, gold, rows, judge, rules):
    """The CPU seconds of one grade, in the whole process and in the loop's thread."""
    problem = Problem("case", "?", "en", columns, ("name",), tuple(gold))
    lines = [[column.label for column in columns], ["---"] * len(columns), *rows]
    answer = "\n".join(f"| {' | '.join(line)} |" for line in lines)

    async def run():
        start, on_loop = time.process_time(), time.thread_time()
        result = await grade(problem, answer, judge, rules=rules)
        assert result.answer_rows == len(rows), result.notes
        return time.process_time() - start, time.thread_time() - on_loop

    return asyncio.run(run())


def remarked_dates(judge, first, count):
    """The cells, and what grading them costs."""
    gold = [(f"row {n}", str(date(2000, 1, 1) + timedelta(n))) for n in range(first, first + count)]
    rows = [(name, f"{day} ({REMARKS[n % len(REMARKS)]})") for n, (name, day) in enumerate(gold)]
    return [cell for _, cell in rows], cost((NAME, DAY), gold, rows, judge, "official")


def dateparser_cost(cells):
    start = time.process_time()
    for cell in cells:
        dateparser.parse(cell, settings={"PREFER_DAY_OF_MONTH": "first", "RELATIVE_BASE": TODAY})
    return time.process_time() - start


def junk_rows(gold_rows, answer_rows):
    pick = random.Random(gold_rows)

    def names(count):
        syllables = ("".join(chr(pick.randint(0xAC00, 0xD7A3)) for _ in range(5)) for _ in range(count))
        return [(f"국립 {name}학교 분교{name[0]}",) for name in syllables]

    return cost((NAME,), names(gold_rows), names(answer_rows), None, "ko")[0]


def main(shared):
    judge = TimedJudge(shared)
    dateparser_cost(remarked_dates(judge, 0, 5)[0])  # Each loads what it needs.
    cells, (ours, on_loop) = remarked_dates(judge, 5, 1_000)
    theirs = dateparser_cost(cells[:100]) * 10
    print(f"A date with a remark: {ours:.2f} ms a row, and {theirs:.1f} ms in dateparser alone")
    print(f"Of that grade's CPU time, {on_loop / ours:.1%} was on the event loop")
    small, large = junk_rows(250, 1_225), junk_rows(1_000, 4_900)
    print(f"ko, junk rows: {small:.3f} s for 1,225 against 250, and {large:.3f} s for 4,900 against 1,000")
    return theirs > 10 * ours and on_loop < 0.05 * ours and large < 6 * small


if __name__ == "__main__":
    sys.exit(not main(parser(__doc__).parse_args().shared))
