"""The report's tables for a terminal, and in Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby

from rich.cells import cell_len

from inspect_widesearch.analysis import Results
from inspect_widesearch.errors import one_line
from inspect_widesearch.report import cost_tables, tables
from inspect_widesearch.report.board import Board, boards
from inspect_widesearch.report.tables import FigureTable

GAP = "  "


def as_text(results: Results) -> str:
    """Return the leaderboard and the warnings. A rich table would cut figures to fit the terminal."""
    blocks = []
    for board in boards(results):
        blocks += [
            "\n".join(_text_table(tables.with_remarks(board, table))) for table in tables.scores(board)
        ]
        blocks += map(one_line, _signatures(board))
    blocks += [f"Warning: {one_line(warning)}" for warning in results.warnings]
    return "\n\n".join(blocks) + "\n"


def _text_table(table: FigureTable) -> Iterator[str]:
    groups = {name: [list(map(one_line, row)) for row in rows] for name, rows in table.groups.items()}
    header = [one_line(name) for _, name in table.header]
    rows = [header, *(row for own in groups.values() for row in own)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    upper = []
    for group, members in groupby(range(len(header)), key=lambda i: table.header[i][0]):
        columns = list(members)
        width = sum(widths[i] for i in columns) + len(GAP) * (len(columns) - 1)
        widths[columns[0]] += max(0, len(group) - width)
        upper.append(group.center(width) if len(columns) > 1 else group.rjust(width))

    def line(row: list[str]) -> str:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (cell + pads[i] if i in table.prose else pads[i] + cell for i, cell in enumerate(row))
        return (GAP + GAP.join(cells)).rstrip()

    yield table.title
    if any(group for group, _ in table.header):
        yield (GAP + GAP.join(upper)).rstrip()
    yield line(header)
    yield "─" * cell_len(line(header))
    for name, own in groups.items():
        yield one_line(name)
        yield from map(line, own)


def as_markdown(results: Results) -> str:
    blocks = []
    for board in boards(results):
        for number, table in enumerate([*tables.everything(board), *cost_tables.everything(board)]):
            lines = _markdown_table(tables.with_remarks(board, table))
            blocks += [f"{'###' if number else '##'} {table.title}", "\n".join(lines)]
        blocks += ["### How the runs were made", _markdown_settings(board), *map(_escape, _signatures(board))]
    blocks += [f"**Warning:** {_escape(warning)}" for warning in results.warnings]
    return "\n\n".join(blocks) + "\n"


def _markdown_table(table: FigureTable) -> Iterator[str]:
    header = [table.names, *(_escape(" ".join(lines).strip()) for lines in table.header)]
    rule = [":--", *(":--" if i in table.prose else "--:" for i in range(len(table.header)))]
    rows = [list(map(_escape, [name, *row])) for name, own in table.groups.items() for row in own]
    for row in (header, rule, *rows):
        yield f"| {' | '.join(row)} |"


def _markdown_settings(board: Board) -> str:
    groups: dict[str, list[list[str]]] = {}
    for name, value, runs in tables.settings(board):
        groups.setdefault(name, []).append([value, runs or "all"])
    header = [("", "Value"), ("", "Runs")]
    return "\n".join(_markdown_table(FigureTable("", header, groups, (0, 1), "Setting")))


def _escape(text: str) -> str:
    # An underscore inside a word starts no emphasis, and ids are full of them.
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def _signatures(board: Board) -> Iterator[str]:
    for signature, runs in board.grouped(board.results.runs, "signature").items():
        yield f"Signature of {runs}: {signature}" if runs else f"Signature: {signature}"
