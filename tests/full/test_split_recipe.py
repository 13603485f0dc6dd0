import pytest

pytest.importorskip("torch", reason="needs torch; run `make test-full`")

from tachy import Config, Pipeline
from tachy_models import ModelFolder, recording
from tachy_models.training.pretrained import MINILM
from tachy_split.readings import UNCALIBRATED, Weights
from tachy_split.training.learning import Schedule
from training.split.recipe import Size, build

TOY = Size(30, 1500, Schedule(4, 4e-3, 32))


def test_the_recipe_runs_at_toy_size_and_learns_a_plain_join(toy_data, tmp_path):
    with recording(7, [toy_data / "massive"]):
        build(toy_data, tmp_path / "model", tmp_path, 7, TOY)
    folder = ModelFolder("split", tmp_path / "model")
    assert (folder.provenance.seed, list(folder.provenance.pretrained)) == (7, [MINILM])
    assert Weights(**folder.json("tagger.json")["weights"]) != UNCALIBRATED
    pipeline = Pipeline(Config(["split"], {"split": {"model": folder.path, "min_confidence": 0.01}}))
    assert len(pipeline.split("phí bao nhiêu, tiện thể cho xem lịch họp")) == 2
