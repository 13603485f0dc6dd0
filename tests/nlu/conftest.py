import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def travel_data():
    return Path(__file__).with_name("travel.yml")


@pytest.fixture(scope="session")
def travel_model(tmp_path_factory, travel_data):
    folder = tmp_path_factory.mktemp("nlu") / "travel"
    done = subprocess.run(
        [sys.executable, "-m", "tachy", "train", "nlu", travel_data, "-o", folder], capture_output=True, text=True
    )
    assert "Held-out intent accuracy" in done.stdout, done.stderr
    return folder
