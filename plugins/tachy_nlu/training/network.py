"""The slot tagger's network with its gradients, in numpy. Every array is [word, sentence, ...].

A hidden layer mixes the encoder's state with the word's own features. Two memories read those layers, one from each
end of the sentence, and keep what they saw for as long as their gates choose. That is how `từ` or `đến` gives its role
to a word far from it. The hidden layer and the memories score the tags, and a CRF scores their order.
"""

from typing import NamedTuple

import numpy as np

from tachy_models.scores import Scores, sigmoid, softmax
from tachy_nlu.codes import Codes

HIDDEN = 128
MEMORY = 32  # in each direction
INPUT_DROPOUT = 0.25
HIDDEN_DROPOUT = 0.25
# Besides the CRF's loss, each word has its own. That puts the right tag among its likeliest, where the search looks.
WORD_LOSS = 0.5
FORBIDDEN = -30.0  # the score of a tag that cannot follow another
Weights = dict[str, Scores]


class Trace(NamedTuple):
    """What the gradients need of a forward pass."""

    inputs: Scores
    slopes: Scores  # of the hidden layer, by its input
    hidden: Scores
    keeps: Scores  # the share of itself that each memory keeps at each word
    news: Scores  # and what makes up the rest
    memories: Scores
    joined: Scores


def _times(rows: Scores, matrix: Scores) -> Scores:
    """One large product is far quicker than one for each word."""
    return (rows.reshape(-1, rows.shape[-1]) @ matrix).reshape(*rows.shape[:-1], -1)


def _gradient(inputs: Scores, errors: Scores) -> Scores:
    return inputs.reshape(-1, inputs.shape[-1]).T @ errors.reshape(-1, errors.shape[-1])


def _turned(values: Scores) -> Scores:
    """Reverse the words of the second memory's half, so that one loop serves both directions."""
    return np.concatenate([values[..., :MEMORY], values[::-1, :, MEMORY:]], -1)


def _dropout(shape: tuple[int, ...], share: float, rng: np.random.Generator | None) -> Scores:
    if rng is None:
        return np.ones(shape, np.float32)
    return (rng.random(shape, np.float32) >= share) * np.float32(1 / (1 - share))


class Network:
    """`parts[part, tag]` is 1 where a tag has a part, such as a role. Tags learn together through shared parts."""

    def __init__(self, inputs: int, parts: Scores, is_allowed: Scores, rng: np.random.Generator) -> None:
        def drawn(rows: int, columns: int) -> Scores:
            return rng.standard_normal((rows, columns), np.float32) * np.float32(0.5 / rows**0.5)

        self._parts = parts
        self._barriers = np.where(is_allowed, 0, FORBIDDEN).astype(np.float32)
        self.weights: Weights = {
            "hidden": drawn(inputs, HIDDEN),
            "keep": drawn(HIDDEN, 2 * MEMORY),
            "keep_bias": np.tile(np.linspace(-1, 3, MEMORY, dtype=np.float32), 2),  # from short to long memories
            "new": drawn(HIDDEN, 2 * MEMORY),
            "parts": np.zeros((HIDDEN + 2 * MEMORY, len(parts)), np.float32),
            "transitions": np.zeros(is_allowed.shape, np.float32),
        }

    @property
    def tag_weights(self) -> Scores:
        return self.weights["parts"] @ self._parts

    @property
    def transitions(self) -> Scores:
        return self.weights["transitions"] + self._barriers

    def forward(self, inputs: Scores, features: Scores, rng: np.random.Generator | None) -> tuple[Scores, Trace]:
        """Each word's scores for the tags. `features` is the sum of its features' vectors. `rng` turns dropout on."""
        inputs = inputs * _dropout(inputs.shape[1:], INPUT_DROPOUT, rng)
        sums = _times(inputs, self.weights["hidden"]) + features
        slopes = (sums > 0) * _dropout(sums.shape, HIDDEN_DROPOUT, rng)
        hidden = sums * slopes
        keeps = _turned(sigmoid(_times(hidden, self.weights["keep"]) + self.weights["keep_bias"]))
        news = _turned(np.tanh(_times(hidden, self.weights["new"])))
        memories = (1 - keeps) * news
        for at in range(1, len(memories)):
            memories[at] += keeps[at] * memories[at - 1]
        joined = np.concatenate([hidden, _turned(memories)], -1)
        return _times(joined, self.tag_weights), Trace(inputs, slopes, hidden, keeps, news, memories, joined)

    def gradients(self, emissions: Scores, trace: Trace, tags: Codes) -> tuple[Weights, Scores]:
        """Those of the loss on the right `tags`: by each weight, and by the sums of the features' vectors."""
        by_emissions, by_transitions = _crf_gradients(emissions, self.transitions, tags)
        by_emissions += WORD_LOSS * _less_right(softmax(emissions), tags)
        by_joined = _times(by_emissions, self.tag_weights.T)
        by_memories = _turned(by_joined[..., HIDDEN:])
        for at in range(len(by_memories) - 1, 0, -1):
            by_memories[at - 1] += trace.keeps[at] * by_memories[at]
        by_blend = by_memories * (1 - trace.keeps)
        by_keeps = _turned(by_blend * (trace.memories - trace.news))  # which is keep * (the last memory - new)
        by_news = _turned(by_blend * (1 - trace.news**2))
        by_hidden = by_joined[..., :HIDDEN] + _times(by_keeps, self.weights["keep"].T)
        by_hidden += _times(by_news, self.weights["new"].T)
        by_sums = by_hidden * trace.slopes
        by_weights = {
            "hidden": _gradient(trace.inputs, by_sums),
            "keep": _gradient(trace.hidden, by_keeps),
            "keep_bias": by_keeps.sum((0, 1)),
            "new": _gradient(trace.hidden, by_news),
            "parts": _gradient(trace.joined, by_emissions) @ self._parts.T,
            "transitions": by_transitions,
        }
        return by_weights, by_sums


def _less_right(chances: Scores, tags: Codes) -> Scores:
    length, sentences = tags.shape
    chances[np.arange(length)[:, None], np.arange(sentences), tags] -= 1
    return chances


def _crf_gradients(emissions: Scores, transitions: Scores, tags: Codes) -> tuple[Scores, Scores]:
    """How often each tag and each transition is expected, less how often it is right (the forward-backward method).

    A sentence starts as if after an O, which is tag 0.
    """
    odds = np.exp(np.maximum(emissions - emissions.max(-1, keepdims=True), FORBIDDEN))
    steps = np.exp(transitions)
    length = len(odds)
    forwards = np.zeros((length + 1, *odds.shape[1:]), np.float32)
    forwards[0, :, 0] = 1
    for at in range(length):
        arriving = (forwards[at] @ steps) * odds[at]
        total = arriving.sum(-1, keepdims=True)
        forwards[at + 1] = arriving / total
        odds[at] /= total
    backwards = np.ones_like(odds)
    for at in range(length - 1, 0, -1):
        backwards[at - 1] = (odds[at] * backwards[at]) @ steps.T

    by_emissions = _less_right(forwards[1:] * backwards, tags)
    by_transitions = _gradient(forwards[:-1], odds * backwards) * steps
    previous = np.vstack([np.zeros_like(tags[:1]), tags[:-1]])
    np.subtract.at(by_transitions, (previous, tags), 1)
    return by_emissions, by_transitions
