import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspect_widesearch.web.reader.html.tables import SPANS_IGNORED
from inspect_widesearch.web.reader.html.walker import IN_COMMENT
from support.pages import read, rows

HEAD = "<tr><th>Town<th>Gold<th>Silver"
MEDALS = f"<table>{HEAD}<tr><td>Alder<td>3<td>5<tr><td>Birch<td>4<td>7</table>"
WRITTEN = "| Town | Gold | Silver |\n|---|---|---|\n| Alder | 3 | 5 |\n| Birch | 4 | 7 |"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<tr><td>Alder<td rowspan=2>3<td>5<tr><td>Birch<td>7", ["Alder | 3 | 5", "Birch | 3 | 7"]),
        ("<tr><td>Alder<td>3<td rowspan='2;'>5<tr><td>Birch<td>4", ["Alder | 3 | 5", "Birch | 4 | 5"]),
        ("<tr><td>Alder<td rowspan=0>3<td>5<tr><td>Birch<td>7", ["Alder | 3 | 5", "Birch | 3 | 7"]),
        ("<tr><td>Alder<td>3<td rowspan=9>5<tr><td>Birch", ["Alder | 3 | 5", "Birch | | 5"]),
        ("<tr><td>Alder<td colspan=2 rowspan=2>-<tr><td>Birch", ["Alder | - | -", "Birch | - | -"]),
        ("<tr><td rowspan=2>Alder<td>3<td>5<tbody><tr><td>Birch<td>4", ["Alder | 3 | 5", "Birch | 4"]),
        ("<tr><td colspan=99>North<tr><td>Birch<td colspan=0>4<td rowspan=²>7", ["North", "Birch | 4 | 7"]),
        ("<tr><td>Alder|Ash<td>3<td>5", [r"Alder\|Ash | 3 | 5"]),
        ("<tr><td><a href='/a|b'>Alder</a><td>3<td>5", ["[Alder](https://example.org/a%7Cb) | 3 | 5"]),
        ("<tr><td>Alder\nwood<td>3<br>4<td><ul><li>5<li>6</ul>", ["Alder wood | 3<br>4 | 5<br>6"]),
        ("<tr><td>Alder<td><td>5", ["Alder | | 5"]),
        ("<tr><td>Alder<td hidden>0003<td>3<td>5", ["Alder | 3 | 5"]),
        ("<tr><td>Alder<td><button></button><div hidden>0003</div>3<td>5", ["Alder | 3 | 5"]),
        ("<tr><td>Alder<td style='visibility:hidden'>0<td>5", ["Alder | | 5"]),
        ("<tr style='display:none'><td>{name}<td>0<td>0<tr><td>Birch<td>4<td>7", ["Birch | 4 | 7"]),
        ("<tr hidden><td>Alder<td>3<td>5" * 3, ["Alder | 3 | 5"] * 3),
        ("<tr><td>Alder<td>3<td>5</tr><td>Birch<td>4<td>7</tr>", ["Alder | 3 | 5", "Birch | 4 | 7"]),
        ("<form><tr><td><b><font>Alder<td>3</div><td>5</form>", ["Alder | 3 | 5"]),
        ("<tr><td><img alt=Norway> Alder<td><img alt=Yes>", ["![Norway] Alder | Yes"]),
        ("<tr><td>Alder<td><svg><title>Yes</title></svg><td><svg aria-label=No></svg>", ["Alder | Yes | No"]),
    ],
)  # fmt: skip
def test_each_value_stands_in_its_own_column(body, expected):
    assert rows(read(f"<table>{HEAD}{body}</table>")) == ["Town | Gold | Silver", *expected]


@given(st.data())
def test_any_tiling_of_merged_cells_is_filled_in(data):
    height, width = 5, 4
    grid, html = {}, "<table><tr>" + "<th>h" * (width + 1)
    for y in range(height):
        html += f"<tr><td>row{y}"
        for x in range(width):
            if (y, x) not in grid:
                free = next(end for end in range(x, width + 1) if end == width or (y, end) in grid) - x
                across, down = data.draw(st.integers(1, free)), data.draw(st.integers(1, height - y))
                grid |= {(y + j, x + i): f"v{y}{x}" for j in range(down) for i in range(across)}
                html += f"<td colspan={across} rowspan={down}>v{y}{x}"
    expected = [" | ".join([f"row{y}", *(grid[y, x] for x in range(width))]) for y in range(height)]
    assert rows(read(html))[1:] == expected


@pytest.mark.parametrize(
    "layout",
    [
        "<table><tr><td>{}</table>",
        "<table><tr><td><a href=/>Home</a><td><h2>Results</h2>{}<tr><td colspan=2>Footer</table>",
        "<table><tr><td><table><tr><td>Menu<td>{}</table></table>",
        "<table><tr><th>Year<th>Medals<tr><td>2001<td>{}</table>",
        "<table>{}</table>",
        "<div style='display:none'>{}</div>",
    ],
)
def test_a_table_inside_another_or_in_a_closed_tab_is_whole(layout):
    assert WRITTEN in read(layout.format(MEDALS))


def test_a_table_in_a_comment_is_read_in_its_place_and_marked():
    text = read(f"<h2>Medals</h2><!-- <div>{MEDALS}</div> --><!-- a note --><p>End")
    assert text == f"## Medals\n{IN_COMMENT}\n\n{WRITTEN}\n\nEnd"


def test_a_comment_among_a_tables_rows_does_not_end_it():
    assert read(MEDALS.replace("<tr><td>Birch", f"<!-- {MEDALS} --><tr><td>Birch")) == WRITTEN


def test_a_table_of_divs_with_roles_is_a_table():
    def row(role, *cells):
        return f"<div role=row>{''.join(f'<span role={role}>{cell}</span>' for cell in cells)}</div>"

    body = (
        row("columnheader", "Town", "Gold", "Silver")
        + row("cell", "Alder", 3, 5)
        + row("cell", "Birch", 4, 7)
    )
    assert read(f"<div role=table>{body}</div>") == WRITTEN


@pytest.mark.parametrize(
    ("html", "header"),
    [
        ("<caption>Medals</caption><tr><th>Town<th>Gold", "Table: Medals\n| Town | Gold |"),
        ("<thead><tr><td>Town<td>Gold</thead>", "| Town | Gold |"),
        ("<tr><td rowspan=2>Town<td colspan=2>Won<tr><td>A<td>B", "| Town | Won | Won |\n| Town | A | B |"),
        ("<tr><th colspan=2>Verrin<tr><th>Capital<td>Alder", "| Verrin |"),
    ],
)
def test_the_rule_comes_after_the_whole_header_and_before_any_fact(html, header):
    body = "<tr><td>Alder<td>3" * 3
    assert read(f"<table>{html}{body}</table>").partition("\n|---")[0] == header


def test_merged_cells_cannot_make_a_small_page_huge():
    html = "<table><tr>" + f"<td rowspan=0>{'x' * 100}" * 100 + "<tr><td>a" * 2000
    text = read(html)
    assert text.startswith(SPANS_IGNORED) and rows(text)[1:] == ["a"] * 2000
