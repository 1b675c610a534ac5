"""Each fault of the reference scorer beside its fix. Every pair is (official, corrected)."""

import pytest

from support.grading import HEADER, LAKES, ROWS, FixedJudge, column, fenced, graded, problem, reply, table

RIGHT = reply(LAKES, ROWS)
TABLE = table(HEADER, ROWS)


def both(task, answer, metric="success_rate", judge=None):
    return tuple(graded(task, answer, rules, judge).metrics[metric] for rules in ("official", "corrected"))


def cell(metric, gold, answer, label="Value"):
    task = problem(["Key", column(label, metric, 0.05 if metric == "number_near" else None)], [["one", gold]])
    return both(task, reply(task, [["one", answer]]))


@pytest.mark.parametrize(
    "before",
    [
        reply(LAKES, ROWS[:2]),
        fenced("{data_content}"),
        "```markdown{数据内容}```",
        f"<think>{reply(LAKES, [['x', '1', 'y']])}</think>",
    ],
    ids=["draft", "template", "Chinese template", "reasoning"],
)
def test_what_precedes_the_answer_is_not_scored_in_its_place(before):
    assert both(LAKES, f"{before}\n{RIGHT}") == (0, 1)


def test_both_parts_of_a_split_table_count():
    assert both(LAKES, reply(LAKES, ROWS[:1]) + "\n" + reply(LAKES, ROWS[1:]), "row_recall") == (0.25, 1)


@pytest.mark.parametrize(
    "answer",
    [
        f"I compared A | B.\n\n{TABLE}",
        "\n".join(line.strip("| ") for line in TABLE.split("\n")),
        RIGHT.replace("|", "｜"),
    ],
    ids=["pipe in prose", "no outer pipes", "full-width pipes"],
)
def test_a_table_that_a_person_can_read_is_not_a_zero(answer):
    assert both(LAKES, answer, "item_f1") == (0, 1)


def test_a_gold_cell_that_holds_a_pipe_can_be_answered():
    task = problem(["Key", "Value"], [["one", "x"], ["two", "a|b"]])
    assert both(task, reply(task, [["one", "x"], ["two", "a\\|b"]]), "item_f1") == (0, 1)


def test_an_unclosed_quotation_mark_costs_only_its_cell():
    assert both(LAKES, RIGHT.replace("Italy", '"Italy'), "item_recall") == (0, 11 / 12)


def test_a_row_with_a_cell_too_many_is_cut():
    assert both(LAKES, RIGHT.replace("Italy", "Italy | north"), "item_f1") == (0, 1)


def test_a_short_row_is_padded_under_both():
    assert both(LAKES, RIGHT.replace(" Italy |", ""), "item_recall") == (11 / 12, 11 / 12)


def test_an_extra_column_is_ignored():
    assert both(LAKES, fenced(table(["#", *HEADER], [["1", *row] for row in ROWS])), "item_f1") == (0, 1)


def test_a_missing_column_costs_only_its_cells():
    assert both(LAKES, fenced(table(HEADER[:2], [row[:2] for row in ROWS])), "item_recall") == (0, 2 / 3)


def test_a_missing_column_is_wrong_even_where_the_gold_is_absent():
    task = problem(["Key", "Value"], [["one", "NA"]])
    assert both(task, fenced(table(["Key"], [["one"]])), "item_recall") == (0, 0.5)


def test_a_missing_key_column_is_a_zero_under_both():
    assert both(LAKES, fenced(table(HEADER[1:], [row[1:] for row in ROWS])), "item_f1") == (0, 0)


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("Oslo", "[Oslo](https://example.org)"),
        ("Oslo", "Oslo[1]"),
        ("Oslo", "Ｏｓｌｏ"),
        ("Oslo\u200b", "Oslo"),
        ("large: 9%\nsmall: 7%", "large: 9%<br>small: 7%"),
    ],
)
def test_markup_does_not_break_a_match(gold, answer):
    assert cell("exact_match", gold, answer) == (0, 1)


def test_a_star_between_digits_is_not_emphasis():
    assert cell("exact_match", "20*30", "2030") == (1, 0)


def test_a_byte_order_mark_before_the_first_header_is_ignored():
    assert both(LAKES, RIGHT.replace("| Lake", "| \ufeffLake")) == (0, 1)
    assert both(LAKES, RIGHT.replace("| Lake", "\ufeff| Lake")) == (1, 1)


def test_one_text_cell_does_not_change_its_columns_numbers():
    task = problem(["Key", "Cores"], [["a", "16"], ["b", "8"], ["c", "NA"]])
    answer = reply(task, [*task.gold, ["d", "many"]])
    assert both(task, answer, "row_recall") == (1 / 3, 1)


