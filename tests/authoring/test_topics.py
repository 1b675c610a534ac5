import pytest

from inspect_widesearch.authoring.topics import Topic, read_topics
from inspect_widesearch.errors import InputError

HEADER = "topic,columns,key_columns,language\n"


def read(tmp_path, text):
    (tmp_path / "topics.csv").write_text(text, "utf-8")
    return read_topics(tmp_path / "topics.csv")


def test_topics_typed_in_a_spreadsheet_are_the_same_topics(tmp_path):
    (topic,) = read(
        tmp_path,
        "\ufeffMy list\n\nLanguage;Key_columns;Topic ;Columns;Category\nEN ; 1;Mills, old ;4.0;Work\n",
    )
    assert topic == Topic(topic="Mills, old", columns=4, key_columns=1, language="en", category="Work")
    assert topic.id == read(tmp_path, HEADER + 'Other,3,1,en\n"Mills, old",4,1,en\n')[1].id


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Mills\nFerries\n", "A topics file is a CSV with the header topic,columns,key_columns,language"),
        (HEADER, "no topics"),
        (HEADER + "Mills,wide,1,en\n", "row 2: field `columns`"),
        (HEADER + "Mills,4,3,en\n", "row 2: field `key_columns`"),
        (HEADER + "Mills,4,1,\n", "row 2: field `language`"),
        (HEADER + "Mills,4,1,English\n", "row 2: field `language`: give a language's code"),
        (HEADER + "Mills,2,2,en\n", "row 2: `columns` includes the key"),
        (HEADER + "Mills,4,1,en\nMills,4,1,en\n", "row 3 repeats row 2"),
    ],
)
def test_a_faulty_topic_is_named_by_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
