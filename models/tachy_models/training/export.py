"""Export a trained network to ONNX, with its large weights stored in one byte each."""

import io
import logging
import math
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from tachy_models.training.pinning import PinnedStudent
from tachy_models.training.student import Student

LARGE = 50_000  # weights


def to_onnx(
    network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free_axes: int, int8: Sequence[str] = ()
) -> bytes:
    """The first `free_axes` axes of every input may have any size. Large `int8` operators also compute in int8."""
    axes = {name: {axis: f"axis{axis}" for axis in range(free_axes)} for name in inputs}
    with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        model = _without_initial_states(onnx.load(path), list(inputs), outputs)
        large = {weight.name for weight in model.graph.initializer if math.prod(weight.dims) >= LARGE}
        if chosen := [node.name for node in model.graph.node if node.op_type in int8 and large & set(node.input)]:
            logging.disable(logging.WARNING)  # its advice is for convolutional networks
            # Seven bits, because processors without VNNI would overflow on eight.
            quantize_dynamic(model, path, list(int8), per_channel=True, reduce_range=True, nodes_to_quantize=chosen)
            logging.disable(logging.NOTSET)
            model = onnx.load(path)
    _shrink(model.graph)
    content: bytes = model.SerializeToString()
    return content


def _without_initial_states(model: onnx.ModelProto, inputs: list[str], outputs: list[str]) -> onnx.ModelProto:
    """torch spends several operators on making an LSTM's zero states, which are the default anyway."""
    for node in model.graph.node:
        if node.op_type == "LSTM":
            del node.input[4:]
    return onnx.utils.Extractor(model).extract_model(inputs, outputs)


def _in_bytes(name: str, values: NDArray[Any]) -> dict[str, NDArray[Any]]:
    scale = np.abs(values).max(-1, keepdims=True).clip(min=1e-8) / 127
    return {f"{name}.bytes": (values / scale).round().astype(np.int8), f"{name}.scale": scale}


def _shrink(graph: onnx.GraphProto) -> None:
    """Store large weights as int8 with a scale for each row.

    A table's rows are expanded as they are looked up; the runtime expands any other weight once, at load.
    """
    for weight in list(graph.initializer):
        values, name = numpy_helper.to_array(weight), weight.name
        if values.dtype != np.float32 or values.size < LARGE:
            continue
        graph.initializer.remove(weight)
        graph.initializer.extend(numpy_helper.from_array(part, key) for key, part in _in_bytes(name, values).items())
        nodes: list[onnx.NodeProto] = []
        for node in graph.node:
            if node.op_type == "Gather" and node.input[0] == name:
                rows = node.output[0]
                nodes += (
                    helper.make_node("Gather", [name + p, node.input[1]], [rows + p]) for p in (".bytes", ".scale")
                )
                nodes += _expansion(rows)
            else:
                nodes.append(node)
        nodes[:0] = _expansion(name) if any(name in node.input for node in nodes) else []
        graph.ClearField("node")
        graph.node.extend(nodes)


def _expansion(name: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.float"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.float", f"{name}.scale"], [name]),
    ]


def pack_weights(network: nn.Module) -> bytes:
    """A network's state as a plain archive, from which training can go on."""
    arrays: dict[str, Any] = {}
    for name, weight in network.state_dict().items():
        arrays |= _in_bytes(name, weight.numpy()) if weight.numel() >= LARGE else {name: weight.numpy()}
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def unpack_weights(arrays: dict[str, NDArray[Any]]) -> dict[str, Tensor]:
    for name in [name.removesuffix(".bytes") for name in arrays if name.endswith(".bytes")]:
        arrays[name] = arrays.pop(f"{name}.bytes") * arrays.pop(f"{name}.scale")
    return {name: torch.tensor(values) for name, values in arrays.items()}


def tagger_files(network: nn.Module, outputs: list[str], labels: dict[str, Any]) -> dict[str, bytes | dict[str, Any]]:
    """The files that `tachy_models.tagger.Tagger` reads. The network's encoder is a Student, and is used up."""
    student: Student = network.encoder
    student.freeze()
    network.encoder = PinnedStudent(student)
    graph = to_onnx(network, {"features": torch.zeros(2, 5, 4, dtype=torch.int64)}, outputs, 2, int8=["LSTM"])
    return {"tagger.onnx": graph, "tagger.json": {**labels, "sizes": student.sizes, "words": student.features.words}}
