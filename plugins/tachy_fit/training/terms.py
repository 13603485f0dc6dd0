"""Find a bot's own multi-syllable terms."""

from collections import Counter
from collections.abc import Sequence

from tachy import Config, Pipeline
from tachy_fit.language import CONNECTIVES
from tachy_models.words import plain_words, unaccent

LEAST_USES = 3
MOST_TEXTS = 5000  # segmenting takes a fifth of a millisecond a syllable


def find_terms(texts: Sequence[str]) -> list[str]:
    """The words that underthesea finds several times, and that tachy would misread if they came without marks."""
    from underthesea import word_tokenize

    uses = Counter[str]()
    for text in list(dict.fromkeys(texts))[:MOST_TEXTS]:
        uses.update(word.lower() for word in word_tokenize(text, use_token_normalize=False) if " " in word)
    terms = [term for term, count in uses.items() if count >= LEAST_USES and _may_be_a_term(term)]
    corrector = Pipeline(Config(["spelling"]), until="correct")
    return [term for term in terms if corrector.clean(term) == term != corrector.clean(unaccent(term))]


def _may_be_a_term(term: str) -> bool:
    return term.replace(" ", "").isalpha() and tuple(plain_words(term)) not in CONNECTIVES
