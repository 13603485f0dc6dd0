"""A bad split model cannot land. The floors lie a little under what it reaches on domains that it never trained on."""

import random

import pytest

from tachy import Config, Pipeline
from tachy_models import SHIPPED, ModelFolder
from tachy_models.words import plain_words
from training import sources


@pytest.fixture(scope="module")
def answers():
    """For each row, the wanted queries and those that were found."""
    pipeline = Pipeline(Config(["split"]))
    rows = random.Random(0).sample(sources.held_out(sources.written_rows() + sources.written_messages()), 1200)
    return [(row["queries"], pipeline.split(row["text"], row.get("context"))) for row in rows]


def percent(flags):
    flags = list(flags)
    return 100 * sum(flags) / len(flags)


def test_single_requests_stay_whole(answers):
    assert percent(len(found) == 1 for wanted, found in answers if len(wanted) == 1) > 98


def test_several_requests_are_counted(answers):
    assert percent(len(found) == len(wanted) for wanted, found in answers if len(wanted) > 1) > 72


def test_their_queries_have_the_right_words(answers):
    pairs = [
        pair for wanted, found in answers if len(found) == len(wanted) > 1 for pair in zip(wanted, found, strict=True)
    ]
    assert percent(sorted(plain_words(one)) == sorted(plain_words(other)) for one, other in pairs) > 70


@pytest.mark.parametrize("kind", ["split", "nlu"])
def test_the_models_that_start_from_the_encoder_were_built_from_the_shipped_one(kind):
    assert not ModelFolder(kind).is_stale(SHIPPED / "encoder/tagger.onnx")
