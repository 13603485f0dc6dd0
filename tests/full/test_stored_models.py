import pytest

torch = pytest.importorskip("torch", reason="needs torch; run `make test-full`")

from tachy import Config, Pipeline  # noqa: E402
from tachy_models import ModelFolder, write_folder  # noqa: E402
from tachy_models.training.export import pack_weights, to_onnx  # noqa: E402
from tachy_split.training.model import read_model  # noqa: E402


class OneGraph(torch.nn.Module):
    """A split network as a folder with one graph stores it."""

    def __init__(self, network):
        super().__init__()
        self.encoder, self.parts = network.tagger.encoder, [network.eval().requires_grad_(False)]
        gap = torch.nn.Conv1d(self.encoder.width, network.tagger.gap.out_features, 3, padding=1)
        gap.weight.data = network.tagger.gap.weight.data.unflatten(1, (3, -1)).transpose(1, 2).contiguous()
        gap.bias = network.tagger.gap.bias
        self.heads = torch.nn.ModuleDict({"gap": gap, "tags": network.tagger.tags, **network.pointers._modules})

    def forward(self, features):
        states = self.encoder(features)
        gaps = self.heads["gap"](states.transpose(1, 2)).transpose(1, 2).relu()
        return self.heads["tags"](gaps), self.parts[0].pointers(torch.cat([states, gaps], -1))


def test_a_split_folder_with_one_graph_runs_and_can_be_trained_further(tmp_path):
    network = read_model(None).network
    old, features = OneGraph(network), {"features": torch.zeros(2, 5, 4, dtype=torch.int64)}
    files = {name: ModelFolder("split").read(name) for name in ("tagger.json", "rehearsal.json")}
    files |= {"weights.npz": pack_weights(old), "tagger.onnx": to_onnx(old, features, ["tags", "pointers"], 2)}
    write_folder(tmp_path, "split", files)
    pipeline = Pipeline(Config(["split"], {"split": {"model": tmp_path}}))
    assert pipeline.split("tìm vé đi Huế rồi xem thời tiết ở đó") == ["tìm vé đi Huế", "xem thời tiết ở Huế"]
    torch.testing.assert_close(read_model(tmp_path).network.state_dict(), network.state_dict(), atol=0.02, rtol=0)
