"""The user's labelled examples, and which of them are like a message."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from tachy import Config, TachyError
from tachy_dialogue.state.sources import examples_of_nlu
from tachy_llm.settings import LlmSettings
from tachy_llm.slots import SlotKind, kind_of
from tachy_models.scores import Scores, softmax
from tachy_models.words import is_payload, plain_words, unaccent
from tachy_toolkit.labelled.datasets import Dataset, Example, read_dataset

SHARPNESS = 15  # an example's vote for its intent is e to the power of this times its cosine
CENTRE_SHARPNESS = 20  # the same, for the vote of the mean of an intent's examples
USUAL_SLOT = 0.02  # the share of an intent's examples that must hold a slot for it to be offered
POOL = 12  # the nearest examples of each intent, from which its demonstrations are picked


def _grams(text: str) -> list[str]:
    words = plain_words(text)
    bare = [unaccent(word) for word in words]
    return [*words, *(f"_{word}" for word in bare), *(f"{left} {right}" for left, right in pairwise(bare))]


class Examples:
    """Likeness is the cosine of TF-IDF vectors, so it needs no model, and works in front of any NLU."""

    def __init__(self, dataset: Dataset) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

        usable = [one for one in dataset.examples if plain_words(one.text) and not is_payload(one.text)]
        self._examples = list({(*plain_words(one.text), one.intent): one for one in usable}.values())
        if not self._examples:
            raise TachyError("no example in `examples` has a word")
        self.intents = sorted({one.intent for one in self._examples})
        self.slots = _usual_slots(self._examples)
        self.synonyms = {tuple(plain_words(wording)): value for wording, value in dataset.synonyms.items()}
        self._labels = np.searchsorted(self.intents, [one.intent for one in self._examples])
        self._vectorizer = TfidfVectorizer(analyzer=_grams, sublinear_tf=True, dtype=np.float32)
        self._vectors = self._vectorizer.fit_transform([one.text for one in self._examples])
        self._by_gram = self._vectors.T.tocsr()
        sums = [self._vectors[self._labels == label].sum(0) for label in range(len(self.intents))]
        self._centre_lengths = np.array([np.linalg.norm(total) for total in sums])

    def likeness(self, texts: Sequence[str]) -> Scores:
        """For each text, its cosine with each example."""
        cosines: Scores = (self._vectorizer.transform(texts) @ self._by_gram).toarray()
        return cosines

    def votes(self, likeness: Scores) -> dict[str, float]:
        """Each intent's share of the votes on one text. Its nearest examples cast half, and its centre the rest."""
        nearest = np.bincount(self._labels, np.exp(SHARPNESS * likeness))
        centre_cosines = np.bincount(self._labels, likeness) / self._centre_lengths
        shares = (nearest / nearest.sum() + softmax(CENTRE_SHARPNESS * centre_cosines)) / 2
        return dict(zip(self.intents, shares.tolist(), strict=True))

    def worth_showing(self, likeness: Scores, intents: Sequence[str]) -> Iterator[tuple[Example, float]]:
        """Examples of these intents with their likeness, the most useful first.

        Each intent's nearest one leads. The rest follow by maximal marginal relevance: near the message, and unlike
        those before them.
        """
        pool: list[int] = []
        leaders = []
        for intent in intents:
            if intent in self.slots:
                (own,) = np.nonzero(self._labels == self.intents.index(intent))
                leaders.append(len(pool))
                pool += own[np.argsort(-likeness[own], kind="stable")[:POOL]].tolist()
        vectors = self._vectors[pool]
        mutual = (vectors @ vectors.T).toarray()
        relevance = likeness[pool]
        leaders.sort(key=lambda leader: -relevance[leader])
        redundancy = np.zeros(len(pool))
        for turn in range(len(pool)):
            best = leaders[turn] if turn < len(leaders) else int(np.argmax(relevance - redundancy))
            redundancy = np.maximum(redundancy, mutual[best] ** 2)  # only near twins count for much
            redundancy[best] = np.inf
            yield self._examples[pool[best]], float(relevance[best])


def examples_for(settings: LlmSettings, config: Config) -> Examples | None:
    """Those that the settings name, or else those that the trained NLU keeps."""
    if settings.examples:
        return Examples(read_dataset(settings.examples))
    kept = examples_of_nlu(config)
    return Examples(Dataset(kept)) if kept else None


def _usual_slots(examples: Sequence[Example]) -> dict[str, list[SlotKind]]:
    """For every intent, the commonest first."""
    sizes = Counter(one.intent for one in examples)
    counts: dict[str, Counter[SlotKind]] = defaultdict(Counter)
    for example in examples:
        counts[example.intent].update(map(kind_of, example.slots))
    return {
        intent: [kind for kind, count in counts[intent].most_common() if count >= USUAL_SLOT * size]
        for intent, size in sizes.items()
    }
