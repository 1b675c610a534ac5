from inspect_widesearch.tools.output import clip


def test_a_long_result_is_not_cut_inside_a_number():
    assert clip("It has 1,234,567 people.", 12) == "It has \n[17 more characters are not shown]"
    assert clip("It has 1,234,567 people.", 16) == "It has 1,234,567\n[8 more characters are not shown]"
