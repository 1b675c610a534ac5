"""Defines a problem, which is one task's question, columns, key and gold."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field


def column_name(label: str) -> str:
    """Return a header in the form in which column names are compared: `Top Speed` becomes `topspeed`."""
    return label.strip().lower().replace(" ", "")


@dataclass(frozen=True)
class Column:
    """One column of the table, and how its cells are compared."""

    name: str
    """The name is the label as `column_name` writes it."""
    label: str
    """The label is the column's header, as the gold writes it."""
    metric: str
    preprocess: tuple[str, ...] = ()
    criterion: float | str | None = None
    """The criterion is a relative tolerance for numbers, or else guidance for the judge."""
    format: str | None = None
    """The format is Ko-WideSearch's type of cell, such as `name`, `float:2` or `enum:A|B`."""


@dataclass(frozen=True)
class Problem:
    """A question whose answer is a table."""

    id: str
    question: str
    language: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    """The key holds the names of the columns that identify a row."""
    gold: tuple[tuple[str, ...], ...]
    """The gold is the right table. Each row has one cell of raw text for each of `columns`."""
    labels: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Labels, such as `tier`, are what tasks are filtered and results are grouped by. `language` is always
    added.
    """
    hidden: Mapping[str, str] = field(default_factory=dict, hash=False)
    """These are facts besides the gold that one benchmark's rules check, and that the agent must not see."""
    canary: str | None = None
    """The canary is set if the problem came from a sealed file, whose text must not be published."""
    needs_judge: bool = True
    """This is False for generated gold, whose cells and keys rules can all decide. See `has_exact_gold`."""
    max_calls: int | None = None
    """The task's own budget of tool calls, if it has one."""

    def __post_init__(self) -> None:
        labels = {"language": "", **self.labels} | {"language": self.language}
        object.__setattr__(self, "labels", {name: value for name, value in labels.items() if value})

    @property
    def has_exact_gold(self) -> bool:
        """Whether every gold cell is known to be right, to the day and in its header's scale and unit.

        That holds of generated gold, which is the only kind that needs no judge. Gold that people collected
        may say `3.25` for 3.25 trillion, and its sources may disagree on a date.
        """
        return not self.needs_judge

    @property
    def key_indexes(self) -> tuple[int, ...]:
        names = [column.name for column in self.columns]
        return tuple(names.index(name) for name in self.key)

    def to_json(self) -> str:
        """Return the form that a log stores, so that the log can be graded again without the dataset."""
        return json.dumps({**vars(self), "columns": [asdict(c) for c in self.columns]}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Problem":
        fields = json.loads(text)
        fields["columns"] = tuple(
            Column(**c | {"preprocess": tuple(c["preprocess"])}) for c in fields["columns"]
        )
        fields["key"] = tuple(fields["key"])
        fields["gold"] = tuple(map(tuple, fields["gold"]))
        if "labels" not in fields:  # Logs of task versions 1 and 2 give these a field each.
            labels = {name: fields.pop(name) for name in ("tier", "category", "sourcing")}
            fields["labels"] = labels | fields.pop("more_labels", {})
            entity = fields.pop("entity", None)
            fields["hidden"] = {"entity": entity} if entity else {}
        return cls(**fields)
