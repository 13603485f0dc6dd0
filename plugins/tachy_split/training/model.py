"""Write a split model's folder, and read one back for more training."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from tachy_models import ModelFolder, write_folder
from tachy_models.training.export import pack_weights, tagger_files, to_onnx, unpack_weights
from tachy_models.training.student import Student
from tachy_split.training.network import SplitNetwork
from tachy_split.training.tags import Tagged, joins_of
from tachy_toolkit.labelled.split_rows import Row

WEIGHTS, REHEARSAL = "weights.npz", "rehearsal.json"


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
    assert isinstance(network.tagger.encoder, Student)
    network.tagger.encoder.freeze()
    files: dict[str, Any] = {WEIGHTS: pack_weights(network), REHEARSAL: {"rows": list(rehearsal)}}
    states = torch.zeros(2, 5, network.pointers.asks.in_features)
    files["pointers.onnx"] = to_onnx(network.pointers, {"states": states}, ["pointers"], free_axes=2)
    labels = {"joins": sorted({*joins, *joins_of(examples)})}
    write_folder(path, "split", tagger_files(network.tagger, ["tags", "states"], labels) | files)


def _from_one_graph(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """A folder with one graph keeps every head under `heads`, and the gap layer as a convolution."""
    weights["heads.gap.weight"] = weights["heads.gap.weight"].transpose(1, 2).flatten(1)
    names = {name: name.removeprefix("heads.") for name in weights}
    return {
        f"{'tagger' if new.startswith(('encoder.', 'gap.', 'tags.')) else 'pointers'}.{new}": weights[old]
        for old, new in names.items()
    }


def read_model(path: Path | None) -> Base:
    folder = ModelFolder("split", path)
    description = folder.json("tagger.json")
    student = Student(description["words"], None, **description["sizes"], dropout=0.2)
    network = SplitNetwork(student)
    weights = unpack_weights(folder.arrays(WEIGHTS))
    network.load_state_dict(weights if "pointers.onnx" in folder else _from_one_graph(weights))
    return Base(network, student, description["joins"], folder.json(REHEARSAL)["rows"])
