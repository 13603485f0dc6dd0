import os

import pytest
from labelled_dialogues import DATA
from servers import Upstream
from shop_bot import SHOP, ShopBot

from tachy import Config, Pipeline
from tachy_dialogue.training.learning import learn_dialogue
from tachy_dialogue.training.project import read_project
from tachy_nlu.training.building import train_nlu
from tachy_toolkit.files import Layout
from tachy_toolkit.labelled.datasets import read_dataset

FIT = """
from dataclasses import dataclass

from tachy import hookimpl

@dataclass
class Settings:
    folder: str

@hookimpl
def setup(settings):
    pass
"""


@pytest.fixture(scope="session")
def nlu_of(tmp_path_factory):
    """The folder of an NLU that has learned one of the bots under data/."""
    folders = {}

    def folder(bot):
        if bot not in folders:
            folders[bot] = tmp_path_factory.mktemp(bot)
            train_nlu(read_dataset(DATA / f"{bot}.yml", Layout()), Config(), folders[bot], score=False)
        return folders[bot]

    return folder


@pytest.fixture(scope="session")
def tracking(nlu_of):
    """A pipeline with such an NLU and an empty `[dialogue]` table."""
    pipelines = {}

    def pipeline(bot):
        if bot not in pipelines:
            pipelines[bot] = Pipeline(Config(settings={"nlu": {"model": str(nlu_of(bot))}, "dialogue": {}}))
        return pipelines[bot]

    return pipeline


@pytest.fixture(scope="session")
def fitted_shop(tmp_path_factory):
    """What these plugins learn of examples/rasa-shop, with a plugin that only names the folder."""
    folder = tmp_path_factory.mktemp("fitted")
    dataset = read_dataset(SHOP, Layout())
    train_nlu(dataset, Config(), folder / "nlu", score=False)
    learn_dialogue([(one.text, one.intent, one.slots) for one in dataset.examples], read_project(SHOP), folder, 0)
    (folder / "plugins").mkdir()
    (folder / "plugins/fit.py").write_text(FIT)
    tables = '[fit]\nfolder = "."\n[nlu]\nmodel = "nlu"\n[dialogue]\n[turns]\n[replies]\n'
    (folder / "tachy.toml").write_text(f'plugin_paths = ["plugins"]\n{tables}')
    return folder


@pytest.fixture(scope="session")
def shop():
    """The URL of that bot: a stand-in, or the real Rasa that SHOP_URL names."""
    if os.environ.get("SHOP_URL"):
        yield os.environ["SHOP_URL"]
        return
    server = Upstream(ShopBot())
    yield server.url
    server.stop()
