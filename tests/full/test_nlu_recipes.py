"""The encoder's and the NLU's recipes, at toy size."""

import json
import shutil

import pytest

from tachy_models import SHIPPED, ModelFolder, recording
from tachy_nlu.model import open_model
from tachy_nlu.sentences import Encoder

torch = pytest.importorskip("torch", reason="needs torch; run `make test-full`")

from tachy_models.training.pretrained import MINILM  # noqa: E402
from tachy_models.training.student import feature_tensor  # noqa: E402
from training import sources  # noqa: E402
from training.encoder import recipe as encoder_recipe  # noqa: E402
from training.encoder import texts  # noqa: E402
from training.encoder.restoring import restored_student  # noqa: E402
from training.nlu import recipe as nlu_recipe  # noqa: E402

ENGLISH = {"turns": [{"text": "I want a cheap restaurant.", "reply": "Which part of town?"}]}
GROUPS = texts.paraphrases()[:12]


@pytest.fixture(scope="module")
def data(toy_data, tmp_path_factory):
    folder = shutil.copytree(toy_data, tmp_path_factory.mktemp("nlu") / "data")
    dialogues = folder / texts.ENGLISH_DIALOGUES
    dialogues.parent.mkdir(exist_ok=True)
    dialogues.write_text(json.dumps(ENGLISH))
    return folder


@pytest.fixture(autouse=True)
def little_written_text(data, monkeypatch):
    for name in ("written_rows", "written_messages", "written_commands"):
        monkeypatch.setattr(sources, name, getattr(sources, name)()[::60].copy)


def test_the_encoder_learns_which_requests_belong_together(data, tmp_path, monkeypatch):
    chat = texts.chat(data)[::100]
    monkeypatch.setattr(texts, "chat", lambda _: chat)
    monkeypatch.setattr(texts, "paraphrases", GROUPS.copy)
    monkeypatch.setattr(texts, "command_groups", list)
    with recording(seed=0):
        encoder_recipe.build(data, tmp_path / "model", tmp_path, 0, encoder_recipe.Plan(tuning_steps=2, epochs=6))
    folder = ModelFolder("encoder", tmp_path / "model")
    groups = [Encoder(folder).vectors([text.split() for text in group]) for group in GROUPS]
    within = [(group @ group.T).mean() for group in groups]
    across = [(group @ other.T).mean() for group, other in zip(groups, groups[::-1], strict=True)]
    assert sum(within) > 1.5 * sum(across)
    assert folder.provenance.pretrained[MINILM]


def test_a_restored_encoder_gives_what_its_graph_gives():
    folder = ModelFolder("encoder")
    student = restored_student(folder, dropout=0.0).eval()
    sentence = Encoder(folder).read(["đặt 2 vé đi Huế lúc 7h trên xyzq"])[0]
    with torch.no_grad():
        (states,) = student(feature_tensor(student.features, [sentence.tokens], [0]))
    assert states.numpy() == pytest.approx(sentence.states, abs=0.05)


def test_the_nlu_learns_its_requests(data, tmp_path):
    with recording(seed=0):
        nlu_recipe.build(data, tmp_path / "model", tmp_path, 0, epochs=2)
    rows = sources.massive(data)
    answers = open_model(tmp_path / "model").understand([row["text"] for row in rows])
    firsts = [answer.ranking[0].name for answer in answers]
    assert sum(first == row["intent"] for first, row in zip(firsts, rows, strict=True)) > len(rows) / 2
    assert not ModelFolder("nlu", tmp_path / "model").is_stale(SHIPPED / "encoder/tagger.onnx")
