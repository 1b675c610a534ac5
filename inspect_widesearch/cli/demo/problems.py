"""The demo's tasks, written as WideSearch's and Ko-WideSearch's own kinds of file."""

from pathlib import Path

from inspect_widesearch.catalog.datasets import write_plain, write_sealed
from inspect_widesearch.cli.demo.world import COLLECTIONS, Collection
from inspect_widesearch.grading.problem import Column, Problem, column_name

QUESTIONS = {
    "en": "{title}: list them all.{start}\nAnswer with one Markdown table.\nColumns: {columns}",
    "zh": "请列出{title}，不要遗漏。{start}\n请用一个 Markdown 表格作答。\n列名: {columns}",
    "ko": "{title} 전체를 정리해 주세요.{start}\n마크다운 표 하나로 답하세요.\n열: {columns}",
}
STARTS = {"en": " Start at {}", "zh": "从这里查起：{}", "ko": " 시작 주소: {}"}
SAME_THING = "Right if it names the same thing as the target, in any wording."


def problems(site: str | None = None) -> list[Problem]:
    """The tasks. Given the site's address, they say where to start. Those with a tier are Korean."""
    return [_problem(collection, site) for collection in COLLECTIONS]


def write_datasets(folder: Path, site: str | None = None) -> tuple[Path, Path]:
    """Write and return a folder for `wide_search`, and a sealed one for `ko_wide_search`."""
    plain, sealed = folder / "wide_search", folder / "ko_wide_search"
    write_plain(plain, [problem for problem in problems(site) if "tier" not in problem.labels])
    write_sealed(sealed, [problem for problem in problems(site) if "tier" in problem.labels])
    return plain, sealed


def _problem(collection: Collection, site: str | None) -> Problem:
    columns = tuple(_column(label, format) for label, format in collection.columns.items())
    start = STARTS[collection.language].format(f"{site}/{collection.slug}/") if site else ""
    return Problem(
        id=f"demo_{collection.language}_{collection.slug}",
        question=QUESTIONS[collection.language].format(
            title=collection.title, start=start, columns=", ".join(collection.columns)
        ),
        language=collection.language,
        columns=columns,
        key=tuple(column.name for column in columns[: collection.key_width]),
        gold=tuple(collection.rows),
        labels={
            "tier": collection.tier or "",
            "category": collection.category or "",
            "sourcing": {None: "", "easy": "exhaustive_only"}.get(collection.tier, "cross_source"),
        },
    )


def _column(label: str, format: str) -> Column:
    name = column_name(label)
    match format.partition(":")[0]:
        case "int" | "float":
            return Column(name, label, "number_near", ("extract_number",), 0.05, format)
        case "date":
            return Column(name, label, "date_near", ("norm_date",), None, format)
        case "url":
            return Column(name, label, "url_match", ("norm_str",), None, format)
        case "enum":
            return Column(name, label, "exact_match", ("norm_str",), None, format)
    return Column(name, label, "llm_judge", ("norm_str",), SAME_THING, format)
