"""Work out where each request begins and ends in the text, and which of its words a copy replaces."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from tachy import Span
from tachy_models.words import fold, is_word
from tachy_split.copying import Completion
from tachy_split.sequence import AFTER, FIRST_SLOT, Tagging

LONGEST_JOIN = 8  # words
SEPARATORS = ",;.:-–—&+*•>，；。、"
_OPENERS = re.compile(r"""(?<=[\s,;.:])["'“‘«(\[#@$]+\Z""")


@dataclass
class Request:
    """`kept` are the words that the tagger keeps. `first` and `last` take in the dropped ones that are its own."""

    kept: list[int]
    completion: Completion
    confidence: float
    first: int
    last: int


class Extents:
    """A word is deleted only if it is one of the model's `joins`, or if its request gets a copy instead."""

    def __init__(self, joins: Iterable[str]) -> None:
        self._joins = frozenset(joins)

    def share_gaps(self, tagging: Tagging, words: list[int], requests: list[Request]) -> None:
        """Leave out the connective between each two requests, and give the other dropped words to one of them."""
        leading = [at for at in words if at < requests[0].first]
        start, end = self._connective(tagging, leading) if len(requests) > 1 else (0, 0)
        requests[0].first = words[end] if start == 0 else words[0]
        requests[-1].last = words[-1]
        for left, right in pairwise(requests):
            gap = [at for at in words if left.kept[-1] < at < right.kept[0]]
            start, end = self._connective(tagging, gap)
            is_after_pause = start > 0 and gap[0] - left.kept[-1] > 1  # then those words cannot be the left one's
            if gap and (start == end or is_after_pause):
                start = end = _words_for_left(tagging, gap, left, right)
            if start > 0:
                left.last = gap[start - 1]
            if end < len(gap):
                right.first = gap[end]

    def _connective(self, tagging: Tagging, gap: list[int]) -> tuple[int, int]:
        """The longest run of these words that is made of joins."""
        words = [fold(tagging.tokens[at].text) for at in gap]
        reach = list(range(len(words) + 1))  # where such a run ends, for each start
        for start in reversed(range(len(words))):
            for end in range(start + 1, min(start + LONGEST_JOIN, len(words)) + 1):
                if " ".join(words[start:end]) in self._joins:
                    reach[start] = max(reach[start], reach[end])
        longest = max(range(len(reach)), key=lambda start: reach[start] - start)
        return longest, reach[longest]


def _words_for_left(tagging: Tagging, gap: list[int], left: Request, right: Request) -> int:
    """With no connective, punctuation divides a gap. Failing that, it goes to the side that replaces it with a copy."""
    for count, (before, after) in enumerate(pairwise([left.last, *gap, right.first])):
        if after - before > 1:
            return count
    left_copies = bool(left.completion.copies)
    if left_copies != bool(right.completion.copies):
        return len(gap) if left_copies else 0
    left_needs_more = tagging.tags[left.last, FIRST_SLOT + AFTER] > tagging.tags[right.first, FIRST_SLOT]
    return len(gap) if left_needs_more else 0


def span_of(tagging: Tagging, words: list[int], request: Request) -> Span:
    """A request keeps its own quotes, question marks and emoji. The first and the last run to the message's edges."""
    tokens = tagging.tokens
    start = 0
    end = len(tagging.text)
    if request.first != words[0]:
        previous = words[words.index(request.first) - 1]
        start = _opening(tagging, previous, request.first)
    if request.last != words[-1]:
        following = words[words.index(request.last) + 1]
        trailing = tagging.text[tokens[request.last].end : _opening(tagging, request.last, following)]
        end = tokens[request.last].end + len(trailing.rstrip(SEPARATORS + " \t\r\n"))
    return Span(start, end)


def _opening(tagging: Tagging, previous: int, word: int) -> int:
    """Where a word begins, with the quotes or brackets that open before it."""
    start = tagging.tokens[word].start
    openers = _OPENERS.search(tagging.text, tagging.tokens[previous].end, start)
    return openers.start() if openers else start


def deletions(tagging: Tagging, request: Request) -> Iterator[Span]:
    """The dropped words that a copy replaces: those at the request's edges, or right before a copy."""
    if not request.completion.copies:
        return
    tokens = tagging.tokens
    filled = {slot.token for slot in request.completion.copies}

    def is_dropped(at: int) -> bool:
        return is_word(tokens[at].text) and at not in request.kept

    for dropped, group in groupby(range(request.first, request.last + 1), key=is_dropped):
        run = list(group)
        if not dropped:
            continue
        if run[0] < request.kept[0]:
            following = next(token for token in tokens[run[-1] + 1 :] if token.text not in SEPARATORS)
            yield Span(tokens[run[0]].start, following.start)
        elif run[0] > request.kept[-1] or run[-1] + 1 in filled:
            yield Span(tokens[run[0] - 1].end, tokens[run[-1]].end)
