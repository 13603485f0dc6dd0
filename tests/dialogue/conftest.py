import os
import subprocess
import sys

import pytest
from labelled_dialogues import DATA
from servers import Upstream
from shop_bot import SHOP, ShopBot

from tachy import Config, Pipeline
from tachy_nlu.training.building import train_nlu
from tachy_toolkit.files import Layout
from tachy_toolkit.labelled.datasets import read_dataset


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
    folder = tmp_path_factory.mktemp("fitted") / "shop"
    subprocess.run([sys.executable, "-m", "tachy", "fit", SHOP, "-o", folder], check=True)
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
