from pathlib import Path

import pytest

from tachy import Config, ConfigError
from tachy_toolkit.files import OverwriteError, refuse_overwrite


@pytest.fixture
def config(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("data/nlu.yml", "data/report.html", "words.txt", "model/manifest.json", "base/a", "other.html"):
        write(name, "")
    Path("link.html").symlink_to("data/nlu.yml")
    return Config.read(write("tachy.toml", '[spelling]\nvocabulary = "words.txt"\n[nlu]\nmodel = "model"'))


@pytest.mark.parametrize(
    "output", ["data", "data/nlu.yml", "link.html", ".", "base", "words.txt", "tachy.toml", "model/manifest.json"]
)
def test_an_output_that_could_replace_an_input_is_refused(config, output):
    with pytest.raises(OverwriteError, match="could replace an input"):
        refuse_overwrite(Path(output), Path("data"), Path("data/nlu.yml"), Path("base"), config=config)


@pytest.mark.parametrize("output", ["other.html", "data/report.html", "data/new", "model", "/dev/null"])
def test_any_other_output_is_allowed(config, output):
    assert refuse_overwrite(Path(output), Path("data"), None, config=config) is None


@pytest.mark.parametrize("content", ["a = " + "[" * 5000, "a = " + "{b = " * 5000, "a." * 200_000 + "a = 1"], ids=len)
def test_a_deep_configuration_is_a_plain_error(write, content):
    with pytest.raises(ConfigError, match="nested too deeply"):
        Config.read(write("tachy.toml", content))
