"""The intent classifier as an ONNX graph that gives calibrated probabilities, the null intent's last."""

import numpy as np
from onnx import numpy_helper, parser

from tachy_nlu.training.intents import Classifier, Floats

_GRAPH = """
<ir_version: 8, opset_import: ["": 17]>
intents (int64[n] grams, float[n] values, float[width] vector) => (float[k] probabilities) {
    rows = Gather(gram_weights, grams)
    wide_rows = Cast<to = 1>(rows)
    of_grams = MatMul(values, wide_rows)
    centred = Sub(vector, centre)
    unit = LpNormalization<axis = 0>(centred)
    of_vector = MatMul(unit, vector_weights)
    scores = Sum(of_grams, of_vector, bias)
    logits = Mul(scores, factor)
    probabilities = Softmax(logits)
}
"""


def classifier_graph(classifier: Classifier, null: float, factor: float) -> bytes:
    with_null = ((0, 0), (0, 1))
    weights: dict[str, Floats] = {
        "gram_weights": np.pad(classifier.gram_weights, with_null).astype(np.float16),
        "vector_weights": np.pad(classifier.vector_weights, with_null).astype(np.float32),
        "bias": np.array([*classifier.bias, null], np.float32),
        "centre": classifier.centre.astype(np.float32),
        "factor": np.array(factor, np.float32),
    }
    model = parser.parse_model(_GRAPH)
    model.graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in weights.items())
    content: bytes = model.SerializeToString()
    return content
