import json
import shutil

import pytest

from tachy import Config, Pipeline, PluginLoadError
from tachy_models import SHIPPED

DEMO = "tim ve tau ddi Hue roi xem thoi tiet o do"


def test_parse_is_made_for_reading(tachy):
    lines = tachy("parse", DEMO, "--trace").out.splitlines()
    assert lines[0] == "tìm vé tàu đi Huế rồi xem thời tiết ở đó"
    assert lines[1].split()[:4] == ["tim", "→", "tìm", "diacritics"]
    assert {"1. tìm vé tàu đi Huế", "2. xem thời tiết ở Huế", "   place_name: Huế (recovered)"} <= set(lines)
    assert [line.split()[:2] for line in lines[-2:]] == [["nlu", "understand"], ["split", "review"]]


def test_json_is_the_contracts_object_in_readable_utf8(tachy, pipeline):
    done = tachy("parse", "--json", stdin=f"{DEMO}\r\n\n", LC_ALL="C", PYTHONUTF8="0")
    assert list(map(json.loads, done.out.splitlines())) == [pipeline.parse(text).to_dict() for text in (DEMO, "")]
    assert "Huế" in done.out


def test_split_takes_context_and_shows_control_characters_as_escapes(tachy):
    assert tachy("split", "o do co mua khong", "--context", "tìm vé đi Vinh").out == "ở Vinh có mưa không\n"
    assert tachy("split", "bật \x1b[2J").out == "bật \\x1b[2J\n"


def test_a_long_message_is_refused_and_does_not_end_a_stream(tachy):
    done = tachy("parse", "a" * 2001)
    assert (done.returncode, done.out, "limit is 2,000" in done.err) == (1, "", True)
    done = tachy("split", stdin=f"{'a' * 2001}\nbat den\n")
    assert (done.returncode, done.out.split("\n")[-2], "input:1:" in done.err) == (3, "bật đèn", True)


def test_plugins_lists_the_running_order(tachy):
    rows = list(map(json.loads, tachy("plugins", "--json").out.splitlines()))
    assert [row["name"] for row in rows[:3]] == ["spelling", "split", "nlu"]
    assert (rows[0]["stages"], rows[0]["distribution"]) == (["protect", "normalize", "correct"], "tachy")
    assert ["segment", "-", "tachy", rows[0]["version"], "no"] in map(str.split, tachy("plugins").out.splitlines())


def test_help_loads_no_model(tachy):
    done = tachy("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "parse" in done.out
    assert not {"numpy", "onnxruntime", "aiohttp"} & {line.split()[-1] for line in done.err.splitlines()}


def edit_manifest(folder, **values):
    (folder / "manifest.json").write_text(json.dumps(json.loads((folder / "manifest.json").read_text()) | values))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "is missing: there is no such folder"),
        (lambda folder: (folder / "tagger.onnx").unlink(), "is damaged: cannot read tagger.onnx"),
        (lambda folder: (folder / "tagger.onnx").write_bytes(b"x"), "does not match its checksum"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "not a valid manifest"),
        (lambda folder: edit_manifest(folder, format=99), "is too new.*upgrade tachy"),
        (lambda folder: edit_manifest(folder, kind="split"), "is a split model"),
    ],
)
def test_a_bad_model_folder_names_the_cause(tmp_path, damage, message):
    damage(folder := shutil.copytree(SHIPPED / "nlu", tmp_path / "nlu"))
    with pytest.raises(PluginLoadError, match=message):
        Pipeline(Config(["nlu"], {"nlu": {"model": folder}}))
