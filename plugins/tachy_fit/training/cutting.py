"""Learn where a bot's requests begin and end, from joins of its examples."""

import random
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

from tachy import Message
from tachy_fit.bot import FittedBot
from tachy_fit.gap_model import GapModel
from tachy_fit.gaps import describe, find_gaps
from tachy_fit.knowledge import Knowledge, summarise
from tachy_fit.language import is_small_talk
from tachy_fit.training.joining import Joiner, Made
from tachy_models import ModelFolder
from tachy_split.readings import UNCALIBRATED, Weights
from tachy_split.settings import SplitSettings
from tachy_split.splitter import Splitter
from tachy_toolkit.labelled.datasets import Example
from tachy_toolkit.labelled.split_rows import Row

FOLDS = 5
MESSAGES = 7000  # made from the examples
SHORTEST_REQUEST = 3  # words; a shorter example is an answer or a greeting, and is not joined
HIDDEN_UNITS = 24
EPOCHS = 25
ANY_CUT = 0.5  # log-odds in favour of a cut, since the review undoes most false ones
Lesson = tuple[NDArray[np.float64], bool]


class Cutting(NamedTuple):
    gap_model: GapModel
    weights: Weights


def learn_cutting(examples: Sequence[Example], seed: int) -> Cutting:
    """The examples are in their corrected spelling.

    A message is described by the phrases of the other folds, so that it is as new as a customer's will be. The
    splitter's own single requests are mixed in, so that a new sentence does not come to mean a new request.
    """
    rng = random.Random(seed)
    splitter = Splitter(SplitSettings())
    own_rows: list[Row] = ModelFolder("split").json("rehearsal.json")["rows"]
    joiner = Joiner(own_rows, rng)
    distinct = list({example.text.lower(): example for example in examples}.values())
    rng.shuffle(distinct)
    folds = [fold for fold in (distinct[at::FOLDS] for at in range(FOLDS)) if fold]
    lessons: list[Lesson] = []
    for fold in folds:
        known = [example for other in folds if other is not fold for example in other]
        requests = [example.text for example in fold if _is_request(example)]
        others = [example.text for example in fold if not _is_request(example)]
        made = [joiner.draw(requests, others) for _ in range(MESSAGES // len(folds))]
        lessons += _lessons(splitter, made, known)
    lessons += _lessons(splitter, list(_own_messages(own_rows)), distinct)
    for_copies = {name: getattr(splitter.weights, name) for name in ("copy", "any_copy", "from_context")}
    weights = UNCALIBRATED._replace(any_cut=ANY_CUT, **for_copies)
    return Cutting(_fit(lessons, seed), weights)


def _is_request(example: Example) -> bool:
    return len(example.text.split()) >= SHORTEST_REQUEST and not is_small_talk(example.intent)


def _own_messages(rows: Sequence[Row]) -> Iterator[Made]:
    """The single requests, and those messages whose queries stand in the text word for word."""
    for row in rows:
        text = row["text"]
        starts = [text.find(query) for query in row["queries"]]
        if row.get("context") or min(starts) < 0 or starts != sorted(starts):
            continue
        ends = [start + len(query) for start, query in zip(starts, row["queries"], strict=True)]
        yield Made(text, list(zip(ends, starts[1:], strict=False)))


def _lessons(splitter: Splitter, made: list[Made], known: list[Example]) -> Iterator[Lesson]:
    """Each gap's features, and whether a join lies in it."""
    knowledge = Knowledge(summarise([(example.text, example.intent) for example in known]))
    for number, tagging in splitter.taggings([Message(one.text) for one in made], FittedBot.faintest_cut):
        gaps = find_gaps(tagging)
        if not gaps:
            continue
        for (before, after), features in zip(gaps, describe(tagging, gaps, knowledge), strict=True):
            start = tagging.tokens[before].end
            end = tagging.tokens[after].start
            yield features, any(start <= join_end <= end for _, join_end in made[number].joins)


def _fit(lessons: list[Lesson], seed: int) -> GapModel:
    features = np.array([features for features, _ in lessons], np.float32)
    mean = features.mean(0)
    spread = features.std(0) + 1e-3
    network = MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.02, batch_size=1024, learning_rate_init=0.005, max_iter=EPOCHS, random_state=seed
    )
    with warnings.catch_warnings(action="ignore"):  # that it stops before converging, which is meant
        network.fit((features - mean) / spread, [is_join for _, is_join in lessons])
    hidden_weights = network.coefs_[0] / spread[:, None]
    hidden_bias = network.intercepts_[0] - mean @ hidden_weights
    return GapModel(hidden_weights, hidden_bias, network.coefs_[1][:, 0], network.intercepts_[1])
