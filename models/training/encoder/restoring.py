"""Read an encoder's graph back into a Student, to train it further. This undoes `tachy_models.training.pinning`."""

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from tachy_models import ModelFolder
from tachy_models.training.pinning import GATES, PINS
from tachy_models.training.student import Student

TORCH_GATES = [0, 2, 3, 1]  # where ONNX keeps each of torch's gates
Constants = dict[str, Tensor]


def restored_student(folder: ModelFolder, dropout: float) -> Student:
    description = folder.json("tagger.json")
    graph = onnx.load_from_string(folder.read("tagger.onnx")).graph
    constants = _constants(graph)
    student = Student(description["words"], None, dropout, **description["sizes"])
    lower, upper = (node for node in graph.node if node.op_type.endswith("LSTM"))
    _restore_lstm(student.lower, lower, constants, first_input=0)
    _restore_lstm(student.upper, upper, constants, first_input=PINS)
    student.norm.weight.data = constants["encoder.norm.weight"]
    student.norm.bias.data = constants["encoder.norm.bias"]

    # The tables are counted in steps, whose sizes went into the lower LSTM. Training needs both of an ordinary size.
    steps = student.lower.weight_ih_l0.data.std(0) / student.upper.weight_ih_l0.data.std()
    student.lower.weight_ih_l0.data /= steps
    student.lower.weight_ih_l0_reverse.data /= steps
    widths = [table.embedding_dim for table in (student.word, student.spelling, student.pair)]
    word_steps, spelling_steps, pair_steps = steps.split(widths)
    looked_up = [constants[node.input[0]] for node in graph.node if _is_table(node, constants)]
    word, spelling, shape, pair = looked_up
    _restore_table(student.word, word, word_steps)
    _restore_table(student.spelling, spelling, spelling_steps)
    _restore_table(student.shape, shape, word_steps)
    _restore_table(student.pair, pair, pair_steps)
    return student


def _constants(graph: onnx.GraphProto) -> Constants:
    stored = {weight.name: weight for weight in graph.initializer}
    stored |= {node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"}
    return {name: torch.tensor(numpy_helper.to_array(weight)).float() for name, weight in stored.items()}


def _is_table(node: onnx.NodeProto, constants: Constants) -> bool:
    return node.op_type == "Gather" and node.input[0] in constants


def _restore_table(table: nn.Embedding, stored: Tensor, steps: Tensor) -> None:
    table.weight.data = stored[:, : table.embedding_dim] * steps


def _restore_lstm(lstm: nn.LSTM, node: onnx.NodeProto, constants: Constants, first_input: int) -> None:
    _, of_inputs, of_states, biases, *_ = node.input
    inputs = slice(first_input, first_input + lstm.input_size)
    forward_units = slice(PINS, None)
    backward_units = slice(None, -PINS)
    weights = {}
    for direction, (suffix, units) in enumerate([("l0", forward_units), ("l0_reverse", backward_units)]):
        input_biases, state_biases = constants[biases][direction].chunk(2)
        weights[f"weight_ih_{suffix}"] = _gates(_in_floats(of_inputs, constants)[direction], units)[:, inputs]
        weights[f"weight_hh_{suffix}"] = _gates(_in_floats(of_states, constants)[direction], units)[:, units]
        weights[f"bias_ih_{suffix}"] = _gates(input_biases, units)
        weights[f"bias_hh_{suffix}"] = _gates(state_biases, units)
    lstm.load_state_dict(weights)


def _in_floats(name: str, constants: Constants) -> Tensor:
    """[direction, gate and unit, input]."""
    scales = constants[name.replace("_quantized", "_scale")]
    return constants[name].transpose(1, 2) * scales[..., None]


def _gates(values: Tensor, units: slice) -> Tensor:
    return values.unflatten(0, (GATES, -1))[TORCH_GATES][:, units].flatten(0, 1)
