"""`stored/format_1` came from `tachy train nlu travel.yml` in version 0.1.0, with a tiny stand-in for its encoder.

`stored/answers.jsonl` has what that version answered.
"""

import json
from pathlib import Path

import pytest

from tachy import Config, Pipeline, TachyError
from tachy_models import ModelFolder, write_folder

STORED = Path(__file__).parent / "stored"
ANSWERS = [json.loads(line) for line in (STORED / "answers.jsonl").read_text("utf-8").splitlines()]


def nlu(folder):
    return Pipeline(Config(["nlu"], {"nlu": {"model": folder, "explain": 1}}))


@pytest.mark.parametrize("answer", ANSWERS, ids=[answer["text"] for answer in ANSWERS])
def test_a_folder_of_format_1_gives_the_answers_that_it_gave(answer):
    (query,) = nlu(STORED / "format_1").parse(answer["text"]).to_dict()["queries"]
    assert {key: query.get(key) for key in answer} == answer


def test_a_new_folder_has_a_format_that_the_old_reader_refuses(travel_model):
    with pytest.raises(TachyError, match="too new"):
        ModelFolder("nlu", travel_model, newest=1)


def test_a_folder_with_another_layout_is_named_as_damaged(tmp_path):
    stored = ModelFolder("nlu", STORED / "format_1")
    write_folder(tmp_path / "model", "nlu", {name: stored.read(name) for name in ("intents.json", "slots.json")})
    with pytest.raises(TachyError, match=r"nlu model at .* is damaged"):
        nlu(tmp_path / "model")
