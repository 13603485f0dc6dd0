"""Export a trained network to ONNX, with its large weights stored in one byte each."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from tachy_models import write_folder
from training.student import Student

LARGE = 100_000  # weights


def to_onnx(network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free_axes: int) -> bytes:
    """The first `free_axes` axes of every input may have any size."""
    axes = {name: {axis: f"axis{axis}" for axis in range(free_axes)} for name in inputs}
    buffer: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            buffer,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    _shrink(model.graph)
    onnx.checker.check_model(model)
    content: bytes = model.SerializeToString()
    return content


def _shrink(graph: onnx.GraphProto) -> None:
    """Store large weights as int8 with a scale for each row.

    The runtime expands them once, at load. Arithmetic stays in float32, because int8 activations
    would make a message's scores depend on the rest of its batch.
    """
    for weight in list(graph.initializer):
        values = numpy_helper.to_array(weight)
        if values.dtype != np.float32 or values.size < LARGE:
            continue
        scale = np.abs(values).max(-1, keepdims=True).clip(min=1e-8) / 127
        name = weight.name
        graph.initializer.remove(weight)
        graph.initializer.append(numpy_helper.from_array((values / scale).round().astype(np.int8), f"{name}.bytes"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.float"], to=onnx.TensorProto.FLOAT))
        graph.node.insert(1, helper.make_node("Mul", [f"{name}.float", f"{name}.scale"], [name]))


def write_tagger(
    folder: Path, kind: str, network: nn.Module, student: Student, outputs: list[str], labels: dict[str, Any]
) -> None:
    """Write the folder that `tachy_models.tagger.Tagger` reads. `student` is the network's encoder."""
    student.freeze()
    graph = to_onnx(network, {"features": torch.zeros(2, 5, 4, dtype=torch.int64)}, outputs, free_axes=2)
    write_folder(folder, kind, {"tagger.onnx": graph, "tagger.json": {**labels, "words": student.features.words}})
