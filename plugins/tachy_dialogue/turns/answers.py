"""Read what a customer says while the bot, or tachy, waits for an answer."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tachy_dialogue.language import POLITE, QUESTIONS, phrases, question_ending
from tachy_dialogue.turns.agenda import Held
from tachy_dialogue.words import Run, Words

YES = "/tachy_yes "
NO = "/tachy_no "
SHORTEST_QUESTION = 3  # words
LONGEST_ABBREVIATION = 2  # letters, as in `TP. Huế`
_PARTING = " \t\r\n.,;:-–…"


class AnswerAndQuestion(NamedTuple):
    answer: str  # exactly as typed
    question: str


def typed_words(text: str) -> Words:
    return Words(text, is_unmarked=text.isascii())


def is_verdict_button(text: str) -> bool:
    return text.startswith((YES, NO))


def verdict_on(request: Held, text: str) -> bool | None:
    """Yes, no, or None for a message that is neither. Only a message that says nothing else is a yes."""
    if is_verdict_button(text):
        return {YES + request.key: True, NO + request.key: False}.get(text)
    words = typed_words(unicodedata.normalize("NFC", text))
    polite = POLITE.numbers_in(words)
    no = phrases("answers.no").numbers_in(words)
    yes = phrases("answers.yes").numbers_in(words)
    if no and len(no | yes | polite) == len(words):
        # Without its marks, `dung` is `đừng` as much as `đúng`.
        return False if not yes - polite - no else None
    is_yes = yes and len(yes | polite) == len(words) and "?" not in text
    is_doubtful = words.is_unmarked and words.plain == ["dung"]
    return True if is_yes and not is_doubtful else None


def answer_and_question(text: str) -> AnswerAndQuestion | None:
    """`5 Lê Lợi. À mà trả góp cần giấy tờ gì` holds both. None unless that is clear."""
    words = typed_words(text)
    for start, marker_end in _boundaries(words):
        answer = text[: words.starts[start]].rstrip(_PARTING).lstrip()
        question = text[words.starts[marker_end] :].strip() if marker_end < len(words) else ""
        if _asks(answer):
            return None
        is_marked = marker_end > start
        has_content = len(POLITE.numbers_in(typed_words(answer))) < start or _is_a_plain_yes(answer)
        if has_content and _is_a_separate_question(question, is_marked=is_marked):
            return AnswerAndQuestion(answer, question)
    return None


def _boundaries(words: Words) -> Iterator[tuple[int, int]]:
    """Where something new may begin, and where it does after a marker such as `à mà`."""
    markers = phrases("joins.new_topic")
    for start in range(1, len(words)):
        end = start
        while marker := markers.at(words, end):
            end = marker.end
        if end > start or _starts_a_sentence(words, start):
            yield start, end


def _starts_a_sentence(words: Words, start: int) -> bool:
    if words.sentences[start] == words.sentences[start - 1]:
        return False
    gap = words.text[words.ends[start - 1] : words.starts[start]]
    last = words.said(Run(start - 1, start))
    is_abbreviation = (
        re.fullmatch(r"\.\s*", gap) and last.isalpha() and len(last) <= LONGEST_ABBREVIATION and last.isascii()
    )
    return not is_abbreviation or start == 1 or _is_a_size(words, start - 1)


def _is_a_size(words: Words, number: int) -> bool:
    return phrases("joins.before_a_letter").before(words, number) is not None


def _is_a_plain_yes(answer: str) -> bool:
    return phrases("answers.yes").are_in(typed_words(answer))


def _asks(text: str) -> bool:
    """The `Sao` of `ấp Sao Mai` does not, nor the `nào` of `giờ nào cũng được`."""
    words = typed_words(text)
    if phrases("indifference.acceptances").are_in(words):
        return False
    has_question_word = any(not words.is_name(run.start) for run in QUESTIONS.find(words))
    return "?" in text or has_question_word or question_ending(words) is not None


def _is_a_separate_question(text: str, *, is_marked: bool) -> bool:
    """With no marker, its first sentence must ask, and must not go on about the answer."""
    words = typed_words(text)
    if len(words) < SHORTEST_QUESTION - (1 if is_marked else 0):
        return False
    if is_marked:
        return _asks(text)
    second = words.sentences.count(words.sentences[0])
    first_sentence = text[: words.starts[second]] if second < len(words) else text
    return _asks(first_sentence) and not phrases("complaints.openings").at(words, 0)
