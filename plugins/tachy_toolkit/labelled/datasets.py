"""Read labelled messages: Rasa's nlu.yml, JSON Lines, tables, and JointBERT's folders."""

import dataclasses
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tachy import MAX_PARSE_LENGTH, Slot
from tachy_toolkit.files import (
    INTENT_COLUMNS,
    TEXT_COLUMNS,
    FileError,
    Layout,
    NotRasaError,
    find_files,
    format_of,
    open_document,
    read_text,
    typed_rows,
)
from tachy_toolkit.files.rasa import parse_markup, read_items
from tachy_toolkit.labelled.tags import extents
from tachy_toolkit.terminal import warn

SHOWN_PROBLEMS = 20


class Example(NamedTuple):
    text: str
    intent: str
    slots: list[Slot]


class _Entity(msgspec.Struct):
    entity: str
    start: int
    end: int
    value: Any = None
    role: str | None = None


class _Row(msgspec.Struct):
    text: str
    intent: str | int
    entities: list[_Entity] | None = None


@dataclass
class Dataset:
    examples: list[Example] = field(default_factory=list)
    synonyms: dict[str, str] = field(default_factory=dict)
    lookups: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    regexes: list[tuple[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    _spellings: dict[str, str] = field(default_factory=dict)

    def add(self, place: str, text: str, intent: str, slots: list[Slot]) -> None:
        intent = unicodedata.normalize("NFC", intent.strip())
        usual = self._spellings.setdefault(unicodedata.normalize("NFKC", intent).casefold().rstrip("."), intent)
        if not text.strip() or not intent:
            self.problems.append(f"{place}: it has no {'intent' if text.strip() else 'text'}")
        elif intent != usual:
            self.problems.append(f"{place}: its intent {intent!r} is spelled {usual!r} in an earlier row")
        elif len(text) > MAX_PARSE_LENGTH:
            self.problems.append(f"{place}: its text is over {MAX_PARSE_LENGTH:,} characters")
        elif wrong := [slot for slot in slots if not 0 <= slot.start < slot.end <= len(text)]:
            self.problems.append(
                f"{place}: entity {wrong[0].entity!r} at {wrong[0].start}..{wrong[0].end} does not fit"
            )
        else:
            self.examples.append(Example(text, intent, slots))

    def add_marked(self, place: str, example: str, intent: str) -> None:
        try:
            text, slots = parse_markup(example)
        except ValueError as error:
            self.problems.append(f"{place}: {error}")
        else:
            self.add(place, text, intent, slots)


def read_dataset(data: Path, layout: Layout, *, skip_bad: bool = False) -> Dataset:
    """Bad rows are an error that names each by file and line, or with `skip_bad` a warning."""
    dataset = Dataset()
    if data.name in ("seq.in", "seq.out", "label"):
        data = data.parent
    if parallel := [folder for folder in (data, data / "train") if (folder / "seq.in").is_file()]:
        _read_parallel(parallel[0], dataset)
    else:
        for file in find_files(data) if data.is_dir() else [data]:
            try:
                _read_file(file, layout, dataset, is_named=file == data)
            except NotRasaError:
                if file == data:
                    raise
    if dataset.problems and not skip_bad:
        count, shown = len(dataset.problems), "".join(f"\n  {p}" for p in dataset.problems[:SHOWN_PROBLEMS])
        raise FileError(f"{count:,} bad row{'s' * (count > 1)}; fix them, or give --skip-bad-rows:{shown}")
    for problem in dataset.problems:
        warn(f"Skipped {problem}")
    if not dataset.examples:
        raise FileError(f"{data} holds no examples")
    return dataset


def _read_file(path: Path, layout: Layout, dataset: Dataset, *, is_named: bool) -> None:
    kind = layout.format or format_of(path)
    if kind == "rasa":
        _read_rasa(path, dataset)
    elif kind == "jsonl":
        _read_json_lines(path, dataset)
    elif kind not in ("text", None):
        _read_table(path, layout, dataset)
    elif is_named:
        raise FileError(f"{path} has no intents; give a Rasa nlu.yml, JSON Lines, CSV, xlsx or a seq.in folder")


def _read_rasa(path: Path, dataset: Dataset) -> None:
    for kind, name, examples, _ in read_items(read_text(path), str(path)):
        for line, text, problem in examples:
            if problem:
                dataset.problems.append(f"{path}:{line}: {problem}")
            elif kind == "intent":
                dataset.add_marked(f"{path}:{line}", text, name)
            elif kind == "synonym":
                dataset.synonyms[text] = name
            elif kind == "lookup":
                dataset.lookups[name].append(text)
            else:
                try:
                    dataset.regexes.append((name, re.compile(text).pattern))
                except re.error as error:
                    dataset.problems.append(f"{path}:{line}: bad regex: {error}")


def _read_json_lines(path: Path, dataset: Dataset) -> None:
    for place, row in typed_rows(path, _Row):
        if isinstance(row, str):
            dataset.problems.append(f"{place}: {row}")
        else:
            slots = [Slot(e.entity, e.start, e.end, e.value, e.role) for e in row.entities or ()]
            dataset.add(place, row.text, str(row.intent), slots)


def _read_table(path: Path, layout: Layout, dataset: Dataset) -> None:
    """A cell may mark its entities as Rasa does."""
    if not layout.columns:
        layout = dataclasses.replace(layout, columns=[TEXT_COLUMNS, INTENT_COLUMNS])
    advice = "name them with --text-column and --intent-column"
    with open_document(path, dataclasses.replace(layout, advice=advice)) as document:
        for line, texts, _, problem in document.records():
            if problem:
                dataset.problems.append(f"{path}:{line}: {problem}")
            elif any(map(str.strip, texts)):
                dataset.add_marked(f"{path}:{line}", *texts)


def _read_parallel(folder: Path, dataset: Dataset) -> None:
    """Line by line, `seq.in` has the words, `seq.out` their tags, and `label` the intent."""
    columns = {name: read_text(folder / name).rstrip().split("\n") for name in ("seq.in", "seq.out", "label")}
    if len({len(lines) for lines in columns.values()}) > 1:
        sizes = ", ".join(f"{name} has {len(lines)}" for name, lines in columns.items())
        raise FileError(f"the files in {folder} must have equally many lines, but {sizes}")
    for number, (sentence, tagging, intent) in enumerate(zip(*columns.values(), strict=True), 1):
        words, tags = list(re.finditer(r"\S+", sentence)), tagging.split()
        if len(words) != len(tags):
            dataset.problems.append(f"{folder / 'seq.out'}:{number}: {len(tags)} tags for {len(words)} words")
        elif words or intent.strip():
            slots = [Slot(label, words[first].start(), words[last].end()) for label, first, last in extents(tags)]
            dataset.add(f"{folder / 'seq.in'}:{number}", sentence.replace("_", " "), intent, slots)
