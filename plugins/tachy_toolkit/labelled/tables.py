"""Add rows to a dataset, from a table or from JSON."""

import dataclasses
from pathlib import Path

import msgspec

from tachy_toolkit.files import INTENT_COLUMNS, TEXT_COLUMNS, Layout, NoColumnError, open_document, typed_rows
from tachy_toolkit.files.rasa.markup import Entity
from tachy_toolkit.labelled.examples import Dataset
from tachy_toolkit.terminal import warn

_ADVICE = "name them with --text-column and --intent-column"


class _Row(msgspec.Struct):
    text: str = ""
    intent: str | int | None = None
    entities: list[Entity] | None = None


def read_table(path: Path, layout: Layout, dataset: Dataset) -> None:
    """A cell may mark its entities as Rasa does."""
    layout = dataclasses.replace(layout, columns=layout.columns or [TEXT_COLUMNS, INTENT_COLUMNS], advice=_ADVICE)
    with open_document(path, layout) as document:
        for record in document.records():
            place = f"{path}:{record.line}"
            if record.problem:
                dataset.reject(place, record.problem)
            elif any(text.strip() for text in record.texts):
                text, intent = record.texts
                dataset.add_marked(place, text.strip(), intent)
    dataset.files.append(path)
    for note in document.notes:
        warn(f"{path}: {note}")


def read_json_rows(path: Path, layout: Layout, dataset: Dataset) -> None:
    """Objects, one to a line or all in one array, whose entities are given by their offsets."""
    rows = list(typed_rows(path, _row_shape(layout), layout.encoding))
    readable = [row for _, row in rows if not isinstance(row, str)]
    if readable and all(row.intent is None for row in readable):
        raise NoColumnError(f"{path}: no row has an intent; if its key has another name, give --intent-column")
    for place, row in rows:
        if isinstance(row, str):
            dataset.reject(place, row)
        else:
            intent = "" if row.intent is None else str(row.intent)
            dataset.add(place, row.text, intent, [entity.as_slot() for entity in row.entities or ()])
    dataset.files.append(path)


def _row_shape(layout: Layout) -> type[_Row]:
    """A row whose keys are those that the user chose."""
    text_names, intent_names = layout.columns or [TEXT_COLUMNS, INTENT_COLUMNS]
    fields = [
        ("text", str, msgspec.field(name=text_names[0], default="")),
        ("intent", str | int | None, msgspec.field(name=intent_names[0], default=None)),
    ]
    return msgspec.defstruct("Row", fields, bases=(_Row,))  # type: ignore[return-value]
