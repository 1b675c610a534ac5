"""Grids whose cells say where they belong with ARIA attributes."""

import pytest

from support.pages import read, rows


def cell(text, column=None, more="", role="gridcell"):
    index = "" if column is None else f"aria-colindex={column}"
    return f"<div role={role} {index} {more}>{text}</div>"


def row(*cells, more=""):
    return f"<div role=row {more}>{''.join(cells)}</div>"


def headings(*columns):
    names = ["Town", "Wells", "Mills"]
    return row(
        *(cell(name, column, role="columnheader") for name, column in zip(names, columns, strict=True))
    )


def body_of(*body, header=None):
    first, *others = rows(read(f"<div role=grid>{header or headings(1, 2, 3)}{''.join(body)}</div>"))
    assert first == "Town | Wells | Mills"
    return others


@pytest.mark.parametrize("header", [headings(1, 2, 3), headings(None, None, None)])
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (row(cell("Birch", 1), cell(7, 3)), "Birch | | 7"),
        (row(cell(7, 3), cell("Birch", 1), cell(4, 2)), "Birch | 4 | 7"),
        (row(cell(4, 2), cell(7)), "| 4 | 7"),
        (row(cell(4), cell(7), more="aria-colindex=2"), "| 4 | 7"),
        (row(cell("Birch"), cell("none", more="aria-colspan=2")), "Birch | none | none"),
        (row(cell("Birch", 1), cell("none", 2, "aria-colspan=2"), cell("", 3)), "Birch | none | none"),
        (row(cell("Birch", 1), cell(4, 2, "aria-colspan=2"), cell(7, 3)), "Birch | 4 | 7"),
        ("<tr><td aria-colindex=1>Birch<td aria-colindex=3>7</tr>", "Birch | | 7"),
        ("<tr><td colspan=1 aria-colspan=2>Birch<td>4<td>7</tr>", "Birch | 4 | 7"),
    ],
)
def test_a_cell_stands_in_the_columns_that_it_names(header, written, expected):
    assert body_of(written, header=header) == [expected]


@pytest.mark.parametrize(
    "below",
    [
        row(cell(4), cell(7)),
        row(cell(4, 2), cell(7, 3)),
        row(cell("", 1), cell(4, 2), cell(7, 3)),
        row("<div role=none></div>", cell(4, 2), cell(7, 3)),
    ],
)
@pytest.mark.parametrize("height", [2, 0])
def test_a_cell_fills_the_rows_that_it_covers(below, height):
    above = row(cell("Alder", 1, f"aria-rowspan={height}"), cell(41, 2), cell(2, 3))
    assert body_of(above, below) == ["Alder | 41 | 2", "Alder | 4 | 7"]


def test_a_cell_does_not_reach_across_rows_that_are_left_out():
    header = headings(1, 2, 3).replace("role=row", "role=row aria-rowindex=1")
    above = row(cell("Alder", 1, "aria-rowspan=2"), cell(41, 2), more="aria-rowindex=2")
    assert body_of(above, row(cell(4, 2), more="aria-rowindex=9"), header=header) == ["Alder | 41", "| 4"]


def test_the_parts_of_a_row_with_pinned_columns_are_joined_and_the_rows_are_sorted():
    table = {1: ["Town", "Wells", "Mills"], 3: ["Birch", 4, 7], 2: ["Alder", 41, 2]}
    parts = [
        "".join(row(cell(texts[n], n + 1), more=f"aria-rowindex={index}") for index, texts in table.items())
        for n in range(3)
    ]
    html = "".join(f"<div role=rowgroup>{part}</div>" for part in parts)
    assert rows(read(f"<div role=treegrid>{html}</div>")) == [
        "Town | Wells | Mills",
        "Alder | 41 | 2",
        "Birch | 4 | 7",
    ]


def test_ag_grids_own_index_joins_the_parts_of_a_pinned_row():
    left = row(cell("All", 1), more="row-index=b-0 aria-rowindex=3")
    rest = row(cell(45, 2), cell(9, 3), more="row-index=b-0 aria-rowindex=1")
    assert body_of(left, rest) == ["All | 45 | 9"]


@pytest.mark.parametrize("columns", [(0, 1, 2), (2, 3, 4), (1, 1, 1), (1, 2, 9), ("x", -1, "")])
def test_indexes_that_cannot_be_right_move_no_value(columns):
    body = [row(*map(cell, texts, columns), more="aria-rowindex=1") for texts in ("A12", "B34")]
    assert body_of(*body) == ["A | 1 | 2", "B | 3 | 4"]


def test_a_grid_that_counts_from_zero_keeps_its_gaps():
    assert body_of(row(cell("Birch", 0), cell(7, 2)), header=headings(0, 1, 2)) == ["Birch | | 7"]
