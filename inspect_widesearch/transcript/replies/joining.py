"""Joins a reply that was cut off to the reply that goes on from it.

Asked to go on, a model may resume at the very character, write the cut word or row again, repeat the
header or some rows, put a sentence and a new fence first, or start the whole table afresh.
"""

import re

from inspect_widesearch.transcript.replies.cut_table import FENCE, CutTable, begins_with_header, is_rule_under
from inspect_widesearch.transcript.replies.overlap import mend

_OPENING_FENCE = re.compile(r"^[ \t]*+```\w++[ \t]*+\n", re.MULTILINE)
_FIRST_RECORD = re.compile(r'\[\s*+(\{)\s*+("[^"]*+")')
_BEFORE_RECORDS = re.compile(r'\s*+(?:\{\s*+"\w++"\s*+:)?[\s\[]*+')


def join(head: str, tail: str, more: bool = False) -> str:
    """`more` says that the tail was cut off too."""
    head, tail = head.replace("\r\n", "\n"), tail.replace("\r\n", "\n")
    if _lost_line_break(head, tail):
        head += "\n"
    if table := CutTable.at_end_of(head):
        return table.continued(tail, more)
    done, newline, broken = head.rpartition("\n")
    done += newline
    fenced = done.count(FENCE) % 2
    block = done.rpartition(FENCE)[2].partition("\n")[2] if fenced else ""
    if (opening := _OPENING_FENCE.search(tail)) and FENCE not in tail[: opening.start()]:
        if not fenced:
            return f"{done}\n{tail}" if "`" in broken or "|" in broken else f"{head}{_line_start(tail)}"
        tail = tail[opening.end() :]
    if records := _join_records(head, tail):
        return records
    begun = block.split("\n")[:-1][:2]
    if begun and tail.split("\n")[: len(begun)] == begun:  # The block starts afresh.
        return done.removesuffix(block) + tail
    if begun and "," in begun[0] and tail.startswith(f"{begun[0]}\n"):  # The header of CSV, and the rest.
        return done + tail.partition("\n")[2]
    # The broken line again. `1` and then `1`, or a backtick and then two, are rather one line.
    if (len(broken) > 2 or broken[:1].isalpha()) and tail.lstrip().startswith(broken.strip() or "\n"):
        return done + tail
    if begins_with_header(tail):
        return done + tail if "|" in broken else head + (_line_start(tail) if broken else tail)
    first, newline, others = tail.partition("\n")
    line, header, below = broken + first, block.partition("\n")[0], others.partition("\n")[0]
    # The cut fell in a pipe table's header, or in CSV that has no commas in quotes.
    if is_rule_under(line, below) and "\n" in others:
        line = mend(broken, first, "|", line.count("|") - below.count("|"))
    elif "," in header and '"' not in header + line:
        line = mend(broken, first, ",", line.count(",") - header.count(","))
        # The model wrote something else, and never finished the row.
        if not more and f"{FENCE}csv" in done and broken and line.count(",") < header.count(","):
            return done + tail if tail.lstrip().startswith(FENCE) else f"{done}{FENCE}\n{tail}"
    else:
        line = mend(broken, first)
    return done + line + newline + others


def _lost_line_break(head: str, tail: str) -> bool:
    """Whether the head ends a line and the tail starts the next. Providers trim a reply's white space."""
    above, last = ["", *head.rsplit("\n", 2)][-2:]
    first, *below = tail.split("\n", 2)
    second = below[0] if len(below) == 2 else ""
    if not last.strip() or not first.strip() or first.startswith(last.strip()):
        return False
    if _OPENING_FENCE.fullmatch(f"{last}\n"):
        # "```mark" and "down" is one line.
        return bool(re.search(r"[|,\[{]", first))
    if first.strip() == FENCE and tail.count(FENCE) % 2:
        # The fence may also follow a row that was never finished, which `join` then drops.
        short_csv_row = f"{FENCE}csv" in head and last.count(",") < above.count(",")
        return not (last.endswith("`") or short_csv_row or CutTable.at_end_of(head))
    if is_rule_under(last, first) and "|" not in above:
        return True
    # Without outer pipes, or in CSV, the sign is that each of the two has all the cells of a row.
    separator = "|" if "|" in last else "," if head.count(FENCE) % 2 else "\n"
    row = above if separator in above else second
    if "|" in above and is_rule_under(first, second):  # The table starts afresh.
        return False
    return not last.startswith("|") and 0 < last.count(separator) == first.count(separator) == row.count(
        separator
    )


def _line_start(tail: str) -> str:
    return f"\n{tail}" if tail.startswith(("`", "|")) else tail


def _join_records(head: str, tail: str) -> str | None:
    """For a list in JSON, where the tail begins with a whole record."""
    if not (first := _FIRST_RECORD.search(head)):
        return None
    record = re.compile(rf"\{{\s*+{re.escape(first[2])}")
    found = record.search(tail)
    if not found or not _BEFORE_RECORDS.fullmatch(tail, 0, found.start()):
        return None
    tail = tail[found.start() :]
    if head.startswith(tail.partition("}")[0], first.start(1)):
        return head[: first.start(1)] + tail
    *_, last = record.finditer(head)
    written = head[last.start() : head.rfind("}") + 1]
    if written and written.count("{") == written.count("}") and not tail.startswith(written):
        return f"{head[: last.start()]}{written},\n{tail}"
    return head[: last.start()] + tail
