"""Learn what short forms mean to one bot."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tachy_models.memo import TokenMemo
from tachy_models.words import TOKEN, unaccent
from tachy_spelling.candidates import NEVER_CHANGED
from tachy_spelling.language import word_set
from tachy_spelling.learning.proofreading import Proofread
from tachy_spelling.lexicon import Lexicon, model_key
from tachy_spelling.short_forms import Meaning, short_forms
from tachy_spelling.syllables import is_syllable

LONGEST_MEANING = 4  # words
OFTEN = 3  # times
DOMINANT = 0.9  # of a form's uses
EVERYDAY_SENSE = 0.3  # a single word that is shortened this readily turns up in any domain
UNITS = word_set("codes", "units")
_INITIALS = re.compile(f"[bcdđghklmnpqrstvx]{{3,{LONGEST_MEANING}}}")
Phrase = tuple[str, ...]
_word_key = TokenMemo(model_key).__getitem__


def learn_short_forms(
    lines: Sequence[Proofread], intents: Sequence[str], messages: Sequence[Proofread], lexicon: Lexicon
) -> dict[str, str]:
    """`lines` are the examples, each with its intent."""
    phrases = Counter[Phrase]()
    by_intent: dict[str, Counter[Phrase]] = defaultdict(Counter)
    for line, intent in zip(lines, intents, strict=True):
        found = Counter(_phrases(line.typed.text))
        phrases.update(found)
        by_intent[intent].update(found)

    learned = {}
    for form, meanings in short_forms("customer").items():
        meaning = _only_meaning(form, meanings, phrases)
        if meaning:
            learned[form] = meaning
    spellings = {_word_key(word): word for line in lines for word in TOKEN.findall(line.typed.text.lower())}
    for form, phrase in _from_initials(messages, phrases, lexicon).items():
        learned[form] = " ".join(spellings[word] for word in phrase)
    for form, uses in _expansions(lines, intents).items():
        # A bot that was trained on the form may know its meaning less well, for the intents where the form occurs.
        for (intent, meaning), count in uses.items():
            if intent and by_intent[intent][_key(meaning)] < count:
                learned[form] = form
    return dict(sorted(learned.items()))


def _key(text: str) -> Phrase:
    return tuple(map(_word_key, text.split()))


def _phrases(text: str) -> Iterator[Phrase]:
    words = _key(" ".join(TOKEN.findall(text)))
    for length in range(1, LONGEST_MEANING + 1):
        yield from (words[start : start + length] for start in range(len(words) - length + 1))


def _only_meaning(form: str, meanings: list[Meaning], phrases: Counter[Phrase]) -> str | None:
    """The one phrase, of an ambiguous form's several, that the bot talks about."""
    has_everyday_sense = any(" " not in text and chance >= EVERYDAY_SENSE for text, chance in meanings)
    if len(meanings) < 2 or len(form) < 2 or is_syllable(form) or has_everyday_sense or form in UNITS:
        return None
    uses = {text: chance * phrases[_key(text)] for text, chance in meanings}
    best = max(uses, key=uses.__getitem__)
    is_dominant = uses[best] >= DOMINANT * sum(uses.values())
    return best if " " in best and phrases[_key(best)] >= OFTEN and is_dominant else None


def _from_initials(messages: Sequence[Proofread], phrases: Counter[Phrase], lexicon: Lexicon) -> dict[str, Phrase]:
    """Forms that customers repeat, that nobody knows, and that spell the initials of one of the bot's phrases."""
    typed = Counter(token for line in messages for token in TOKEN.findall(line.typed.text.lower()))
    by_initials: dict[str, Counter[Phrase]] = defaultdict(Counter)
    for phrase, count in phrases.items():
        if count >= OFTEN and all(word in lexicon.ids and is_syllable(word) for word in phrase):
            by_initials[unaccent("".join(word[0] for word in phrase))][phrase] = count
    learned = {}
    for form, count in typed.items():
        is_known = phrases[form,] or form in short_forms("customer") or form in NEVER_CHANGED or form in lexicon.english
        options = by_initials.get(unaccent(form))
        if count > 1 and options and _INITIALS.fullmatch(form) and not is_known:
            ((phrase, uses),) = options.most_common(1)
            if uses >= DOMINANT * options.total():
                learned[form] = phrase
    return learned


def _expansions(lines: Sequence[Proofread], intents: Sequence[str]) -> dict[str, Counter[tuple[str, str]]]:
    """For each short form in the examples, how often it gets each meaning under each intent."""
    expansions: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for line, intent in zip(lines, intents, strict=True):
        for edit in [*line.edits, *line.doubts]:
            form = line.typed.text[edit.start : edit.end].lower()
            if edit.kind == "teencode" and form in short_forms("customer"):
                expansions[form][intent, edit.replacement] += 1
    return expansions
