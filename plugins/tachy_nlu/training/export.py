"""The slot tagger's network as an ONNX graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import numpy_helper, parser

from tachy_models.packing import in_bytes
from tachy_models.scores import Scores
from tachy_nlu.training.network import HIDDEN, MEMORY, Network

# A GRU whose gates do not look at its state is just what the network's memories are.
_GRAPH = f"""
<ir_version: 8, opset_import: ["": 17]>
slots (float[words, batch, width] dense, int64[words, batch, features] rows) => (float[words, batch, tags] emissions) {{
    row_bytes = Gather(table_bytes, rows)
    row_values = Cast<to = 1>(row_bytes)
    scales = Gather(table_scales, rows)
    scales_in_line = Unsqueeze(scales, third_axis)
    nested_sums = MatMul(scales_in_line, row_values)
    of_features = Squeeze(nested_sums, third_axis)
    of_dense = MatMul(dense, hidden_weights)
    sums = Add(of_dense, of_features)
    hidden = Relu(sums)
    by_direction = GRU<hidden_size = {MEMORY}, direction = "bidirectional">(hidden, gates, no_feedback, gate_biases)
    by_sentence = Transpose<perm = [0, 2, 1, 3]>(by_direction)
    memories = Reshape(by_sentence, three_axes)
    joined = Concat<axis = 2>(hidden, memories)
    emissions = MatMul(joined, tag_weights)
}}
"""


def tagger_graph(network: Network, table: Scores) -> bytes:
    gates = np.zeros((2, 3, MEMORY, HIDDEN), np.float32)  # for each direction: update, reset and new
    gates[:, 0] = network.weights["keep"].T.reshape(2, MEMORY, HIDDEN)
    gates[:, 2] = network.weights["new"].T.reshape(2, MEMORY, HIDDEN)
    gate_biases = np.zeros((2, 6 * MEMORY), np.float32)
    gate_biases[:, :MEMORY] = network.weights["keep_bias"].reshape(2, MEMORY)
    table_bytes, table_scales = in_bytes(table)
    weights: dict[str, NDArray[Any]] = {
        "table_bytes": table_bytes,
        "table_scales": table_scales.ravel(),
        "hidden_weights": network.weights["hidden"],
        "gates": gates.reshape(2, -1, HIDDEN),
        "no_feedback": np.zeros((2, 3 * MEMORY, MEMORY), np.float32),
        "gate_biases": gate_biases,
        "tag_weights": network.tag_weights,
        "third_axis": np.array([2], np.int64),
        "three_axes": np.array([0, 0, -1], np.int64),
    }
    model = parser.parse_model(_GRAPH)
    model.graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in weights.items())
    content: bytes = model.SerializeToString()
    return content
