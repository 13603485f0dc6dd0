import numpy as np
import onnxruntime
import pytest

torch = pytest.importorskip("torch", reason="needs torch; run `make test-full`")

from tachy_models.training.export import to_onnx  # noqa: E402
from tachy_models.training.pinning import PinnedLinear, PinnedStudent  # noqa: E402
from tachy_split.training.model import read_model  # noqa: E402


def check(network, pinned, inputs, operator):
    """In int8 it is close to the original, and each row is exactly the same alone as in the batch."""
    graph = to_onnx(pinned, {"rows": inputs[:2]}, ["out"], free_axes=1, int8=[operator])
    session, wanted = onnxruntime.InferenceSession(graph), network.eval()(inputs).detach().numpy()
    (together,) = session.run(None, {"rows": inputs.numpy()})
    alone = [session.run(None, {"rows": row[None].numpy()})[0][0] for row in inputs]
    assert 1e-4 < np.abs(together - wanted).mean() / np.abs(wanted).mean() < 0.05
    assert np.array_equal(together, alone)


def test_a_pinned_linear_layer():
    torch.manual_seed(0)
    linear = torch.nn.Linear(300, 200)
    check(linear, PinnedLinear(linear), torch.randn(5, 300) * torch.logspace(-2, 2, 5)[:, None], "MatMul")


@pytest.mark.parametrize("texts", [["bật đèn rồi tắt quạt", "Huế 12 ? xkcd và"], ["ừ", "Huế"]])
def test_a_pinned_student(texts):
    student, sentences = read_model(None).student.eval(), [text.split() for text in texts]
    (features,) = student.inputs(sentences, [[0] * len(tokens) for tokens in sentences])
    check(student, PinnedStudent(student), features, "LSTM")
