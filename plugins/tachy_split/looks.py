"""Run a split model's networks. The first reads every message, and a second may read those that are in doubt."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tachy_models import ModelFolder
from tachy_models.scores import Scores, sigmoid
from tachy_models.tagger import Tagger
from tachy_split.boundaries import FAINT
from tachy_split.sequence import ASKS, CUT, FIRST_SLOT

SECOND = "second_"  # opens the names of the second network's files


class Look(NamedTuple):
    """What a network makes of one message."""

    scores: Scores  # the log-odds of each token's tags
    pointers: Callable[[], Scores]
    is_doubtful: bool  # whether a cut or a copy is more than faintly likely

    def averaged_with(self, other: "Look") -> "Look":
        def pointers() -> Scores:
            return (self.pointers() + other.pointers()) / 2

        return Look((self.scores + other.scores) / 2, pointers, self.is_doubtful)


class Network:
    def __init__(self, folder: ModelFolder, prefix: str = "") -> None:
        self._tagger = Tagger(folder, prefix)
        self._pointers = folder.graph(f"{prefix}pointers.onnx")
        self.description = self._tagger.description

    def looks(
        self, sentences: Sequence[list[str]], context_lengths: Sequence[int], faintest_cut: float = 0.0
    ) -> Iterator[tuple[int, Look]]:
        """Those in which a cut is that likely, or a copy from the context at all likely, each with its number."""
        for numbers, (scores, states) in self._tagger.run(sentences, context_lengths):
            likeliest_cuts = sigmoid(scores[..., CUT].max(1)).tolist()
            for row, (number, cut) in enumerate(zip(numbers, likeliest_cuts, strict=True)):
                first = context_lengths[number]
                may_copy = first > 0 and sigmoid(scores[row, first:, FIRST_SLOT:ASKS]).max() >= FAINT
                if cut >= faintest_cut or may_copy:
                    pointers = partial(self._point, states[row : row + 1])
                    yield number, Look(scores[row], pointers, cut >= FAINT or may_copy)

    def _point(self, states: Scores) -> Scores:
        pointers: Scores = self._pointers({"states": states})[0][0]
        return pointers
