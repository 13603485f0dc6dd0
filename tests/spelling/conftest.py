import random

import pytest

from tachy import AlignedText, Config, Pipeline
from tachy_models import ModelFolder
from tachy_spelling.readings import Reader
from tachy_spelling.typist import Typist
from training import sources


@pytest.fixture(scope="session")
def spelling():
    """Build a pipeline of spelling alone, with these settings."""

    def build(**settings):
        return Pipeline(Config(["spelling"], {"spelling": settings}))

    return build


@pytest.fixture(scope="session")
def clean(spelling):
    return spelling().clean


@pytest.fixture(scope="session")
def unseen_texts():
    """Written messages from domains that the spelling model never learned from."""
    rows = [*sources.written_rows(), *sources.written_messages()]
    texts = [row["text"] for row in rows if row["domain"] in sources.HELD_OUT_DOMAINS]
    return random.Random(0).sample(texts, 600)


@pytest.fixture(scope="session")
def noisy_rows(unseen_texts):
    """Each of them as people might type it, and as it was written."""
    typist = Typist(Reader.open(ModelFolder("spelling")), random.Random(0))
    styles = ["hurried", "teen", "partial", "bare_teen", "telex"]
    return [
        (AlignedText(text).apply(typist.mistype(text, chat=True, styles=styles)).text, text) for text in unseen_texts
    ]
