"""Read what a customer says while the bot, or tachy, waits for an answer."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tachy_dialogue.language import POLITE, QUESTIONS, name_as_words, phrases, question_ending, says, wants_to_leave
from tachy_dialogue.turns.agenda import CHOICE, Agenda, Form, Held
from tachy_dialogue.turns.policy import Policy
from tachy_dialogue.words import Run, Words

SHORTEST_QUESTION = 3  # words
LONGEST_ABBREVIATION = 2  # letters, as in `TP. Huế`
_PARTING = " \t\r\n.,;:-–…"


class AnswerAndQuestion(NamedTuple):
    answer: str  # exactly as typed
    question: str


def typed_words(text: str) -> Words:
    return Words(text, is_unmarked=text.isascii())


def joined(pieces: Sequence[str]) -> str:
    """Quick messages as one. A piece goes on where the last one stopped, unless that was a whole question."""
    if len(pieces) == 1:
        return pieces[0]
    text = ""
    for piece in filter(None, map(str.strip, pieces)):
        is_finished = question_ending(typed_words(text)) is not None
        text += ("\n" if is_finished else " ") + piece
    return text.lstrip()


def has_left(text: str, agenda: Agenda, form: Form, policy: Policy) -> bool:
    """Whether a message gave up what the bot was waiting for. `form` is as that message left it."""
    if agenda.asked_slot in form.filled:
        return False
    words = typed_words(text)
    intent = name_as_words(form.last_intent)
    is_leaving_intent = bool(intent.keys) and phrases("leaving.intents").matches(intent, intent.all())
    if agenda.waits_for == CHOICE:
        return _asks(text) or (wants_to_leave(words) and not says("no", words))
    is_over = not form.asked_slot
    return form.last_intent in policy.leaving or is_leaving_intent or wants_to_leave(words) or (is_over and _asks(text))


def verdict_on(request: Held, text: str) -> bool | None:
    """Yes, no, or None for a message that is neither. Only a message that says nothing else is a yes."""
    if text in (request.key("yes"), request.key("no")):
        return text == request.key("yes")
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
