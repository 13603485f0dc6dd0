"""Export a trained network to ONNX, with its large weights stored in one byte each."""

import logging
import math
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from tachy_models.packing import LARGE, in_bytes, is_large, pack_arrays, unpack_arrays
from tachy_models.training.pinning import PinnedStudent
from tachy_models.training.student import Student

LSTM_INPUTS = 4  # those before the optional lengths and initial states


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
        model = _computing_in_int8(model, int8, path)
    _shrink(model.graph)
    content: bytes = model.SerializeToString()
    return content


def _without_initial_states(model: onnx.ModelProto, inputs: list[str], outputs: list[str]) -> onnx.ModelProto:
    """torch spends several operators on making an LSTM's zero states, which are the default anyway."""
    for node in model.graph.node:
        if node.op_type == "LSTM":
            del node.input[LSTM_INPUTS:]
    return onnx.utils.Extractor(model).extract_model(inputs, outputs)


def _computing_in_int8(model: onnx.ModelProto, operators: Sequence[str], scratch: Path) -> onnx.ModelProto:
    large = {weight.name for weight in model.graph.initializer if math.prod(weight.dims) >= LARGE}
    chosen = [node.name for node in model.graph.node if node.op_type in operators and large & set(node.input)]
    if not chosen:
        return model
    logging.disable(logging.WARNING)  # its advice is for convolutional networks
    try:
        # Seven bits, because processors without VNNI would overflow on eight.
        quantize_dynamic(model, scratch, list(operators), per_channel=True, reduce_range=True, nodes_to_quantize=chosen)
    finally:
        logging.disable(logging.NOTSET)
    return onnx.load(scratch)


def _shrink(graph: onnx.GraphProto) -> None:
    """Store large weights as int8 with a scale for each row."""
    for weight in list(graph.initializer):
        values = numpy_helper.to_array(weight)
        if not is_large(values):
            continue
        stored, scales = in_bytes(values)
        graph.initializer.remove(weight)
        graph.initializer.append(numpy_helper.from_array(stored, f"{weight.name}.bytes"))
        graph.initializer.append(numpy_helper.from_array(scales, f"{weight.name}.scale"))
        nodes = _reading_bytes(graph.node, weight.name)
        graph.ClearField("node")
        graph.node.extend(nodes)


def _reading_bytes(nodes: Sequence[onnx.NodeProto], weight: str) -> list[onnx.NodeProto]:
    """A table's rows are expanded as they are looked up; the runtime expands any other weight once, at load."""
    changed = []
    for node in nodes:
        if node.op_type == "Gather" and node.input[0] == weight:
            numbers = node.input[1]
            rows = node.output[0]
            changed.append(helper.make_node("Gather", [f"{weight}.bytes", numbers], [f"{rows}.bytes"]))
            changed.append(helper.make_node("Gather", [f"{weight}.scale", numbers], [f"{rows}.scale"]))
            changed += _expansion(rows)
        else:
            changed.append(node)
    if any(weight in node.input for node in changed):
        return [*_expansion(weight), *changed]
    return changed


def _expansion(name: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.float"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.float", f"{name}.scale"], [name]),
    ]


def pack_weights(network: nn.Module) -> bytes:
    """A network's state as a plain archive, from which training can go on."""
    return pack_arrays({name: weight.numpy() for name, weight in network.state_dict().items()})


def unpack_weights(arrays: dict[str, NDArray[Any]]) -> dict[str, Tensor]:
    return {name: torch.tensor(values) for name, values in unpack_arrays(arrays).items()}


def tagger_files(network: nn.Module, outputs: list[str], labels: dict[str, Any]) -> dict[str, bytes | dict[str, Any]]:
    """The files that `tachy_models.tagger.Tagger` reads. The network's encoder is a Student, and is used up."""
    student: Student = network.encoder
    student.freeze()
    network.encoder = PinnedStudent(student)
    sample = torch.zeros(2, 5, 4, dtype=torch.int64)  # [sentence, token, feature]
    return {
        "tagger.onnx": to_onnx(network, {"features": sample}, outputs, free_axes=2, int8=["LSTM"]),
        "tagger.json": {**labels, "sizes": student.sizes, "words": student.features.words},
    }
