"""What the slot tagger knows about each word, besides its state in the encoder. Stored models depend on this."""

from collections.abc import Mapping, Sequence

import numpy as np

from tachy_models.memo import TokenMemo
from tachy_models.scores import Scores
from tachy_models.words import shape_of
from tachy_nlu.codes import Codes, code_of, paired
from tachy_nlu.forms import forms_of
from tachy_nlu.sentences import Sentence

ENDING = 3  # letters
EDGE = code_of("edge")  # stands beyond either end of a sentence
# Each word has these plain features, and the tagger sees them in pairs.
PLAIN = ["word", "bare", "shape", "ending", "left", "right", "intent", "nothing"]
PAIRS = [
    ("word", "nothing"),
    ("bare", "nothing"),
    ("shape", "nothing"),
    ("ending", "nothing"),
    ("intent", "nothing"),
    ("left", "nothing"),
    ("right", "nothing"),
    ("left", "word"),
    ("word", "right"),
    ("intent", "word"),
]
_FIRSTS = np.array([PLAIN.index(first) for first, _ in PAIRS])
_SECONDS = np.array([PLAIN.index(second) for _, second in PAIRS])
_PAIR_NUMBERS = np.arange(len(PAIRS))
_WORD, _LEFT, _RIGHT, _INTENT = map(PLAIN.index, ["word", "left", "right", "intent"])


def _plain_codes(token: str) -> bytes:
    """Those that depend on the rest of the sentence are filled in later."""
    forms = forms_of(token)
    own = {"word": forms.key, "bare": forms.bare, "shape": str(shape_of(token)), "ending": forms.key[-ENDING:]}
    return np.array([code_of(own[name]) if name in own else EDGE for name in PLAIN], np.int64).tobytes()


_packed_codes = TokenMemo(_plain_codes)


def feature_codes(sentences: Sequence[Sentence], intents: Sequence[str]) -> Codes:
    """[word, sentence, feature] for equally long sentences."""
    packed = bytearray().join([_packed_codes[token] for sentence in sentences for token in sentence.tokens])
    plain = np.frombuffer(packed, np.int64).reshape(len(sentences), -1, len(PLAIN)).swapaxes(0, 1)
    plain[1:, :, _LEFT] = plain[:-1, :, _WORD]
    plain[:-1, :, _RIGHT] = plain[1:, :, _WORD]
    plain[:, :, _INTENT] = [code_of(intent) for intent in intents]
    return paired(paired(plain[..., _FIRSTS], plain[..., _SECONDS]), _PAIR_NUMBERS)


def dense_inputs(sentences: Sequence[Sentence], mark_numbers: Mapping[str, int]) -> Scores:
    """[word, sentence, value] for equally long sentences: the encoder's state, then a 1 for each of its marks."""
    length, width = sentences[0].states.shape
    inputs = np.zeros((length, len(sentences), width + len(mark_numbers)), np.float32)
    for row, sentence in enumerate(sentences):
        inputs[:, row, :width] = sentence.states
        for at, marks in enumerate(sentence.marks):
            for mark in marks:
                if mark in mark_numbers:
                    inputs[at, row, width + mark_numbers[mark]] = 1
    return inputs
