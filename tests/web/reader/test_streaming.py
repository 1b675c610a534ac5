"""Pages whose content a server streams into hidden chunks, in the forms that each framework writes."""

import pytest

from support.pages import read, rows


def boundary(number, stand_in):
    return f'<!--$?--><template id="B:{number}"></template>{stand_in}<!--/$-->'


def segment(number, content):
    return f'<div hidden id="S:{number}">{content}</div><script>$RC("B:{number}","S:{number}")</script>'


FORMS = {
    "React": (boundary(0, "0"), segment(0, "41")),
    "React with a prefix": (boundary(0, "0").replace("B:", "appB:"), segment(0, "41").replace("S:", "appS:")),
    "React in parts": (
        boundary("a", "0"),
        segment("a", '4<template id="P:b"></template>') + segment("b", "1"),
    ),
    "React within a stand-in": (
        boundary(0, f"<!--$-->7<!--/$-->{boundary(1, '8')}9"),
        segment(1, "6") + segment(0, "41"),
    ),
    "Solid": (
        '<template id="pl-00"></template>0<!--pl-00-->',
        '<template id="00">4<template id="pl-01"></template>0<!--pl-01--></template>'
        '<template id="01">1</template>',
    ),
    "Preact": (
        "<!--$s:3-->0<!--/$s:3-->",
        '<div hidden><preact-island hidden data-target="3">41</preact-island></div>',
    ),
    "Marko 5": ('<span id="afph0"><span>0</span>0</span>', '<div id="af0" style="display:none">41</div>'),
    "Marko 5, unquoted": ("<noscript id=afph1></noscript>", "<div id=af1 style=display:none>41</div>"),
    "Marko 6": ("<!--M_!^2-->0<!--M_!2-->", "<t M_=2>4<!--M_#b--></t><t M_=b>1</t>"),
}


@pytest.mark.parametrize(("slot", "chunks"), FORMS.values(), ids=FORMS)
def test_streamed_content_takes_the_place_of_its_stand_in(slot, chunks):
    assert (
        read(f"<main><p>Alder has {slot} wells.</p><p>End</p></main>{chunks}") == "Alder has 41 wells.\nEnd"
    )


def test_streamed_rows_and_cells_join_their_table():
    html = (
        f"<table><tr><th>Town</th><th>Wells</th><th>Mills</th></tr>{boundary(0, '<tr><td>Loading</td></tr>')}"
        f"<tr><td>Birch</td>{boundary(1, '<td>0</td>')}<td>8</td></tr></table>"
        '<table hidden><tr id="S:1"><td>7</td></tr></table>'
        '<table hidden><tbody id="S:0"><tr><td>Alder</td><td>3</td><td>4</td></tr></tbody></table>'
    )
    assert rows(read(html)) == ["Town | Wells | Mills", "Alder | 3 | 4", "Birch | 7 | 8"]


def test_a_chunk_ends_at_its_own_end_tag():
    content = "<div>Alder</div><script>let end = '</div>'</script><!-- </div> --><div>Birch</div>"
    assert read(f"{boundary(0, 'Loading')}<p>End</p>{segment(0, content)}") == "Alder\nBirch\nEnd"


def test_what_is_hidden_within_a_chunk_or_has_no_slot_stays_hidden():
    assert read(boundary(0, "") + segment(0, "<span hidden>38</span>41") + segment(5, "9")) == "41"


def test_a_stand_in_stays_if_its_content_never_came():
    assert read(boundary(0, "Loading") + '<div hidden id="S:0">4') == "Loading"


def test_a_stand_in_whose_end_is_lost_does_not_join_the_content():
    assert read('<template id="B:0"></template>0' + segment(0, "41")) == "41 0"


def test_a_chunk_is_written_once_however_many_slots_name_it():
    chunks = [
        segment(n, f"w{n} " + f'<template id="P:{(n + 1) % 2000}"></template>' * 2) for n in range(2000)
    ]
    assert read(boundary(0, "") + "".join(chunks)).split() == [f"w{n}" for n in range(2000)]
