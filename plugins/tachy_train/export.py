"""Export a trained network to ONNX, with its large weights stored in one byte each."""

import io
import warnings
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from tachy_train.student import Student

LARGE = 100_000  # weights


def to_onnx(
    network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free_axes: int, *, shrink: bool = True
) -> bytes:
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
            do_constant_folding=not shrink,  # shrunk weights keep their names, and the runtime folds them at load
        )
    model = onnx.load_from_string(buffer.getvalue())
    if shrink:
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


def read_weights(graph: bytes) -> dict[str, Tensor]:
    """The state of the network that `to_onnx` exported."""
    arrays = {weight.name: numpy_helper.to_array(weight) for weight in onnx.load_from_string(graph).graph.initializer}
    for name in [name.removesuffix(".bytes") for name in arrays if name.endswith(".bytes")]:
        arrays[name] = arrays.pop(f"{name}.bytes") * arrays.pop(f"{name}.scale")
    return {name: torch.tensor(values) for name, values in arrays.items()}


def tagger_files(
    network: nn.Module, student: Student, outputs: list[str], labels: dict[str, Any]
) -> dict[str, bytes | dict[str, Any]]:
    """The files that `tachy_models.tagger.Tagger` reads. `student` is the network's encoder."""
    student.freeze()
    graph = to_onnx(network, {"features": torch.zeros(2, 5, 4, dtype=torch.int64)}, outputs, free_axes=2)
    return {"tagger.onnx": graph, "tagger.json": {**labels, "sizes": student.sizes, "words": student.features.words}}
