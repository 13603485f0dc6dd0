"""Decide from capitals and cues which words are names, acronyms or brands, and so barely open to change."""

from collections.abc import Sequence

from tachy_models.words import unaccent
from tachy_spelling.language import table, word_set
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.readings import Latitude

TITLES = frozenset(map(unaccent, word_set("words", "titles")))
FAMILY_NAMES = frozenset(map(unaccent, word_set("words", "family_names")))
PLACE_CUES = frozenset(map(unaccent, word_set("words", "place_cues")))
_CUES = table("language")["words"]["name_cues"]
NAME_CUES = [unaccent(cue).split() for cue in _CUES]
CUE_ENDINGS = frozenset(cue.split()[-1] for cue in _CUES) | {cue[-1] for cue in NAME_CUES}
LONGEST_NAME = 4


def latitudes(tokens: Sequence[str], lexicon: Lexicon) -> list[Latitude]:
    """How much each token of one sentence may be changed."""
    found = [Latitude.FREE] * len(tokens)
    text = "".join(tokens)
    is_ordinary = tokens[0].istitle() and len(tokens[0]) > 1 and text[1:].islower()
    if not is_ordinary and text != text.lower():
        _mark_capitals(tokens, found, lexicon, shouted=text.isupper() and len(tokens) > 1)
    if not CUE_ENDINGS.isdisjoint(tokens):
        _mark_introduced(tokens, found, lexicon)
    return found


def _mark_capitals(tokens: Sequence[str], found: list[Latitude], lexicon: Lexicon, *, shouted: bool) -> None:
    opening = next((at for at, token in enumerate(tokens) if token[0].isalnum()), 0)
    runs: list[list[int]] = []  # of capitalised words
    for at, token in enumerate(tokens):
        if token.islower():
            continue
        if token.istitle() and len(token) > 1:
            if not runs or runs[-1][-1] < at - 1:
                runs.append([])
            runs[-1].append(at)
        elif token != token.lower():
            is_word = len(token) > 1 if shouted else (at == opening and len(token) == 1 and len(tokens) > 2)
            found[at] = Latitude.FREE if is_word else Latitude.MIXED_CASE
    for run in runs:
        word, opens = tokens[run[0]], run[0] == opening
        follows_colon = tokens[run[0] - 1] == ":" and not word.isascii() and _plain(word) not in lexicon.given_names
        is_ordinary = (opens or follows_colon) if len(run) == 1 else (opens and _plain(word) in TITLES)
        if name := run[is_ordinary:]:
            found[name[0] : name[-1] + 1] = _of_name(tokens, name, lexicon, opening)


def _of_name(tokens: Sequence[str], run: list[int], lexicon: Lexicon, opening: int) -> list[Latitude]:
    """Marks are not guessed in a name that has some already, or that is partly foreign, unless it holds a place."""
    words, before = [_plain(tokens[at]) for at in run], _plain(tokens[run[0] - 1]) if run[0] else ""
    if _is_person(words, before, lexicon):
        return [Latitude.PERSON] * len(run)
    if len(run) == 1:
        return [Latitude.CAPITALISED]
    is_settled = any(not tokens[at].isascii() or lexicon.is_foreign(tokens[at].lower()) for at in run)
    found = [Latitude.PERSON if is_settled and at != opening else Latitude.PROPER_NOUN for at in run]
    for start in range(len(run) if is_settled else 0):
        for end in range(start + 2, min(start + LONGEST_NAME, len(run)) + 1):
            if " ".join(words[start:end]) in lexicon.places:
                found[start:end] = [Latitude.PROPER_NOUN] * (end - start)
    return found


def _is_person(words: list[str], before: str, lexicon: Lexicon) -> bool:
    name = " ".join(words)
    if name in lexicon.places and (len(words) > 1 or before not in TITLES):
        return False
    if len(words) == 1 and before in PLACE_CUES:
        return False
    # Unaccented, many titles are also other words, so a long name needs more than a title.
    titled = before in TITLES and len(words) == 1
    has_family_name = words[0] in FAMILY_NAMES and len(words) > 1 and words[-1] in lexicon.given_names
    return titled or has_family_name or name in lexicon.given_names


def _mark_introduced(tokens: Sequence[str], found: list[Latitude], lexicon: Lexicon) -> None:
    """`tên là nguyen van an`: a full name in lower case."""
    words = [_plain(token) for token in tokens]
    for at, word in enumerate(words):
        if word in FAMILY_NAMES and any(words[max(at - len(cue), 0) : at] == cue for cue in NAME_CUES):
            ends = range(at + 1, min(at + LONGEST_NAME, len(words)))
            last = max((end for end in ends if words[end] in lexicon.given_names), default=None)
            for inside in range(at, last + 1) if last and word != "la" else ():
                found[inside] = max(found[inside], Latitude.PERSON)


def _plain(token: str) -> str:
    return unaccent(token.lower())
