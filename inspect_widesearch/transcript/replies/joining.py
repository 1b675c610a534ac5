"""Joins a reply that was cut off to the reply that goes on from it.

Asked to go on, a model may resume at the very character, write the cut word or row again, repeat the
header or some rows, put a sentence and a new code fence first, or start the whole table afresh.
"""

import re

from inspect_widesearch.transcript.replies.cut_table import FENCE, CutTable, begins_with_header, is_rule_under
from inspect_widesearch.transcript.replies.overlap import join_halves

_OPENING_FENCE = re.compile(r"^[ \t]*+```\w++[ \t]*+\n", re.MULTILINE)
_FIRST_RECORD = re.compile(r'\[\s*+(\{)\s*+("[^"]*+")')
_BEFORE_RECORDS = re.compile(r'\s*+(?:\{\s*+"\w++"\s*+:)?[\s\[]*+')


def join(head: str, tail: str, tail_is_cut: bool = False) -> str:
    """Return `head`, a text that was cut off, and `tail`, the reply that continues it, as one text."""
    head = head.replace("\r\n", "\n")
    tail = tail.replace("\r\n", "\n")
    if _lost_line_break(head, tail):
        head += "\n"
    if table := CutTable.at_end_of(head):
        return table.continued(tail, tail_is_cut)
    return _join_outside_pipe_table(head, tail, tail_is_cut)


def _join_outside_pipe_table(head: str, tail: str, tail_is_cut: bool) -> str:
    """Join at a cut in prose, JSON or CSV, or in the header of a pipe table."""
    broken = head.rpartition("\n")[2]
    finished = head.removesuffix(broken)
    in_code_block = finished.count(FENCE) % 2 == 1
    block = finished.rpartition(FENCE)[2].partition("\n")[2] if in_code_block else ""

    opening = _OPENING_FENCE.search(tail)
    if opening and FENCE not in tail[: opening.start()]:
        if in_code_block:
            tail = tail[opening.end() :]
        elif "`" in broken or "|" in broken:
            return f"{finished}\n{tail}"
        else:
            return head + _on_own_line(tail)
    if records := _join_records(head, tail):
        return records

    block_start = block.split("\n")[:-1][:2]
    # The tail starts the code block afresh.
    if block_start and tail.split("\n")[: len(block_start)] == block_start:
        return finished.removesuffix(block) + tail
    # The tail repeats the header of a CSV table, and then goes on with its rows.
    if block_start and "," in block_start[0] and tail.startswith(f"{block_start[0]}\n"):
        return finished + tail.partition("\n")[2]
    # The tail writes the broken line again. A very short start is no sign of that: `1` and `1` make `11`.
    is_telling = len(broken) > 2 or broken[:1].isalpha()
    if is_telling and broken.strip() and tail.lstrip().startswith(broken.strip()):
        return finished + tail
    if begins_with_header(tail):
        if "|" in broken:
            return finished + tail
        return head + (_on_own_line(tail) if broken else tail)

    first, newline, others = tail.partition("\n")
    line = broken + first
    header = block.partition("\n")[0]
    below = others.partition("\n")[0]
    if is_rule_under(line, below) and "\n" in others:
        # The cut fell in the header of a pipe table.
        line = join_halves(broken, first, "|", line.count("|") - below.count("|"))
    elif "," in header and '"' not in header + line:
        # The cut fell in a CSV table that has no commas in quotes.
        line = join_halves(broken, first, ",", line.count(",") - header.count(","))
        lacks_cells = bool(broken) and line.count(",") < header.count(",")
        if lacks_cells and not tail_is_cut and f"{FENCE}csv" in finished:
            # The model wrote something else, and never finished the row.
            return finished + tail if tail.lstrip().startswith(FENCE) else f"{finished}{FENCE}\n{tail}"
    else:
        line = join_halves(broken, first)
    return finished + line + newline + others


def _lost_line_break(head: str, tail: str) -> bool:
    """Return whether the head ends a line and the tail starts the next. Providers trim a reply's ends."""
    earlier, _, last = head.rpartition("\n")
    above = earlier.rpartition("\n")[2]
    first, *below = tail.split("\n", 2)
    # The tail's second line counts only if it is finished.
    second = below[0] if len(below) == 2 else ""
    if not last.strip() or not first.strip() or first.startswith(last.strip()):
        return False
    if _OPENING_FENCE.fullmatch(f"{last}\n"):
        # After an opening fence only data starts a new line, since "```mark" and "down" make one line.
        return bool(re.search(r"[|,\[{]", first))
    if first.strip() == FENCE and tail.count(FENCE) % 2:
        # The fence may also follow a row that was never finished, which `join` then drops.
        short_csv_row = f"{FENCE}csv" in head and last.count(",") < above.count(",")
        return not (last.endswith("`") or short_csv_row or CutTable.at_end_of(head))
    if is_rule_under(last, first) and "|" not in above:
        return True
    # The tail starts the table afresh.
    if "|" in above and is_rule_under(first, second):
        return False

    # Without outer pipes, or in CSV, the sign is that each of the two lines has all the cells of a row.
    if last.startswith("|"):
        return False
    if "|" in last:
        separator = "|"
    elif "," in last and head.count(FENCE) % 2 == 1:
        separator = ","
    else:
        return False
    whole_row = above if separator in above else second
    width = whole_row.count(separator)
    return last.count(separator) == width and first.count(separator) == width


def _on_own_line(tail: str) -> str:
    """Return the tail with a line break before it, if it begins with a code fence or a table."""
    return f"\n{tail}" if tail.startswith(("`", "|")) else tail


def _join_records(head: str, tail: str) -> str | None:
    """Join a list of records in JSON. Return None unless the tail begins with the start of a record."""
    first = _FIRST_RECORD.search(head)
    if not first:
        return None
    # Each record is taken to begin with the same key as the first.
    record_start = re.compile(rf"\{{\s*+{re.escape(first[2])}")
    found = record_start.search(tail)
    if not found or not _BEFORE_RECORDS.fullmatch(tail, 0, found.start()):
        return None
    tail = tail[found.start() :]
    starts_afresh = head.startswith(tail.partition("}")[0], first.start(1))
    if starts_afresh:
        return head[: first.start(1)] + tail
    *_, last = record_start.finditer(head)
    last_record = head[last.start() : head.rfind("}") + 1]
    is_finished = bool(last_record) and last_record.count("{") == last_record.count("}")
    if is_finished and not tail.startswith(last_record):
        return f"{head[: last.start()]}{last_record},\n{tail}"
    return head[: last.start()] + tail
