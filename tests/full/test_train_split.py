import json
import random

import pytest

from tachy import Config, Pipeline

pytest.importorskip("torch", reason="needs torch; run `make test-full`")


def test_adapting_teaches_a_new_convention_and_keeps_the_old_ones(tachy, write, tmp_path, pipeline):
    rng, things = random.Random(0), ["bơm", "van", "quạt", "lò", "băng tải", "còi", "đèn báo", "máy nén"]
    pairs = [rng.sample(things, 2) for _ in range(60)]
    rows = [{"text": f"khởi động {a} và {b}", "queries": [f"khởi động {a}", f"khởi động {b}"]} for a, b in pairs]
    data = write("rows.jsonl", "\n".join(map(json.dumps, [*rows, {"text": "bật đèn", "queries": ["mở đèn"]}])))
    done = tachy("train", "split", data, "-o", "model", "--epochs", 3)
    assert "61 rows; 1 cannot be expressed" in done.err
    assert "rows.jsonl:61" in done.err
    adapted, text = (
        Pipeline(Config(["split"], {"split": {"model": tmp_path / "model"}})),
        "khởi động máy trộn và cần cẩu",
    )
    assert (pipeline.split(text), adapted.split(text)) == ([text], ["khởi động máy trộn", "khởi động cần cẩu"])
    assert adapted.split("tìm vé đi Huế rồi xem thời tiết ở đó") == ["tìm vé đi Huế", "xem thời tiết ở Huế"]
    assert tachy("train", "split", data, "--base", "model", "-o", "model", "--epochs", 1).returncode == 0


def test_a_fresh_model_learns_a_language_without_spaces(tachy, write, tmp_path):
    places, asks = ["北京", "上海", "南京", "西安", "成都", "大连"], ["天气", "酒店", "美食", "景点"]
    triples = [(place, a, b) for place in places for a in asks for b in asks if a != b]
    rows = [{"text": f"{place}的{a}还有{b}", "queries": [f"{place}的{a}", f"{place}的{b}"]} for place, a, b in triples]
    data = write("rows.jsonl", "\n".join(map(json.dumps, rows[1:] * 6)))
    assert tachy("train", "split", data, "-o", "model", "--fresh", "--epochs", 8).returncode == 0
    assert (
        Pipeline(Config(["split"], {"split": {"model": tmp_path / "model"}})).split(rows[0]["text"])
        == rows[0]["queries"]
    )


def test_a_bad_row_is_named(tachy, write):
    assert "rows.jsonl:2: " in tachy("train", "split", write("rows.jsonl", '\n{"text": "a"}'), "-o", "model").err
