"""`stored/format_1` came from `tachy train split --fresh` in version 0.1.0, with a narrow network."""

import shutil
from pathlib import Path

import pytest

from tachy import Config, Pipeline, TachyError
from tachy_models import ModelFolder, write_folder

STORED = Path(__file__).parent / "stored" / "format_1"


def splitter(folder):
    return Pipeline(Config(["split"], {"split": {"model": folder}}))


@pytest.mark.parametrize(
    ("text", "context", "answer"),
    [
        ("khởi động bơm và máy nén", [], ["khởi động bơm", "khởi động máy nén"]),
        ("kiểm tra van và lò", [], ["kiểm tra van và lò"]),
        ("tắt còi rồi mở băng tải", [], ["tắt còi", "mở băng tải"]),
        ("mở đèn báo rồi tắt nó đi", [], ["mở đèn báo", "tắt đèn báo đi"]),
        ("tắt nó đi", ["kiểm tra quạt"], ["tắt quạt đi"]),
        ("mở lò", [], ["mở lò"]),
    ],
)
def test_a_folder_of_format_1_gives_the_answers_that_it_gave(text, context, answer):
    assert splitter(STORED).split(text, context) == answer


def test_a_folder_with_another_layout_is_named_as_damaged(tmp_path):
    stored = ModelFolder("split", STORED)
    write_folder(tmp_path / "model", "split", {name: stored.read(name) for name in ("tagger.onnx", "tagger.json")})
    with pytest.raises(TachyError, match=r"split model at .* is damaged"):
        splitter(tmp_path / "model")


def test_a_folder_that_has_lost_a_file_is_named_as_damaged(tmp_path):
    shutil.copytree(STORED, tmp_path / "model", ignore=shutil.ignore_patterns("pointers.onnx"))
    with pytest.raises(TachyError, match=r"cannot read pointers\.onnx"):
        splitter(tmp_path / "model")
