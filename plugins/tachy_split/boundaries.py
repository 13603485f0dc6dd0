"""Find the places at which one request may end and the next begin."""

from itertools import pairwise
from typing import NamedTuple

from tachy_models.words import is_word
from tachy_split.governing import NEVER_DELETED, is_question, may_part, retracts, stand_alone
from tachy_split.language import plain, spaced
from tachy_split.sequence import ASKS, CUT, DROP, Tagging
from tachy_split.wholes import Wholes

FAINT = 0.03  # below this, a chance says nothing
SURE_DROP = 0.5
LEAST_ASKING = 0.15  # words that are less likely to ask for something only support a request
SHORT_MESSAGE = 30  # words
LEAST_WORDS = 2  # between two boundaries; any closer, and they are one
SURE_OF_BOTH = 1.85  # unless their chances add up to this


class Boundary(NamedTuple):
    """A possible cut between two kept words. What stands between them is punctuation, or is dropped."""

    before: int
    after: int
    chance: float  # the tagger's, with that of its rivals
    asking: float = 1.0  # the chance that the weaker of its two sides asks for something
    is_marked: bool = False  # by punctuation, or by a question on either side
    is_plain_join: bool = False  # a connective, in a short message


class Candidates:
    """The words of a message that its queries keep, and the boundaries among them."""

    def __init__(self, tagging: Tagging) -> None:
        self.tagging = tagging
        self.wholes = Wholes(tagging.text, tagging.tokens, tagging.first, tagging.is_protected)
        tokens = tagging.tokens
        self.words = [at for at in range(tagging.first, len(tokens)) if is_word(tokens[at].text)]
        drops = tagging.tags[:, DROP].tolist()
        self.kept = [at for at in self.words if drops[at] < SURE_DROP or not self._may_drop(at)]
        # A folder of format 1 cannot tell, so every word counts as asking.
        knows_asking = tagging.tags.shape[1] > ASKS
        self._asking = tagging.tags[:, ASKS].tolist() if knows_asking else [1.0] * len(tokens)

    def boundaries(self) -> list[Boundary]:
        """In order. The words on either side of each one ask for something."""
        gaps = self._likely_gaps()
        if not gaps or retracts(spaced(self.tagging.texts(self.tagging.first, len(self.tagging.tokens)))):
            return []
        pooled = self._pooled([gap for gap in gaps if not self.wholes.binds(gap.before, gap.after)])
        return [self._described(pooled, index) for index in range(len(pooled))]

    def may_cut(self, cuts: list[Boundary], index: int) -> bool:
        """Whether the requests on both sides of one of these cuts stand alone and keep their meaning."""
        cut = cuts[index]
        left, right = self._sides(cuts, index)
        join = spaced(self.tagging.texts(cut.before + 1, cut.after))
        return stand_alone(left, right) and may_part(left, join, right)

    def _may_drop(self, at: int) -> bool:
        word = plain(self.tagging.tokens[at].text)
        return word.isalpha() and word not in NEVER_DELETED and not self.wholes.holds(at)

    def _likely_gaps(self) -> list[Boundary]:
        cuts = self.tagging.tags[:, CUT].tolist()
        gaps = [Boundary(before, after, sum(cuts[before + 1 : after + 1])) for before, after in pairwise(self.kept)]
        return [gap for gap in gaps if gap.chance >= FAINT]

    def _pooled(self, gaps: list[Boundary]) -> list[Boundary]:
        """Doubt about where a request begins is no doubt that it does.

        Gaps with no request between them are rivals for one cut. The likeliest stands for them all.
        """
        groups: list[list[Boundary]] = []
        for gap in gaps:
            if groups and not self._is_request_between(groups[-1], gap):
                groups[-1].append(gap)
            elif self._most_asking(self.kept[0], gap.before) >= LEAST_ASKING:
                groups.append([gap])
        pooled = []
        for group in groups:
            rivals = [gap for gap in group if self._most_asking(gap.after, self.kept[-1]) >= LEAST_ASKING]
            if rivals:
                likeliest = max(rivals, key=lambda gap: gap.chance)
                pooled.append(likeliest._replace(chance=min(sum(gap.chance for gap in rivals), 1.0)))
        return pooled

    def _is_request_between(self, group: list[Boundary], gap: Boundary) -> bool:
        likeliest = max(group, key=lambda rival: rival.chance)
        words = self.kept.index(gap.after) - self.kept.index(likeliest.after)
        if words < LEAST_WORDS and likeliest.chance + gap.chance < SURE_OF_BOTH:
            return False
        return self._most_asking(likeliest.after, gap.before) >= LEAST_ASKING

    def _most_asking(self, first: int, last: int) -> float:
        most: float = max(self._asking[first : last + 1])
        return most

    def _described(self, boundaries: list[Boundary], index: int) -> Boundary:
        boundary = boundaries[index]
        asking = min(self._most_asking(self.kept[0], boundary.before), self._most_asking(boundary.after, self.kept[-1]))
        are_words = list(map(is_word, self.tagging.texts(boundary.before + 1, boundary.after)))
        is_marked = not all(are_words) or all(map(is_question, self._sides([boundary], 0)))
        is_plain_join = any(are_words) and len(self.words) <= SHORT_MESSAGE
        return boundary._replace(asking=asking, is_marked=is_marked, is_plain_join=is_plain_join)

    def _sides(self, cuts: list[Boundary], index: int) -> tuple[str, str]:
        """The words before one of the cuts, and the words after it with their closing punctuation."""
        start = cuts[index - 1].after if index else self.tagging.first
        end = cuts[index + 1].after if index + 1 < len(cuts) else len(self.tagging.tokens)
        left = self.tagging.texts(start, cuts[index].before + 1)
        right = self.tagging.texts(cuts[index].after, end)
        return spaced(left), spaced(right)
