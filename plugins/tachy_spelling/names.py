"""Decide from capitals and cues which words are names, acronyms or brands, and so barely open to change."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from tachy_models.memo import TokenMemo
from tachy_spelling.language import bare, bare_set, word_set
from tachy_spelling.lexicon import SENTENCE_ENDS, Lexicon
from tachy_spelling.readings import Role

TITLES = bare_set("names", "titles")
FAMILY_NAMES = bare_set("names", "family_names")
COMMON_NAMES = bare_set("names", "given_names")
PLACE_CUES = bare_set("names", "place_cues")
NAME_CUES = {tuple(cue.split()) for cue in bare_set("names", "cues")}
LONGEST_CUE = max(map(len, NAME_CUES))
CUE_OPENERS = {cue[0] for cue in NAME_CUES}
LINKS = bare_set("names", "links")
NAME_PARTICLES = bare_set("names", "particles")
NEVER_NAMES = bare_set("secrets", "never_values")
ENGLISH_PAIRS = {tuple(pair.split()) for pair in word_set("words", "english_pairs")}
COMMON_ENGLISH = 8000  # words
LONGEST_NAME = 4  # words
SHORT_MESSAGE = 2  # words; so few give almost no context
SHORTEST_SHOUT = 2  # words
Roles = dict[int, Role]


class RoleFinder:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._bare = TokenMemo(bare)
        # Without capitals, only a message with one of these words needs a closer look.
        cue_openers = {cue.split()[0] for cue in word_set("names", "cues")}
        self._signs = {*cue_openers, *CUE_OPENERS, *lexicon.odd_spellings, *(first for first, _ in ENGLISH_PAIRS)}

    def find(self, tokens: Sequence[str], text: str) -> Roles:
        """The role of each token of a text that is no ordinary word."""
        roles: Roles = {}
        has_capitals = not text[1:].islower()
        is_short = len(tokens) <= 2 * SHORT_MESSAGE
        if (
            not has_capitals
            and not is_short
            and self._signs.isdisjoint(tokens)
            and tokens[0].lower() not in self._signs
        ):
            return roles
        words = list(map(self._bare.__getitem__, tokens))
        if has_capitals:
            for sentence in _sentences(tokens):
                roles |= self._by_capitals(tokens, words, sentence)
        if is_short:
            roles |= _lone_name(tokens, words)
        if not CUE_OPENERS.isdisjoint(words):
            for at in self._introduced(tokens, words):
                roles[at] = max(roles.get(at, Role.PERSON), Role.PERSON)
        if not self._lexicon.odd_spellings.isdisjoint(words):
            roles |= dict.fromkeys(self._in_odd_names(words), Role.LOCKED)
        if not ENGLISH_PAIRS.isdisjoint(pairwise(words)):
            roles |= dict.fromkeys(self._in_english(tokens, words), Role.LOCKED)
        return roles

    def _by_capitals(self, tokens: Sequence[str], words: list[str], sentence: list[int]) -> Roles:
        with_letters = [at for at in sentence if tokens[at][0].isalpha()]
        capitalised = [at for at in with_letters if not tokens[at].islower()]
        if not capitalised:
            return {}
        if len(with_letters) >= SHORTEST_SHOUT and all(tokens[at].isupper() for at in with_letters):
            return {at: Role.SHOUTED if len(tokens[at]) > 1 else Role.LOCKED for at in with_letters}
        opening = next(at for at in sentence if tokens[at][0].isalnum())
        roles: Roles = {}
        runs: list[list[int]] = []  # of words in title case
        for at in capitalised:
            token = tokens[at]
            if len(token) == 1 and at == opening and len(sentence) > SHORT_MESSAGE:
                continue  # `E muốn hỏi`
            if len(token) == 1 or not token.istitle():
                roles[at] = Role.MIXED_CASE
            elif runs and runs[-1][-1] == at - 1:
                runs[-1].append(at)
            else:
                runs.append([at])
        for run in runs:
            name = run[1:] if self._opens_with_ordinary_word(tokens, words, run, opening) else run
            if name:
                roles.update(zip(name, self._of_name(tokens, words, name, opening), strict=True))
        return roles

    def _opens_with_ordinary_word(self, tokens: Sequence[str], words: list[str], run: list[int], opening: int) -> bool:
        """Whether the first capital of a run only marks the start of a sentence, or of what follows a colon."""
        first = run[0]
        if first == opening:
            return len(run) == 1 or words[first] in TITLES
        may_be_name = tokens[first].isascii() or words[first] in self._lexicon.given_names
        return len(run) == 1 and tokens[first - 1] == ":" and not may_be_name

    def _of_name(self, tokens: Sequence[str], words: list[str], run: list[int], opening: int) -> list[Role]:
        """Marks are not guessed in a name that has some already, or that is partly foreign, unless it holds a place."""
        name = [words[at] for at in run]
        before = words[run[0] - 1] if run[0] else ""
        if self._is_person(name, before):
            return [Role.PERSON] * len(run)
        if len(run) == 1:
            return [Role.CAPITALISED]
        is_settled = any(not tokens[at].isascii() or self._lexicon.is_foreign(words[at]) for at in run)
        if not is_settled:
            return [Role.PROPER_NOUN] * len(run)
        roles = [Role.PROPER_NOUN if at == opening else Role.PERSON for at in run]
        for start in range(len(run)):
            for end in range(start + 2, min(start + LONGEST_NAME, len(run)) + 1):
                if " ".join(name[start:end]) in self._lexicon.places:
                    roles[start:end] = [Role.PROPER_NOUN] * (end - start)
        return roles

    def _is_person(self, name: list[str], before: str) -> bool:
        given_names = self._lexicon.given_names
        whole = " ".join(name)
        if len(name) == 1:
            is_given_name = whole in given_names and whole not in self._lexicon.places
            return before not in PLACE_CUES and (before in TITLES or is_given_name)
        # Without their marks many titles are also other words, so a longer name needs more than a title.
        is_full_name = name[0] in FAMILY_NAMES and name[-1] in given_names
        return whole not in self._lexicon.places and (is_full_name or whole in given_names)

    def _introduced(self, tokens: Sequence[str], words: list[str]) -> Iterator[int]:
        """The words of a name that follows a cue, in any case: `tên là nguyen van an`."""
        for start, word in enumerate(words):
            if word not in CUE_OPENERS:
                continue
            for end in _cue_ends(words, start):
                if end < len(words):
                    yield from self._name_from(tokens, words, end)

    def _name_from(self, tokens: Sequence[str], words: list[str], start: int) -> range:
        is_linked = words[start] in LINKS
        if is_linked:
            start += 1
        end = start
        while end < min(start + LONGEST_NAME, len(words)) and self._may_be_in_name(words[end]):
            end += 1
        is_another_cue = _cue_ends(words, start)  # `tên chủ tài khoản`
        if end == start or is_another_cue or words[start] in NEVER_NAMES - FAMILY_NAMES:
            return range(0)
        has_family_name = words[start] in FAMILY_NAMES and end - start > 1
        cue_has_marks = not "".join(tokens[max(start - LONGEST_CUE, 0) : start]).isascii()
        ends_clause = end == len(words) or not words[end].isalpha()
        is_common_name = words[start] in COMMON_NAMES and (cue_has_marks or ends_clause)
        return range(start, end) if is_linked or has_family_name or is_common_name else range(0)

    def _may_be_in_name(self, word: str) -> bool:
        return word in self._lexicon.given_names or word in FAMILY_NAMES

    def _in_odd_names(self, words: list[str]) -> Iterator[int]:
        """`bắc kạn` and `dak lak` look mistyped, and are not."""
        for at, pair in enumerate(pairwise(words)):
            if " ".join(pair) in self._lexicon.odd_names:
                yield from (at, at + 1)

    def _in_english(self, tokens: Sequence[str], words: list[str]) -> Iterator[int]:
        """The sentences that have only common English words, and a pair of them that Vietnamese lacks."""
        for sentence in _sentences(tokens):
            spelled = [tokens[at].lower() for at in sentence if tokens[at].isalpha()]
            is_all_english = all(self._lexicon.english.get(word, COMMON_ENGLISH) < COMMON_ENGLISH for word in spelled)
            if is_all_english and not ENGLISH_PAIRS.isdisjoint(pairwise(words[at] for at in sentence)):
                yield from sentence


def _cue_ends(words: list[str], start: int) -> list[int]:
    """Where each cue for a name ends that begins at this word."""
    ends = range(start + 1, min(start + LONGEST_CUE, len(words)) + 1)
    return [end for end in ends if tuple(words[start:end]) in NAME_CUES]


def _sentences(tokens: Sequence[str]) -> Iterator[list[int]]:
    """The places of each sentence's tokens."""
    for is_end, places in groupby(range(len(tokens)), lambda at: tokens[at] in SENTENCE_ENDS):
        if not is_end:
            yield list(places)


def _lone_name(tokens: Sequence[str], words: list[str]) -> Roles:
    """A message that is only a common given name, perhaps with a title or a particle: `Khoa`, `anh huy`, `Huy ạ`."""
    places = [at for at, word in enumerate(words) if word.isalpha()]
    if len(places) > SHORT_MESSAGE:
        return {}
    names = [at for at in places if words[at] in COMMON_NAMES and words[at] not in TITLES]
    others = [at for at in places if at not in names]
    is_addressed = all(words[at] in TITLES or words[at] in NAME_PARTICLES for at in others)
    return dict.fromkeys(names, Role.PERSON) if len(names) == 1 and is_addressed else {}