def test_five_is_five_point_zero_under_both():
    assert cell("exact_match", "5", "5.0") == cell("exact_match", "5.0", "5") == (1, 1)


def test_thousands_separators_are_ignored_and_leading_zeros_are_not():
    assert cell("exact_match", "2400", "2,400") == (0, 1)
    assert cell("exact_match", "0024", "24") == (1, 0)


def test_one_row_repeated_with_stars_is_one_row():
    starred = [[ROWS[0][0] + "*" * n, *ROWS[0][1:]] for n in range(8)]
    assert both(LAKES, reply(LAKES, starred[:4])) == (1, 0)
    assert both(LAKES, reply(LAKES, starred), "row_recall") == (2, 0.25)


def test_a_repeat_that_differs_is_a_wrong_row_and_the_first_row_counts():
    guess = ["Garda", "1", "Italy"]
    assert both(LAKES, reply(LAKES, [*ROWS, guess]), "row_precision") == (1, 4 / 5)
    assert both(LAKES, reply(LAKES, [guess, *ROWS]), "row_precision") == (3 / 4, 3 / 5)


def test_gold_rows_that_share_a_key_are_alternatives():
    task = problem(["Key", "Value"], [["a", "x"], ["a", "y"], ["b", "z"], ["b", "z"]])
    assert both(task, reply(task, [["a", "y"], ["b", "z"]])) == (0, 1)
    assert both(task, reply(task, [["a", "y"], ["a", "x"]]), "row_recall") == (0, 2 / 3)


def test_the_judge_cannot_move_a_key_that_is_already_right():
    task = problem(["Key", "Value"], [["A", "x"], ["A′", "y"]])
    judge = FixedJudge({"a": "A′", "A": "A′"})
    assert both(task, reply(task, [["a", "x"], ["A′", "y"]]), judge=judge) == (0, 1)
    assert both(task, reply(task, task.gold), judge=judge) == (1, 1)


def test_two_keys_that_the_judge_maps_to_one_count_once():
    task = problem(["Key", "Value"], [["Bern", "x"], ["Basel", "y"]])
    judge = FixedJudge({"Berne": "Bern", "Berna": "Bern"})
    assert both(task, reply(task, [["Berne", "x"], ["Berna", "x"]]), "row_recall", judge) == (1, 0.5)


def test_a_counterpart_that_is_not_in_the_reference_moves_nothing():
    judge = FixedJudge({"garda": "Lago di Garda"})
    assert both(LAKES, RIGHT.replace("Garda", "garda"), "row_recall", judge) == (3 / 4, 1)
    assert both(LAKES, RIGHT.replace("Garda", "Benaco"), "row_recall", FixedJudge({"Benaco": "Como"})) == (
        3 / 4,
        3 / 4,
    )


def test_no_key_in_common_is_a_zero_under_both():
    assert both(LAKES, reply(LAKES, [["Nowhere", "260", "Italy"]]), "item_f1") == (0, 0)


def test_cells_without_a_number_or_a_date_do_not_all_match():
    assert cell("number_near", "free", "unknown") == cell("number_near", "NA", "lots") == (1, 0)
    assert cell("date_near", "serving", "resigned") == (1, 0)


def test_absent_markers_equal_each_other():
    assert cell("exact_match", "/", "N/A") == (0, 1)


def test_every_minus_sign_is_read():
    assert cell("number_near", "-7.5", "−7.5") == cell("number_near", "-7.5", "-$7.5") == (0, 1)
    assert cell("number_near", "–7.5", "7.5") == (1, 0)


def test_magnitudes_are_read():
    assert cell("number_near", "8.5亿", "8.5万") == (1, 0)
    assert cell("number_near", "8500万", "0.85亿") == cell("number_near", "6.1", "6.1%") == (0, 1)
    assert cell("number_near", "850", "0.85 billion", "Sales (million)") == (0, 1)


def test_both_ends_of_a_range_are_read():
    assert cell("number_near", "300", "300–90,000") == cell("number_near", "30~40", "30~90") == (1, 0)


def test_a_date_is_not_completed_from_today():
    assert cell("date_near", "1990-08-20", "1990") == cell("date_near", "NA", "2025-08-20") == (1, 0)
    assert cell("date_near", "1990", "1990-02-03") == (0, 1)


def test_a_url_needs_neither_www_nor_a_scheme():
    assert cell("url_match", "https://www.example.org/", "https://example.org") == (0, 1)
    assert cell("url_match", "https://www.example.org/", "www.example.org") == (0, 1)
