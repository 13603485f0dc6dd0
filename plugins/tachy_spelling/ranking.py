"""Where the trigrams are in doubt, ask the ONNX ranker, which also has a neural view of the words around."""

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import NDArray

from tachy_spelling.features import AROUND, NEIGHBOURHOOD, SURE_NEIGHBOUR, InputMaker, Question, View
from tachy_spelling.lattice import Lattice
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.ngrams import Floats, Ids, LanguageModel

CERTAIN = 0.99  # the trigrams' choice stands if it is this likely
SECOND_LOOK = 0.95  # a choice that is less sure is ranked again, if one of its neighbours has changed
Graph = Callable[[Mapping[str, NDArray[Any]]], list[NDArray[Any]]]


class Ranker:
    def __init__(self, graph: Graph, lexicon: Lexicon) -> None:
        self._graph = graph
        self._input_maker = InputMaker(lexicon)

    def rank(self, lattice: Lattice, ngrams: LanguageModel) -> View:
        """Replace the trigrams' probabilities by the ranker's, in a first pass and a second that sees its choices."""
        before = View.of(lattice)
        (doubtful,) = (before.confidence < CERTAIN).nonzero()
        if not len(doubtful):
            return before
        by_trigrams = lattice.probability.copy()
        after = self._ask(lattice, doubtful, before, by_trigrams, ngrams)
        unsure = doubtful[after.confidence.take(doubtful) < SECOND_LOOK]
        again = _beside_a_change(lattice, unsure, before, after) if len(unsure) else unsure
        return self._ask(lattice, again, after, by_trigrams, ngrams) if len(again) else after

    def _ask(self, lattice: Lattice, positions: Ids, view: View, prior: Floats, ngrams: LanguageModel) -> View:
        question = Question.about(lattice, positions)
        (ranked,) = self._graph(self._input_maker.inputs(lattice, question, view, prior, ngrams))
        lattice.probability[question.readings[question.exists]] = ranked[question.exists]
        best = view.best.copy()
        best[question.positions] = question.readings[:, 0] + ranked.argmax(1)
        return View(best, lattice.probability.take(best))


def _beside_a_change(lattice: Lattice, positions: Ids, before: View, after: View) -> Ids:
    """Those with a neighbour, in their own passage, that the first pass has changed or made sure."""
    is_settled = (after.confidence >= SURE_NEIGHBOUR) & (before.confidence < SURE_NEIGHBOUR)
    has_changed = (is_settled | (after.best != before.best)).take(positions + AROUND)
    has_changed[NEIGHBOURHOOD] = False  # the position itself
    passages = lattice.passage_starts.searchsorted(positions + AROUND, "right")
    is_beside = (has_changed & (passages == passages[NEIGHBOURHOOD])).any(0)
    return positions.compress(is_beside)
