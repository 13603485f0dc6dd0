"""Real exports, of a pretrained encoder and of a small model in PhoBERT's format, checked against transformers."""

import json
import runpy
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
import tokenizers

from tachy import Config, Pipeline, PluginLoadError
from tachy_huggingface.tokenizing import PieceCutter
from training import sources

torch = pytest.importorskip("torch", reason="needs torch; run `make test-full`")
transformers = pytest.importorskip("transformers")
PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SCRIPT = Path(__file__).parents[2] / "examples/export_huggingface.py"
INTENTS = dict(enumerate(["fly", "stay", "cancel"]))
TAGS = ["O", "B-from", "I-from", "B-to"]
TAGGED = {"bay": "O", "từ": "O", "Buôn": "B-from", "Ma": "I-from", "Thuột": "I-from", "đi": "O", "Pleiku": "B-to"}
SEGMENTED = {"máy_bay": "O", "từ": "O", "Đà_Nẵng": "B-from", "đi": "O", "Pleiku": "B-to"}


def export(model, tokenizer, folder, kind):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["export", kind, str(folder), str(folder / "onnx")])
        runpy.run_path(str(SCRIPT), run_name="__main__")
    return folder / "onnx"


def teach(model, tokenizer, tagged):
    """Train a token classifier on one sentence. Only a word's first piece has a tag, as is usual."""
    ids = [tokenizer.cls_token_id]
    wanted = [-100]
    for word, tag in tagged.items():
        pieces = tokenizer.encode(word, add_special_tokens=False)
        ids += pieces
        wanted += [TAGS.index(tag)] + [-100] * (len(pieces) - 1)
    ids, wanted = torch.tensor([[*ids, tokenizer.sep_token_id]]), torch.tensor([[*wanted, -100]])
    optimizer = torch.optim.Adam(model.eval().classifier.parameters(), 0.05)
    for _ in range(60):
        optimizer.zero_grad()
        model(ids, labels=wanted).loss.backward()
        optimizer.step()


def export_both(intents, slots, tokenizer, tmp_path_factory):
    folders = {
        kind: export(model, tokenizer, tmp_path_factory.mktemp(kind), kind)
        for kind, model in [("intents", intents), ("slots", slots)]
    }
    return folders, transformers.pipeline("text-classification", intents.eval(), tokenizer=tokenizer, top_k=None)


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(PRETRAINED)
    intents = transformers.AutoModelForSequenceClassification.from_pretrained(
        PRETRAINED, num_hidden_layers=2, id2label=INTENTS
    )
    slots = transformers.AutoModelForTokenClassification.from_pretrained(
        PRETRAINED, num_hidden_layers=2, id2label=dict(enumerate(TAGS))
    )
    teach(slots, tokenizer, TAGGED)
    return export_both(intents, slots, tokenizer, tmp_path_factory)


@pytest.fixture(scope="module")
def phobert_tokenizer(tmp_path_factory):
    """As in PhoBERT, the vocabulary lacks the rare pieces and those that are only steps towards longer ones."""
    texts = [*sources.sentences("casual")[:2000], *["máy_bay Đà_Nẵng"] * 30]
    learner = tokenizers.Tokenizer(tokenizers.models.BPE(end_of_word_suffix="</w>"))
    learner.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    learner.train_from_iterator(texts, tokenizers.trainers.BpeTrainer(vocab_size=900, end_of_word_suffix="</w>"))
    merges = json.loads(learner.to_str())["model"]["merges"]
    counts = Counter(piece for text in texts for piece in learner.encode(text).tokens)
    pieces = [
        (piece.removesuffix("</w>") if piece.endswith("</w>") else f"{piece}@@", count)
        for piece, count in counts.most_common()
        if count > 2
    ]
    folder = tmp_path_factory.mktemp("phobert")
    (folder / "bpe.codes").write_text("".join(f"{left} {right} 1\n" for left, right in merges), encoding="utf-8")
    (folder / "vocab.txt").write_text("".join(f"{piece} {count}\n" for piece, count in pieces), encoding="utf-8")
    return transformers.PhobertTokenizer(str(folder / "vocab.txt"), str(folder / "bpe.codes"))


@pytest.fixture(scope="module")
def phobert(phobert_tokenizer, tmp_path_factory):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"vocab_size": len(phobert_tokenizer), "max_position_embeddings": 258, "initializer_range": 0.3}
    intents = transformers.RobertaForSequenceClassification(transformers.RobertaConfig(id2label=INTENTS, **sizes))
    slots = transformers.RobertaForTokenClassification(
        transformers.RobertaConfig(id2label=dict(enumerate(TAGS)), **sizes)
    )
    teach(slots, phobert_tokenizer, SEGMENTED)
    return export_both(intents, slots, phobert_tokenizer, tmp_path_factory)


def chances(reference, text):
    return pytest.approx({one["label"]: one["score"] for one in reference(text)[0]}, abs=1e-3)


def test_intents_and_slots_come_from_the_exports(exports):
    folders, reference = exports
    pipeline = Pipeline(Config(None, {"huggingface": folders}))
    (query,) = pipeline.parse("bay tuwf Buôn Ma Thuột ddi Pleiku").queries
    assert dict(query.ranking) == chances(reference, query.text)
    assert [entity[:4] for entity in query.entities] == [("from", "Buôn Ma Thuột", 9, 22), ("to", "Pleiku", 27, 33)]
    assert pipeline.parse("a " * 1000).errors == []


def test_a_wrong_folder_is_named(exports, tmp_path):
    for folder, message in [(exports[0]["slots"], "not a sequence classifier"), (tmp_path, "has no model.onnx")]:
        with pytest.raises(PluginLoadError, match=message):
            Pipeline(Config(["huggingface"], {"huggingface": {"intents": folder}}))


def test_phoberts_files_give_the_pieces_that_transformers_gives(phobert, phobert_tokenizer):
    folder = phobert[0]["slots"]
    assert not (folder / "tokenizer.json").exists()
    cutter = PieceCutter(folder, 256)
    for text in [*sources.sentences("reports")[:500], "  Đà_Nẵng,  東京 😀\tß ", "a", ""]:
        pieces = cutter.cut(text)
        assert pieces.inputs["input_ids"] == phobert_tokenizer.encode(text)
        spelled = [piece.removesuffix("@@") for piece in phobert_tokenizer.tokenize(text)]
        assert [text[start:end] for start, end in pieces.offsets[1:-1]] == spelled


def test_a_phobert_model_reads_segmented_words_and_its_slots_point_at_the_message(phobert):
    folders, reference = phobert
    pipeline = Pipeline(Config(None, {"huggingface": folders, "segment": {}}))
    (query,) = pipeline.parse("máy bay tuwf Đà Nẵng ddi Pleiku").queries
    assert dict(query.ranking) == chances(reference, " ".join(SEGMENTED))
    assert [entity[:4] for entity in query.entities] == [("from", "Đà Nẵng", 13, 20), ("to", "Pleiku", 25, 31)]
    assert pipeline.parse("xq " * 600 + "\ud83d").errors == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bpe.codes", None, "has no tokenizer"),
        ("bpe.codes", "n g\n", "bpe.codes:1: expected `PIECE PIECE COUNT`"),
        ("config.json", "{", "cannot read .*config.json"),
    ],
)
def test_a_broken_export_is_named(phobert, tmp_path, name, content, message):
    folder = shutil.copytree(phobert[0]["intents"], tmp_path / "export")
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(PluginLoadError, match=message):
        Pipeline(Config(["huggingface"], {"huggingface": {"intents": folder}}))
