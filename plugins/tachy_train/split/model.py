"""Write a split model's folder, and read one back for more training."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from tachy_models import ModelFolder, write_folder
from tachy_train.export import read_weights, tagger_files
from tachy_train.split.network import SplitNetwork
from tachy_train.split.tags import Row, Tagged, joins_of
from tachy_train.student import Student

REHEARSAL = "rehearsal.json"


class Base(NamedTuple):
    """A trained model. Its `rehearsal` rows are mixed into new training, so that it does not forget."""

    network: SplitNetwork
    student: Student
    joins: list[str]
    rehearsal: list[Row]


def write_model(
    path: Path,
    network: SplitNetwork,
    examples: Sequence[Tagged],
    *,
    rehearsal: Sequence[Row] = (),
    joins: Collection[str] = (),
) -> None:
    assert isinstance(network.encoder, Student)
    labels = {"joins": sorted({*joins, *joins_of(examples)})}
    files = tagger_files(network, network.encoder, ["tags", "pointers"], labels)
    write_folder(path, "split", files | {REHEARSAL: {"rows": list(rehearsal)}})


def read_model(path: Path | None) -> Base:
    folder = ModelFolder("split", path)
    description = folder.json("tagger.json")
    student = Student(description["words"], None, **description["sizes"], dropout=0.2)
    network = SplitNetwork(student)
    network.load_state_dict(read_weights(folder.read("tagger.onnx")))
    return Base(network, student, description["joins"], folder.json(REHEARSAL)["rows"])
