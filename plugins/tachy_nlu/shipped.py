"""The shipped kind of model: one distilled network for the intent and the slots."""

from collections.abc import Sequence

from tachy import Slot, TachyError, Understanding
from tachy_models import ModelFolder
from tachy_models.memo import TokenMemo
from tachy_models.reading import find_words, likely_paths, rank_rows, tag_names, transition_penalties, word_texts
from tachy_models.scores import Scores
from tachy_models.tagger import Tagger
from tachy_models.words import unaccent
from tachy_nlu.examples import Examples
from tachy_toolkit.labelled.tags import extents

_NOTHING = Understanding()
_is_letters = TokenMemo(lambda token: unaccent(token).isalpha()).__getitem__


class ShippedModel:
    """The graph gives the chance of each intent and then of null; and each word's scores for the tags."""

    def __init__(self, folder: ModelFolder) -> None:
        self._tagger = Tagger(folder)
        self._intents: list[str] = self._tagger.description["intents"]
        self._tags = tag_names(self._tagger.description["slots"])
        self._transitions = transition_penalties(self._tags)

    def understand(self, texts: Sequence[str]) -> list[Understanding]:
        """Numbers and codes alone have no intent among the shipped ones."""
        sentences = [tokens if any(map(_is_letters, tokens)) else [] for tokens in map(word_texts, texts)]
        answers = [_NOTHING] * len(texts)
        for numbers, (chances, tag_scores) in self._tagger.run(sentences):
            best_tags = tag_scores.argmax(-1).tolist()
            for row, (intent, ranking) in enumerate(rank_rows(chances, self._intents)):
                number = numbers[row]
                has_slots = intent and any(best_tags[row])
                slots = self._slots(texts[number], best_tags[row], tag_scores[row]) if has_slots else []
                answers[number] = Understanding(intent, slots, ranking)
        return answers

    def _slots(self, text: str, path: list[int], scores: Scores) -> list[Slot]:
        """`path` has each word's best tag. Only if those cannot follow each other is a search needed."""
        is_broken = any(map(self._transitions.item, [0, *path], path))
        if is_broken:
            (path,) = likely_paths(scores[:, None], self._transitions)
        words = find_words(text)
        runs = extents([self._tags[tag] for tag in path])
        return [Slot(label, words[first].start(), words[last].end()) for label, first, last in runs]

    def examples(self) -> Examples:
        raise TachyError("`explain` needs a model from `tachy train nlu`, which keeps its examples")
