"""Write a split model's folder, and read one back for more training."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from tachy_models import ModelFolder, write_folder
from tachy_models.training.export import pack_weights, tagger_files, to_onnx, unpack_weights
from tachy_models.training.student import Student
from tachy_split.readings import Weights, stored_weights
from tachy_split.training.network import SplitNetwork
from tachy_toolkit.labelled.split_rows import Row

PARAMETERS = "weights.npz"
REHEARSAL = "rehearsal.json"
DROPOUT = 0.2
ALWAYS = 8.0  # the score of a tag that every token has


class Model(NamedTuple):
    network: SplitNetwork
    joins: Collection[str]  # the connectives that may be left out
    weights: Weights
    rehearsal: Sequence[Row]  # mixed into new training, so that the model does not forget

    @property
    def student(self) -> Student:
        encoder = self.network.tagger.encoder
        assert isinstance(encoder, Student)
        return encoder


def write_model(path: Path, model: Model) -> None:
    write_folder(path, "split", model_files(model))


def model_files(model: Model) -> dict[str, Any]:
    """The network is used up."""
    network = model.network.cpu()
    model.student.freeze()
    files: dict[str, Any] = {PARAMETERS: pack_weights(network), REHEARSAL: {"rows": list(model.rehearsal)}}
    files |= graph_files(network, model.weights)
    files["tagger.json"]["joins"] = sorted(model.joins)
    return files


def graph_files(network: SplitNetwork, weights: Weights) -> dict[str, Any]:
    """The files that `tachy_split.looks.Network` reads. The network is used up."""
    states = torch.zeros(2, 5, network.pointers.asks.in_features)
    files = tagger_files(network.tagger, ["tags", "states"], {"weights": weights._asdict()})
    return files | {"pointers.onnx": to_onnx(network.pointers, {"states": states}, ["pointers"], free_axes=2)}


def read_model(path: Path | None) -> Model:
    """The shipped model, if `path` is None."""
    with ModelFolder("split", path).reading() as folder:
        description = folder.json("tagger.json")
        network = SplitNetwork(Student(description["words"], None, DROPOUT, **description["sizes"]))
        parameters = unpack_weights(folder.arrays(PARAMETERS))
        if folder.format == 1:
            _add_asking_tag(parameters)
        network.load_state_dict(parameters)
        weights = stored_weights(folder.format, description)
        return Model(network, description["joins"], weights, folder.json(REHEARSAL)["rows"])


def _add_asking_tag(parameters: dict[str, torch.Tensor]) -> None:
    """Format 1 lacks the last tag. There, every word counts as asking."""
    weight, bias = "tagger.tags.weight", "tagger.tags.bias"
    parameters[weight] = torch.nn.functional.pad(parameters[weight], (0, 0, 0, 1))
    parameters[bias] = torch.nn.functional.pad(parameters[bias], (0, 1), value=ALWAYS)
