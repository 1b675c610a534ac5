"""Small invented tasks in each layout, for the tests of loading, checking and sealing."""

import json
from dataclasses import replace

from inspect_widesearch.grading.problem import Column, Problem, column_name


def column(label, metric="exact_match", criterion=None, format=None):
    step = {"number_near": "extract_number", "date_near": "norm_date"}.get(metric, "norm_str")
    return Column(column_name(label), label, metric, (step,), criterion, format)


FERRIES = Problem(
    id="ferries",
    question="List every ferry of the Ardmuir line with its length and the day it was launched.",
    language="en",
    columns=(column("Ferry"), column("Length m", "number_near", 0.05), column("Launched", "date_near")),
    key=("ferry",),
    gold=(
        ("Petrel", "41.5", "1998-04-02"),
        ("Île Verte", "1,204", "2003-11-20"),
        ('Skua, "the Old"', "38", "NA"),
    ),
)

LIBRARIES = Problem(
    id="libraries",
    question="가람시의 모든 시립 도서관을 찾아 장서 수, 개관일, 야간 운영 여부, 누리집을 표로 정리하세요.",
    language="ko",
    columns=(
        column("도서관", format="name"),
        column("장서 수", "number_near", 0.05, "int"),
        column("개관일", "date_near", format="date:YYYY-MM-DD"),
        column("야간 운영", format="enum:있음|없음"),
        column("누리집", "url_match", format="url"),
    ),
    key=("도서관",),
    gold=(
        ("솔빛도서관", "120,000", "2001-03-05", "있음", "https://example.org/solbit"),
        ("물결도서관", "45000", "/", "없음", "https://example.org/mulgyeol"),
    ),
    labels={"tier": "easy", "category": "문화", "sourcing": "exhaustive_only"},
    canary="canary-of-the-tests",
)

MEDALS = replace(
    LIBRARIES,
    id="medals",
    question="나루 체전의 연도별, 종목별 우승 기록을 모두 찾으세요.",
    columns=(column("기록", "number_near", format="float:2"), column("연도", format="int"), column("종목")),
    key=("종목", "연도"),
    gold=(("10.50", "2020", "달리기"), ("10.41", "2021", "달리기"), ("7.02", "2021", "멀리뛰기")),
    labels={"tier": "hard", "category": "체육", "sourcing": "cross_source"},
)


HIDDEN = {"deep2wide_result_7_“Ardmuir” 航线": "Ardmuir", "wide2deep_ws_en_901": '{"entity": ["Ardmuir"]}'}
"""Entities by id, in the forms that DeepWideSearch has."""


def write_deep(folder, question="A ferry line was founded in 1921. List its ships, with length and year."):
    """Two tasks in DeepWideSearch's layout, written without the package's help."""
    gold = folder / "data/overall_20250916_tables"
    gold.mkdir(parents=True)
    evaluation = {
        "unique_columns": ["ferry"],
        "required": ["ferry", "lengthm", "year"],
        "eval_pipeline": {
            "ferry": {"preprocess": ["norm_str"], "metric": ["exact_match"]},
            "Length m": {"preprocess": ["extract_number"], "metric": ["number_near"], "criterion": 0.05},
            "year": {"preprocess": ["extract_number"], "metric": ["number_near"]},
        },
    }
    with (folder / "data/overall_20250916.jsonl").open("w", encoding="utf-8") as tasks:
        for (name, entity), language in zip(HIDDEN.items(), ("zh", "en"), strict=True):
            (gold / f"{name}.csv").write_text("Ferry,Length m,Year\nPetrel,41,1998\nSkua,38,2003\n")
            record = {"instance_id": name, "question": question, "evaluation": json.dumps(evaluation)}
            record |= {"topic": "Travel", "entity": entity, "language": language}
            tasks.write(json.dumps(record, ensure_ascii=False) + "\n")
    return folder


def edit_record(path, change):
    """Apply `change` to the first record of a JSON Lines file."""
    first, *rest = path.read_text("utf-8").split("\n")
    record = json.loads(first)
    change(record)
    path.write_text("\n".join([json.dumps(record), *rest]), "utf-8")
