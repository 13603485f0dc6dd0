"""Floors on model-written, model-labelled rows that no shipped model was trained on. `none` means out of scope."""

import csv
from pathlib import Path

import pytest

from tachy import Config
from tachy_nlu.model import open_model
from tachy_nlu.training.building import train_nlu
from tachy_toolkit.labelled.datasets import Dataset

HERE = Path(__file__).parent


def read(name, part=None):
    dataset = Dataset()
    with (HERE / name).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row.get("part") == part:
                dataset.add_marked(name, row["text"], row["intent"])
    assert not dataset.problems
    return dataset


def scores(model, examples):
    """The share of right intents in scope, the share refused out of scope, and slot F1."""
    answers = model.understand([example.text for example in examples])
    right, refused, found, wanted = [], [], set(), set()
    for example, answer in zip(examples, answers, strict=True):
        if example.intent == "none":
            refused.append(answer.intent is None)
        else:
            right.append(answer.intent is not None and answer.intent.name == example.intent)
            found |= {(example.text, *slot[:3]) for slot in answer.slots}
            wanted |= {(example.text, *slot[:3]) for slot in example.slots}
    return sum(right) / len(right), sum(refused) / len(refused), 2 * len(found & wanted) / (len(found) + len(wanted))


def test_the_shipped_model():
    right, refused, slot_f1 = scores(open_model(), read("assistant.tsv").examples)
    assert right >= 0.9
    assert refused >= 0.85
    assert slot_f1 >= 0.75


@pytest.mark.parametrize("text", ["áo này còn size M không", "áo này còn size m không"])
def test_a_question_about_a_shirt_is_not_about_the_weather(pipeline, text):
    assert pipeline.parse(text).queries[0].intent is None


def test_a_model_from_five_examples_an_intent(tmp_path):
    train_nlu(read("library.tsv", "train"), Config([]), tmp_path, score=False)
    right, refused, slot_f1 = scores(open_model(tmp_path), read("library.tsv", "test").examples)
    assert right >= 0.8
    assert refused >= 0.6
    assert slot_f1 >= 0.7
