"""The spelling recipe, from start to finish at toy size."""

import pytest

torch = pytest.importorskip("torch")

from tokenizers import Tokenizer, models  # noqa: E402
from transformers import PreTrainedTokenizerFast  # noqa: E402

from tachy import Config, Pipeline  # noqa: E402
from tachy_models import ModelFolder, recording  # noqa: E402
from tachy_spelling.language import DATA  # noqa: E402
from tachy_spelling.lexicon import MARKER  # noqa: E402
from tachy_spelling.training import network  # noqa: E402
from tachy_spelling.training.context import Plan  # noqa: E402
from tachy_spelling.windows import windows  # noqa: E402
from training import sources  # noqa: E402
from training.spelling import recipe  # noqa: E402


@pytest.fixture
def english(tmp_path):
    """A tokenizer whose pieces serve as the list of English words."""
    pieces = dict.fromkeys(["<unk>", *sources.own_lines("english_words.txt")])
    tokenizer = Tokenizer(models.WordLevel({piece: number for number, piece in enumerate(pieces)}, "<unk>"))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path / "english")
    return str(tmp_path / "english")


def test_it_builds_a_model_that_corrects(toy_data, english, tmp_path):
    plan = Plan(network.Shape(16, 256, 1, 16), recipe.PHASES, steps=20, batch=512)
    scale = recipe.Scale(english, plan=plan, ranker_share=0.02, ranker_epochs=2)
    with recording(3):
        recipe.build(toy_data, tmp_path / "model", tmp_path, 3, scale)

    pipeline = Pipeline(Config(["spelling"], {"spelling": {"model": tmp_path / "model"}}))
    assert pipeline.clean("toi muon dat phong ngay mai dc ko") == "tôi muốn đặt phòng ngày mai được không"
    folder = ModelFolder("spelling", tmp_path / "model")
    assert folder.provenance.seed == 3
    assert not folder.is_stale(DATA / "teencode.tsv")


def test_training_sees_the_windows_that_the_plugin_makes():
    stream = torch.randint(MARKER, 3 * MARKER, (200,), generator=torch.Generator().manual_seed(0))
    stream[[0, -1]] = MARKER
    places = torch.arange(1, 199)
    in_use = windows(stream.numpy(), stream.numpy(), places.numpy())
    assert network.windows(stream, places, places + 1).tolist() == in_use.tolist()
