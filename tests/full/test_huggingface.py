"""Real exports of a real pretrained encoder, checked against what transformers itself says."""

import runpy
import sys
from pathlib import Path

import pytest

from tachy import Config, Pipeline, PluginLoadError

torch = pytest.importorskip("torch", reason="needs torch; run `make test-full`")
transformers = pytest.importorskip("transformers")
PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SCRIPT = Path(__file__).parents[2] / "examples/export_huggingface.py"
WORDS, TAGS = (
    ["bay", "từ", "Buôn", "Ma", "Thuột", "đi", "Pleiku"],
    ["O", "O", "B-from", "I-from", "I-from", "O", "B-to"],
)


def export(model, tokenizer, folder, kind):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["export", kind, str(folder), str(folder / "onnx")])
        runpy.run_path(str(SCRIPT), run_name="__main__")
    return folder / "onnx"


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    torch.manual_seed(0)
    tokenizer, labels = transformers.AutoTokenizer.from_pretrained(PRETRAINED), sorted(set(TAGS))
    intents = transformers.AutoModelForSequenceClassification.from_pretrained(
        PRETRAINED, num_hidden_layers=2, id2label=dict(enumerate(["fly", "stay", "cancel"]))
    )
    slots = transformers.AutoModelForTokenClassification.from_pretrained(
        PRETRAINED, num_hidden_layers=2, id2label=dict(enumerate(labels))
    )
    pieces = tokenizer(WORDS, is_split_into_words=True, return_tensors="pt")
    wanted = torch.tensor([[-100 if word is None else labels.index(TAGS[word]) for word in pieces.word_ids()]])
    optimizer = torch.optim.Adam(slots.classifier.parameters(), 0.05)
    for _ in range(40):
        optimizer.zero_grad()
        slots(**pieces, labels=wanted).loss.backward()
        optimizer.step()
    folders = {
        kind: export(model, tokenizer, tmp_path_factory.mktemp(kind), kind)
        for kind, model in [("intents", intents), ("slots", slots)]
    }
    return folders, transformers.pipeline("text-classification", intents.eval(), tokenizer=tokenizer, top_k=None)


def test_intents_and_slots_come_from_the_exports(exports):
    folders, reference = exports
    pipeline = Pipeline(Config(None, {"huggingface": folders}))
    (query,) = pipeline.parse("bay tuwf Buôn Ma Thuột ddi Pleiku").queries
    assert dict(query.ranking) == pytest.approx(
        {one["label"]: one["score"] for one in reference(query.text)[0]}, abs=1e-3
    )
    assert [entity[:4] for entity in query.entities] == [("from", "Buôn Ma Thuột", 9, 22), ("to", "Pleiku", 27, 33)]
    assert pipeline.parse("a " * 1000).errors == []


def test_a_wrong_folder_is_named(exports, tmp_path):
    for folder, message in [(exports[0]["slots"], "not a sequence classifier"), (tmp_path, "has no model.onnx")]:
        with pytest.raises(PluginLoadError, match=message):
            Pipeline(Config(["huggingface"], {"huggingface": {"intents": folder}}))
