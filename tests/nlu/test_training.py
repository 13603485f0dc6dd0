import json
import shutil

import pytest
import yaml

from tachy import Config, Pipeline
from tachy_models import ModelFolder
from tachy_nlu.model import open_model
from tachy_nlu.training.building import train_nlu
from tachy_toolkit.labelled.datasets import Dataset


@pytest.fixture(scope="module")
def understand(travel_model):
    pipeline = Pipeline(Config(["spelling", "nlu"], {"nlu": {"model": travel_model, "explain": 2}}))
    return lambda text: pipeline.parse(text).queries[0]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("mình muốn bay ra Huế", "book_ticket"),
        ("con cho nghi qua dem khong", "book_hotel"),
        ("trả lại tiền cho tôi", "cancel_booking"),
    ],
)
def test_five_examples_generalise(understand, text, intent):
    query = understand(text)
    assert query.intent == query.ranking[0]
    assert [query.intent.name, len(query.ranking)] == [intent, 3]


@pytest.mark.parametrize(
    "text", ["asdkj qweoi", "con mèo nhà tôi bị rụng lông", "giá vàng hôm nay tăng hay giảm", "😀"]
)
def test_gibberish_and_other_topics_have_no_intent(understand, text):
    assert understand(text).intent is None


@pytest.mark.parametrize(
    ("text", "slots"),
    [
        ("đặt vé từ Huế đi Vinh", [("city", "from", "Huế"), ("city", "to", "Vinh")]),
        ("đặt vé đi Huế từ Vinh", [("city", "to", "Huế"), ("city", "from", "Vinh")]),
        ("mua vé từ Tuy Hòa đi Pleiku", [("city", "from", "Tuy Hòa"), ("city", "to", "Pleiku")]),
        ("cần vé đi buôn ma thuột", [("city", "to", "buôn ma thuột")]),
        ("3 người 3 đêm khách sạn 3 sao", [("guests", None, "3"), ("nights", None, "3"), ("stars", None, "3")]),
        ("BK0007 tôi muốn hủy", [("code", None, "BK0007")]),
    ],
)
def test_roles_repeated_values_and_unseen_values(understand, text, slots):
    assert [(entity.entity, entity.role, entity.text) for entity in understand(text).entities] == slots


def test_a_slot_keeps_its_text_value_and_role_apart(understand):
    start, end = understand("dat ve tu thủ đô di Sai Gon").entities
    assert start == ("city", "Hà Nội", 10, 16, False, "thủ đô", "from", None)
    assert (end.text, end.value) == ("Sài Gòn", "Hồ Chí Minh")


def test_the_nearest_examples_explain_a_result(understand, tachy, travel_model):
    nearest, second = understand("hủy đặt chỗ BK1234").data["examples"]
    assert (nearest["text"], nearest["intent"], nearest["similarity"]) == ("hủy đặt chỗ BK1234", "cancel_booking", 1)
    assert second["similarity"] < 1
    assert "like: hủy đặt chỗ" in tachy("parse", "huy dat cho BK1234", "--nlu", travel_model, "--explain", 1).out


def test_a_failed_run_leaves_the_model_whole(tachy, write, travel_model, tmp_path):
    folder = shutil.copytree(travel_model, tmp_path / "model")
    done = tachy("train", "nlu", write("a.jsonl", '{"text": "?!", "intent": "a"}'), "-o", folder)
    assert (done.returncode, "no example has a word" in done.err) == (1, True)
    assert {p.name: p.read_bytes() for p in folder.iterdir()} == {
        p.name: p.read_bytes() for p in travel_model.iterdir()
    }


def test_another_folder_is_never_overwritten(tachy, write, travel_data):
    path = write("app/manifest.json", '{"name": "mine"}')
    assert "holds something other" in tachy("train", "nlu", travel_data, "-o", path.parent).err


def test_one_example_of_one_intent_is_enough_to_run(tachy, write):
    assert "too few examples" in tachy("train", "nlu", write("a.csv", "text,intent\nxin chào,greet"), "-o", "m").out
    assert json.loads(tachy("parse", "xin chao", "--nlu", "m", "--json").out)["queries"][0]["intent"]["name"] == "greet"


def test_an_answer_does_not_depend_on_the_rest_of_the_batch(travel_model):
    texts = [f"{start} {city}" for start in ("đặt vé đi", "phòng ở", "xyz") for city in ("Huế", "Vinh", "Đà Lạt")]
    model = open_model(travel_model)
    assert model.understand(["", *texts] * 60) == [model.understand([text])[0] for text in ["", *texts]] * 60


def test_the_folder_is_small_and_says_what_it_came_from(travel_model, travel_data):
    assert sum(path.stat().st_size for path in travel_model.iterdir()) < 6e6
    assert not ModelFolder("nlu", travel_model).is_stale(travel_data)


def test_a_retrieval_intent_keeps_its_full_name(tachy, write):
    rows = {
        "faq/hours": ["mấy giờ mở cửa", "khi nào đóng cửa", "giờ làm việc"],
        "faq/price": ["giá bao nhiêu", "bán mấy tiền", "cho xin báo giá"],
    }
    items = [{"intent": name, "examples": "".join(f"- {text}\n" for text in texts)} for name, texts in rows.items()]
    tachy("train", "nlu", write("nlu.yml", yaml.safe_dump({"nlu": items})), "-o", "m")
    (query,) = json.loads(tachy("parse", "tối mấy giờ đóng cửa", "--nlu", "m", "--json").out)["queries"]
    assert [intent["name"] for intent in query["ranking"]] == ["faq/hours", "faq/price"]


def test_a_slow_regex_cannot_stall_a_message(tmp_path, caplog):
    dataset = Dataset(regexes=[("code", r"(a|aa)+$")])
    dataset.add_marked("", "hủy mã [BK1](code)", "cancel")
    train_nlu(dataset, Config([]), tmp_path, score=False)
    (answer,) = open_model(tmp_path).understand(["hủy mã " + "a" * 80 + "!"])
    assert answer.ranking[0].name == "cancel"
    assert "too slow" in caplog.text


def test_the_model_is_not_written_over_its_data(tachy, travel_model, travel_data, tmp_path):
    folder = shutil.copytree(travel_model, tmp_path / "model")
    data = shutil.copy(travel_data, folder)
    assert "could replace an input" in tachy("train", "nlu", data, "-o", folder).err
