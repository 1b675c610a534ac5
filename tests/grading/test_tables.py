"""Finding and reading the table, as `corrected` and `ko` both do."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inspect_widesearch.grading import has_table, is_table_rule
from inspect_widesearch.grading.tables.find import find_tables
from support.grading import HEADER, LAKES, ROWS, FixedJudge, fenced, graded, problem, reply, table

TABLE = table(HEADER, ROWS)
LINES = TABLE.split("\n")
BARE = "\n".join(line.strip("| ") for line in LINES)
WRONG = table(HEADER, [["Nowhere", "1", "Atlantis"]])
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
ITEMS = [{"name": lake, "attrs": {"Depth": int(depth), "Country": land}} for lake, depth, land in ROWS]
CSV = "\n".join(",".join(row) for row in [HEADER, *ROWS])
HTML = "<table>{}</table>".format(
    "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in [HEADER, *ROWS])
)

WRITINGS = {
    "HTML": f"The lakes:\n{HTML}\nDone.",
    "HTML in a fence, with attributes and markup": fenced(
        HTML.replace("<td>", '<TD class="x">\n<p style="y"><b>').replace("</td>", "</b></p></TD>"), "html"
    ),
    "HTML without end tags, cut off": HTML.replace("</td>", "").replace("</tr>", "").removesuffix("</table>")
    + "<tr>",
    "HTML with links, notes and a comment": HTML.replace(
        "Garda", '<a href="Garda">G&#97;rda</a><sup id="a">2</sup>'
    ).replace(
        "</table>",
        '<!-- <tr><td>Nowhere</td></tr> --><tfoot><tr><td colspan="3">Atlas</td></tr></tfoot></table>',
    ),
    "HTML with a header of two levels": HTML.replace(
        "<td>Lake</td><td>Depth</td><td>Country</td>",
        '<th rowspan="2">Lake</th><th colspan=2>Facts</th></tr><tr><th>Depth</th><th>Country</th>',
    ),
    "a Markdown draft, then HTML": table(HEADER, [*ROWS, ["Nowhere", "1", "x"]]) + "\n" + HTML,
    "citation marks outside the pipes": TABLE.replace("| Garda", "[cite_start]| Garda") + "[web:3]",
    "a note above a table with no rule or outer pipes": "Notes:\n"
    + "\n".join(map(" | ".join, [HEADER, *ROWS])),
    "another fence": fenced(TABLE, "Markdown"),
    "a fence left open": f"```markdown\n{TABLE}",
    "fences on the table's lines": f"Here: ```markdown{TABLE}```",
    "the template's braces": f"```markdown{{{TABLE}}}```",
    "Windows line ends": fenced(TABLE).replace("\n", "\r\n"),
    "indented": "\n".join(f"    {line}" for line in LINES),
    "quoted": "\n".join(f"> {line}" for line in LINES),
    "double spaced": "\n\n".join(LINES),
    "no outer pipes": f"A | B\n\n{BARE}\n\nSources: A | B",
    "no closing pipes": "\n".join(line.rstrip("| ") for line in LINES),
    "no rule line": "\n".join([LINES[0], *LINES[2:]]),
    "no rule line or outer pipes": "\n".join(" | ".join(row) for row in [HEADER, *ROWS]),
    "a short rule line": "\n".join([LINES[0], "|:-:|", *LINES[2:]]),
    "full-width pipes": TABLE.replace("|", "｜").replace("-", "－"),
    "one full-width pipe": TABLE.replace("Garda |", "Garda ｜"),
    "prose with pipes on both sides": f"Checked A | B\n{TABLE}\nSources: A | B",
    "prose on the header's line": f"The lakes: {TABLE}",
    "a line break in a cell": TABLE.replace("| Italy |", "| Ita\nly |"),
    "rules between groups": "\n".join([*LINES[:4], LINES[1], *LINES[4:], LINES[1]]),
    "rows of dashes and dots": "\n\n".join([*LINES[:4], "| - | - | - |", "| … | ... | |", *LINES[4:]]),
    "a heading between rows": "\n".join([*LINES[:4], "", "### South | East", *LINES[4:]]),
    "the header repeated": "\n".join([*LINES[:4], LINES[0], *LINES[4:]]),
    "parts back to back": table(HEADER, ROWS[:2]) + "\n" + table(HEADER, ROWS[2:]),
    "a part without a header": fenced("\n".join(LINES[:4])) + "\nMore:\n" + fenced("\n".join(LINES[4:])),
    "parts with columns in another order": table(HEADER, ROWS[:2])
    + "\n\n"
    + table(HEADER[::-1], [r[::-1] for r in ROWS[2:]]),
    "a later correction of one row": TABLE.replace("346", "1")
    + "\n\nCorrection:\n\n"
    + table(HEADER, ROWS[1:2]),
    "a table of sources after it": TABLE + "\n\n" + table(["Lake", "Source"], [["Nowhere", "atlas"]]),
    "an unrelated table as wide": TABLE + "\n\n" + table(["Site", "Date", "Hits"], [["a", "b", "c"]]),
    "a template with a placeholder row": table(HEADER, [["{lake}", "{depth}", "..."]]) + "\n\n" + TABLE,
    "an empty table after it": TABLE + "\n\n" + table(HEADER, []),
    "reasoning on both sides": f'<thinking depth="2">{WRONG}</thinking>{TABLE}\n<think>\n{WRONG}\n</think>',
    "reasoning without its opening tag": f"{WRONG}\n</think>\n{TABLE}",
    "reasoning that was cut off": f"{TABLE}\n<think>\n{WRONG}",
    "a reasoning tag that is only mentioned": f"I left out the <think> block.\n{TABLE}",
    "decorated headers": table(["`LAKE`", "Depth (m)[1]", "Country:"], ROWS),
    "an unnamed first column": table(["", *HEADER], [[str(n), *row] for n, row in enumerate(ROWS)]),
    "JSON items": fenced(json.dumps({"items": ITEMS}, indent=2), "json"),
    "JSON objects in prose": f"Found [1] these: {json.dumps(OBJECTS)}. Done.",
    "JSON under another name": json.dumps({"note": "all", "rows": OBJECTS}),
    "JSON Lines": "\n".join(map(json.dumps, OBJECTS)),
    "JSON with trailing commas": json.dumps(OBJECTS).replace("}", ",}").replace("]", ",]"),
    "JSON that was cut off": json.dumps({"items": ITEMS})[:-2] + ', {"name": "Onega", "at',
    "a Markdown draft, then JSON": table(HEADER, [*ROWS, ["Nowhere", "1", "x"]]) + "\n" + json.dumps(OBJECTS),
    "CSV": fenced(CSV.replace("Italy", ' "Italy"'), "csv"),
    "CSV in a plain fence": "Lakes, as asked:\n" + fenced(CSV, ""),
    "TSV": fenced(CSV.replace(",", "\t"), "tsv"),
}


@pytest.mark.parametrize("writing", WRITINGS)
def test_a_right_table_succeeds_however_it_is_written(writing):
    for rules in ("corrected", "ko"):
        result = graded(LAKES, WRITINGS[writing], rules)
        assert (result.metrics["success_rate"], result.answer_rows) == (1, 4), result
    assert has_table(WRITINGS[writing])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "See the table above.",
        "I ran `curl x | grep y` and then\n`cat z | wc -l`, to no avail.",
        "Checked A | B | C | D | E.",
        "Paris, France\nRome, Italy\nOslo, Norway",
        "Population: 1,000\nArea: 2,000",
        '{"error": "no page", "codes": [404]}',
        '{"items": []}',
        table(HEADER, []),
        fenced("{data_content}"),
        f"<think>{TABLE}</think>Done.",
        f"<think>\n{TABLE}",
    ],
)
def test_chatter_is_not_a_table(text):
    assert not has_table(text)
    assert graded(LAKES, text, "corrected").metrics["item_f1"] == 0


@pytest.mark.parametrize("cell", ["a \\| b", "a|b", "`a | b`", "a｜b", "[a | b](https://example.org)"])
def test_a_pipe_can_stand_inside_a_cell(cell):
    task = problem(["Key", "Sign", "Last"], [["one", "a|b", "z"]])
    assert graded(task, reply(task, [["one", cell, "z"]]), "corrected").metrics["success_rate"] == 1


def test_an_empty_first_cell_keeps_its_place_without_outer_pipes():
    assert find_tables("a | b | c\n--|--|--\n | 2 | 3\n1 | 2 | ")[0].rows == [["", "2", "3"], ["1", "2", ""]]


def test_a_row_that_holds_the_headers_numbers_is_still_a_row():
    assert find_tables(table(["Team", "1", "2"], [["a", "2", "1"]]))[0].rows == [["a", "2", "1"]]


def test_a_stray_quotation_mark_in_csv_costs_only_its_row():
    result = graded(LAKES, fenced(CSV.replace("346", '"34'), "csv"), "ko")
    assert result.metrics["row_recall"] == 3 / 4


def test_json_numbers_stay_as_written_and_null_is_blank():
    (found,) = find_tables('[{"a": 1.10, "b": null, "c": ["x", "y"]}]')
    assert found.rows == [["1.10", "", "x, y"]]


def test_a_final_table_that_drops_rows_of_its_draft_is_graded_as_it_stands():
    result = graded(LAKES, TABLE + "\n\nFinal:\n\n" + table(HEADER, ROWS[:3]), "corrected")
    assert (result.missing, result.metrics["success_rate"]) == ([ROWS[3]], 0)


def test_a_table_that_repeats_only_half_of_the_keys_is_appended_and_its_rows_win():
    later = table(HEADER, [ROWS[0], ["Garda", "1", "Italy"]])
    result = graded(LAKES, TABLE + "\n\n" + later, "corrected")
    assert [row[1].answer for row in result.matched] == ["260", "1", "288", "134"]


def test_a_later_part_does_not_displace_a_row_whose_key_the_gold_repeats():
    task = problem(["Key", "Value"], [["a", "1"], ["b", "2"], ["b", "3"], ["c", "4"]])
    result = graded(task, reply(task, task.gold[:2]) + "\n" + reply(task, task.gold[2:]), "corrected")
    assert (result.metrics["success_rate"], result.answer_rows) == (1, 4)


def test_the_judge_places_only_the_columns_that_rules_cannot():
    judge = FixedJudge({"Nation": "Country", "State": "Country", "Note": "Remark"})
    answer = table(
        ["Lake", "Depth", "State", "Nation", "Note"], [[*row[:2], "x", row[2], "y"] for row in ROWS]
    )
    assert graded(LAKES, answer, "corrected", judge).metrics["success_rate"] == 1
    assert judge.alignments == [(["Nation", "Note", "State"], ["Country"])]


CELLS = st.text("ab1 é漢,.\"'|", max_size=6).map(lambda text: f"x{text}".strip())


@settings(max_examples=30)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=5))
def test_a_well_formed_table_is_read_as_a_markdown_library_reads_it(rows):
    text = table(HEADER, [[cell.replace("|", "\\|") for cell in row] for row in rows])
    expected = [token.content for token in MarkdownIt().enable("table").parse(text) if token.type == "inline"]
    (found,) = find_tables(text)
    assert [cell for row in [found.header, *found.rows] for cell in row] == expected


def test_a_json_item_without_attrs_is_still_a_member():
    answer = json.dumps({"items": [*ITEMS[:2], {"name": "Ohrid"}, "Siljan"]})
    metrics = graded(LAKES, answer, "ko").metrics
    assert (metrics["membership_f1"], metrics["row_f1"]) == (1, 0.5)


def test_a_column_called_name_is_the_key_only_if_nothing_else_is():
    assert graded(LAKES, table(["name", *HEADER[1:]], ROWS), "ko").metrics["success_rate"] == 1
    judge = FixedJudge({"Water": "Lake", "name": "Country"})
    assert (
        graded(LAKES, table(["Water", "Depth", "name"], ROWS), "corrected", judge).metrics["success_rate"]
        == 1
    )


@pytest.mark.parametrize("written", [TABLE, fenced(TABLE), BARE, fenced(BARE)])
@pytest.mark.parametrize(
    "sources",
    [
        "\nSources\n1. Lakes | Atlas | 2020",
        "\n\nSources\n\n1. Lakes | Atlas\n2. Depths | Atlas | 2020",
        "\n\nSources\n1. Lakes | Depths\n2. Alps | Atlas\n3. Rivers | Atlas",
        "\n\n**References:**\n\nLakes of Europe | Atlas | 2020",
        "\n\n## 参考资料\n- [Lakes | Atlas | 2020](https://example.org)",
        "\n\nWhat I read\n\n[1] Lakes | Atlas | 2020\n[2] Alps | Atlas",
        "\n\nSources (read in 2020):\nLakes | Atlas | 2020",
        "\n\nWhat I read\n[web:1] Lakes | Atlas | 2020\n**2.** Alps | Atlas | 2020",
        "\nSource: Lakes | Atlas | 2020",
    ],
)
def test_a_list_of_sources_is_no_row(written, sources):
    assert [found.rows for found in find_tables(written + sources)] == [ROWS]


def test_a_row_may_begin_like_an_item_of_a_list():
    rows = [["1. FC Köln", "3"], ["- none", "4"]]
    for written in (table(["Club", "Wins"], rows), "Club | Wins\n--|--\n1. FC Köln | 3\n- none | 4"):
        assert find_tables(written)[0].rows == rows


def test_a_merged_html_cell_fills_each_place_that_it_covers():
    written = "<table><tr><th>a<th>b<th>c<tr><td>1<td rowspan=2>x<td>2<tr><td>3<td>4"
    written += "<tr><td colspan='2'>y<td>5</table>"
    assert find_tables(written)[0].rows == [["1", "x", "2"], ["3", "x", "4"], ["y", "y", "5"]]


def test_a_title_or_a_footer_in_an_html_table_is_no_row():
    written = '<table><tr><th>Lakes<tr><th>a<th>b<tr><td title="x > y">1<td>2<tr><td>3'
    (found,) = find_tables(f"{written}<tfoot><tr><td>Source: Atlas</table>")
    assert (found.header, found.rows) == (["a", "b"], [["1", "2"], ["3"]])


@pytest.mark.parametrize(
    "line",
    ["|---|---|", "| :-: | --: |", "--- | ---", "|-|-|", "|===+===|", "｜——｜", "  |---|---", "│───│"],
)
def test_a_rule_is_known_however_it_is_drawn(line):
    assert is_table_rule(line)


@pytest.mark.parametrize("line", ["", "---", "| | |", "| a | --- |", "|:|:|", "| -1 | -2 |"])
def test_a_line_without_a_pipe_or_a_dash_or_with_text_is_no_rule(line):
    assert not is_table_rule(line)


def test_single_dashes_are_a_row_in_a_table_that_is_ruled_with_longer_ones():
    assert not is_table_rule("| - | - |", table_rule="|---|---|")
    assert is_table_rule("| - | - |", table_rule="|-|-|")
    assert is_table_rule("|---|---|", table_rule="|---|---|")
