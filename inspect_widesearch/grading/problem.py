"""What a task is: a question, its columns, its key and its gold."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field


def column_name(label: str) -> str:
    """A header in the form in which column names are compared."""
    return label.strip().lower().replace(" ", "")


@dataclass(frozen=True)
class Column:
    """One column of the table, and how its cells are compared."""

    name: str
    """As `column_name` writes it."""
    label: str
    """As the gold's header writes it."""
    metric: str
    preprocess: tuple[str, ...] = ()
    criterion: float | str | None = None
    """A relative tolerance, or guidance for the judge."""
    format: str | None = None
    """Ko-WideSearch's cell format, such as `name`, `float:2` or `enum:A|B`."""


@dataclass(frozen=True)
class Problem:
    """A question whose answer is a table."""

    id: str
    question: str
    language: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    """The names of the columns that identify a row."""
    gold: tuple[tuple[str, ...], ...]
    """Rows of raw text, one cell for each of `columns`."""
    tier: str | None = None
    category: str | None = None
    sourcing: str | None = None
    canary: str | None = None
    """Set when the problem came from a sealed file, whose text must not be published."""
    entity: str | None = None
    """The subject that a DeepWideSearch question only describes, as its record writes it."""
    more_labels: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Labels that have no field of their own, such as `topic`. Read them through `labels`."""

    @property
    def labels(self) -> dict[str, str]:
        """Everything by which tasks are filtered and results are grouped, the language included."""
        named = {name: getattr(self, name) for name in ("language", "tier", "category", "sourcing")}
        return {name: value for name, value in (named | dict(self.more_labels)).items() if value}

    @property
    def key_indexes(self) -> tuple[int, ...]:
        names = [column.name for column in self.columns]
        return tuple(names.index(name) for name in self.key)

    def to_json(self) -> str:
        """The form that a log stores, so that it can be graded again without the dataset."""
        return json.dumps({**vars(self), "columns": [asdict(c) for c in self.columns]}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Problem":
        fields = json.loads(text)
        fields["columns"] = tuple(
            Column(**c | {"preprocess": tuple(c["preprocess"])}) for c in fields["columns"]
        )
        fields["key"] = tuple(fields["key"])
        fields["gold"] = tuple(map(tuple, fields["gold"]))
        return cls(**fields)
