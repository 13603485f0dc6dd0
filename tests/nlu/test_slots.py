import itertools
import random

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy import Config, Pipeline
from tachy_models.reading import find_words, likely_paths, tag_names, transition_penalties, word_texts
from tachy_nlu.model import open_model
from tachy_nlu.training.building import train_nlu
from tachy_nlu.training.export import tagger_graph
from tachy_nlu.training.network import HIDDEN, WORD_LOSS, Network
from tachy_toolkit.labelled.datasets import Dataset

CITIES = ["Hà Nội", "Huế", "Vinh", "Đà Lạt", "Cần Thơ", "Phú Quốc", "Pleiku"]
DAYS = ["thứ hai", "thứ ba", "thứ sáu", "chủ nhật"]
CUES = {"depart": "khởi hành", "arrive": "hạ cánh", "return": "quay về"}
ASIDES = ["", "nếu được thì", "theo như tôi tính thì chắc phải là"]
TAGS = tag_names(["a", "b"])


def marked(value, entity, **names):
    details = "".join(f', "{key}": "{name}"' for key, name in names.items())
    return f'[{value}]{{"entity": "{entity}"{details}}}'


def flight(rng):
    """A value's role depends on a word that may stand a dozen words before it."""
    parts = ["tìm chuyến đi", marked(rng.choice(CITIES), "city")]
    for role in rng.sample(sorted(CUES), 2):
        details = [marked(rng.choice(DAYS), "day", role=role), marked(f"{rng.randint(1, 12)} giờ", "time", role=role)]
        parts += [CUES[role], rng.choice(ASIDES), *rng.sample(details, 2)]
    return " ".join(filter(None, parts))


def order(rng):
    drinks = rng.sample(["trà đào", "cà phê", "nước cam", "sinh tố", "ca cao"], rng.randint(1, 2))
    items = [
        f"{marked(drink, 'drink', group=group)} cỡ {marked(rng.choice(['nhỏ', 'vừa', 'lớn']), 'size', group=group)}"
        for group, drink in enumerate(drinks, 1)
    ]
    return f"{rng.choice(['cho mình', 'lấy', 'tôi gọi'])} {' và '.join(items)}"


def dataset_of(texts, intent="ask"):
    dataset = Dataset()
    for text in texts:
        dataset.add_marked("", text, intent)
    return dataset


def test_a_role_comes_from_a_word_far_away(tmp_path):
    rng = random.Random(0)
    texts = list(dict.fromkeys(flight(rng) for _ in range(140)))
    train_nlu(dataset_of(texts[:80]), Config([]), tmp_path, score=False)
    unseen = dataset_of(texts[80:]).examples
    answers = open_model(tmp_path).understand([example.text for example in unseen])
    right = [answer.slots == example.slots for answer, example in zip(answers, unseen, strict=True)]
    assert sum(right) >= 0.9 * len(right)


def test_groups_reach_the_result(tmp_path):
    rng = random.Random(0)
    train_nlu(dataset_of(order(rng) for _ in range(30)), Config([]), tmp_path, score=False)
    pipeline = Pipeline(Config(["spelling", "nlu"], {"nlu": {"model": tmp_path}}))
    (query,) = pipeline.parse("cho minh ca cao cỡ lớn và trà đào cỡ nhỏ").to_dict()["queries"]
    found = [(entity["text"], entity["group"]) for entity in query["entities"]]
    assert found == [("ca cao", "1"), ("lớn", "1"), ("trà đào", "2"), ("nhỏ", "2")]


def test_english(tmp_path):
    foods, areas = ["thai", "italian", "korean", "modern european"], ["north", "south", "centre"]
    shapes = ["I want [{}](food) food in the [{}](area)", "Is there a [{}](food) place in the [{}](area) of town?"]
    dataset = dataset_of(shape.format(*values) for shape in shapes for values in itertools.product(foods, areas))
    for text in ["What is their address?", "Where is it?", "Can I have the address", "Tell me where they are"]:
        dataset.add("", text, "ask_address", [])
    train_nlu(dataset, Config([]), tmp_path, score=False)
    text = "I'd like lebanese food in the east."
    search, address = open_model(tmp_path).understand([text, "and the address, please"])
    assert [(slot.entity, text[slot.start : slot.end]) for slot in search.slots] == [
        ("food", "lebanese"),
        ("area", "east"),
    ]
    assert address.intent.name == "ask_address"


@pytest.fixture
def network():
    rng = np.random.default_rng(0)
    network = Network(6, np.eye(len(TAGS), dtype=np.float32), transition_penalties(TAGS) == 0, rng)
    for weight in network.weights.values():
        weight += rng.normal(0, 0.1, weight.shape).astype(np.float32)
    return network


def path_score(emissions, transitions, path):
    return sum(
        emissions[at, tag] + transitions[before, tag] for at, (before, tag) in enumerate(itertools.pairwise([0, *path]))
    )


def test_the_gradients_are_those_of_the_loss(network):
    rng = np.random.default_rng(1)
    inputs, features, tags = rng.normal(size=(3, 1, 6)), rng.normal(size=(3, 1, HIDDEN)), [1, 3, 0]
    network.weights = {name: weight.astype(np.float64) for name, weight in network.weights.items()}

    def loss():
        emissions = network.forward(inputs, features, None)[0][:, 0]
        paths = itertools.product(range(len(TAGS)), repeat=len(tags))
        everything = np.logaddexp.reduce([path_score(emissions, network.transitions, path) for path in paths])
        of_words = np.logaddexp.reduce(emissions, axis=1) - emissions[range(len(tags)), tags]
        return everything - path_score(emissions, network.transitions, tags) + WORD_LOSS * of_words.sum()

    by_weights, by_features = network.gradients(*network.forward(inputs, features, None), np.array(tags)[:, None])
    pairs = [(features, by_features), *((network.weights[name], by_weights[name]) for name in network.weights)]
    for values, gradient in pairs:
        before = loss()
        nudge = rng.normal(0, 1e-7, values.shape)
        values += nudge
        assert loss() - before == pytest.approx((gradient * nudge).sum(), rel=1e-2)


def test_the_graph_gives_what_the_network_gives(network):
    rng = np.random.default_rng(1)
    table = rng.normal(0, 0.3, (9, HIDDEN)).astype(np.float32)
    inputs, rows = rng.normal(size=(7, 2, 6)).astype(np.float32), rng.integers(9, size=(7, 2, 4))
    (emissions,) = onnxruntime.InferenceSession(tagger_graph(network, table)).run(None, {"dense": inputs, "rows": rows})
    assert emissions == pytest.approx(network.forward(inputs, table[rows].sum(2), None)[0], abs=0.03)


@pytest.mark.parametrize("length", [1, 2, 4])
def test_the_search_finds_the_best_path(network, length):
    emissions = np.random.default_rng(length).normal(size=(length, 8, len(TAGS))).astype(np.float32)
    for sentence, path in enumerate(likely_paths(emissions, network.transitions)):
        paths = itertools.product(range(len(TAGS)), repeat=length)
        assert tuple(path) == max(paths, key=lambda one: path_score(emissions[:, sentence], network.transitions, one))


@given(st.text("aZđỹ_ 1.:@\u0301×東\n😀"))
def test_the_quick_way_finds_the_same_words(text):
    assert word_texts(text) == [word[0] for word in find_words(text)] == word_texts(text + "!")
