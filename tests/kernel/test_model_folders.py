import json

import pytest

from tachy_models import FORMATS, ModelError, ModelFolder, record_data, record_pretrained, recording, write_folder


def test_each_kind_has_its_own_format_and_older_ones_still_open(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "split", 7)
    write_folder(tmp_path / "old", "split", {}, format=1)
    write_folder(tmp_path / "new", "split", {})
    write_folder(tmp_path / "other", "mine", {}, format=2)
    assert [ModelFolder("split", tmp_path / name).format for name in ("old", "new")] == [1, 7]
    assert ModelFolder("mine", tmp_path / "other", newest=2).format == 2
    with pytest.raises(ModelError, match="too new: it has format 2"):
        ModelFolder("mine", tmp_path / "other")


def test_the_manifest_says_what_the_model_was_made_from(tmp_path, write, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    write("hub/models--someone--bert/refs/main", "abc123")
    write("hub/models--someone--bert/snapshots/abc123/config.json", "{}")
    table = write("table.tsv", "ko\tkhông\n")
    with recording(5, [write("rows/a/b.txt", "x").parents[1]], ["someone/bert"]):
        record_data(table)
        record_pretrained(write("local/config.json", "{}").parent)
        write_folder(tmp_path / "model", "mine", {})
    folder = ModelFolder("mine", tmp_path / "model")
    assert (folder.provenance.seed, list(folder.provenance.data)) == (5, ["rows/a/b.txt", "table.tsv"])
    assert folder.provenance.pretrained["someone/bert"] == "abc123"
    assert folder.provenance.pretrained["local"].startswith("sha256:")
    assert str(tmp_path) not in (folder.path / "manifest.json").read_text()
    assert not folder.is_stale(table)
    assert folder.is_stale(write("table.tsv", "ko\tkhông\ndc\tđược\n"))


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda folder: folder.json("absent.json"), "it has no absent.json"),
        (lambda folder: folder.json("a.json")["words"], "a.json has no 'words'"),
        (lambda folder: folder.json("a.json")["sizes"]["width"], "KeyError: 'width'"),
        (lambda folder: folder.json("junk"), "junk does not fit format 1"),
        (lambda folder: folder.arrays("junk"), "junk does not fit format 1"),
        (lambda folder: folder.graph("junk"), "junk does not fit format 1"),
    ],
)
def test_content_that_cannot_be_read_is_a_model_error(tmp_path, read, cause):
    write_folder(tmp_path, "mine", {"a.json": {"sizes": {}}, "junk": b"\xff junk"})
    with pytest.raises(ModelError, match=cause), ModelFolder("mine", tmp_path).reading() as folder:
        read(folder)


@pytest.mark.parametrize(
    "manifest", [[], {"kind": "mine"}, {"kind": "mine", "format": 0, "files": {}}, {"kind": "mine", "format": 1}]
)
def test_a_bad_manifest_is_a_model_error(write, manifest):
    with pytest.raises(ModelError, match="not a valid manifest"):
        ModelFolder("mine", write("manifest.json", json.dumps(manifest)).parent)
