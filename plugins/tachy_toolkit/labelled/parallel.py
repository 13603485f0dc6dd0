"""Add a JointBERT folder to a dataset.

Line by line, `seq.in` has the words, `seq.out` their tags, and `label` the intent.
"""

import re
from pathlib import Path

from tachy import Slot
from tachy_toolkit.files import FileError, read_text
from tachy_toolkit.labelled.examples import Dataset
from tachy_toolkit.labelled.tags import extents

_FILES = ("seq.in", "seq.out", "label")


def folder_of(data: Path) -> Path | None:
    """The folder that `data` stands for: itself, its `train/`, or the one that it is a file of."""
    if data.name in _FILES:
        data = data.parent
    for folder in (data, data / "train"):
        if (folder / "seq.in").is_file():
            return folder
    return None


def read_folder(folder: Path, encoding: str, dataset: Dataset) -> None:
    columns = {name: read_text(folder / name, encoding).rstrip().split("\n") for name in _FILES}
    if len({len(lines) for lines in columns.values()}) > 1:
        sizes = ", ".join(f"{name} has {len(lines)}" for name, lines in columns.items())
        raise FileError(f"the files in {folder} must have equally many lines, but {sizes}")
    dataset.files += [folder / name for name in _FILES]
    for number, (sentence, tagging, intent) in enumerate(zip(*columns.values(), strict=True), 1):
        words = list(re.finditer(r"\S+", sentence))
        tags = tagging.split()
        if len(words) != len(tags):
            dataset.reject(f"{folder / 'seq.out'}:{number}", f"{len(tags)} tags for {len(words)} words")
        elif words or intent.strip():
            slots = [Slot(label, words[first].start(), words[last].end()) for label, first, last in extents(tags)]
            dataset.add(f"{folder / 'seq.in'}:{number}", sentence.replace("_", " "), intent, slots)
