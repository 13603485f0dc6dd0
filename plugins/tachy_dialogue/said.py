"""What a bot's messages are for: a greeting, a closing question, a question that waits, or a fallback."""

import re
from collections.abc import Iterable
from typing import Any

from tachy_dialogue.language import POLITE, is_question, phrases
from tachy_dialogue.words import Words

Said = dict[str, Any]  # one message to the customer, shaped as on Rasa's REST channel
_SENTENCE = re.compile(r".+?(?:[.?!…]+\s+|\n\s*|\Z)", re.DOTALL)
_NO_CONTENT = ("recipient_id", "text")
LONGEST_CLOSING = 16  # words


def text_of(said: Said) -> str:
    text = said.get("text")
    return text if isinstance(text, str) else ""


def has_more_than_text(said: Said) -> bool:
    return any(value for key, value in said.items() if key not in _NO_CONTENT)


def sentences_of(text: str) -> list[str]:
    """Each with the blanks that follow it, so that they add up to the text."""
    return _SENTENCE.findall(text)


def is_greeting(sentence: str) -> bool:
    """`Chào anh Nam ạ!`, but not `Chào anh, đơn đang giao.`"""
    words = Words(sentence)
    greeting = phrases("replies.greetings").numbers_in(words)
    names = {number for number in range(len(words)) if words.is_name(number) and words.clauses[number] == 0}
    known = greeting | names | POLITE.numbers_in(words) | phrases("replies.in_a_greeting").numbers_in(words)
    return bool(greeting) and len(known) == len(words)


def is_closing(sentence: str) -> bool:
    """`Anh cần gì thêm không ạ?`, with no other content before it."""
    words = Words(sentence)
    if not words.keys or len(words) > LONGEST_CLOSING or not is_question(words):
        return False
    last = words.clause_of(len(words) - 1)
    opening = sentence[: words.starts[last.start]]
    is_alone = is_greeting(opening) or len(POLITE.numbers_in(Words(opening))) == last.start
    has_a_number = any(letter.isdigit() for letter in sentence)
    return is_alone and not has_a_number and phrases("replies.closings").are_in(words, last)


def is_fallback(text: str) -> bool:
    """`Nếu chưa hiểu, bạn gọi…` is none."""
    words = Words(text)
    return phrases("replies.fallbacks").are_in(words) and not phrases("words.conditions").are_in(words)


def asks_for_something(text: str) -> bool:
    """Whether a text ends in a question that wants a particular answer."""
    sentences = [sentence for sentence in sentences_of(text) if Words(sentence).keys]
    if not sentences or is_fallback(text):
        return False
    last = Words(sentences[-1])
    if phrases("replies.closings", "replies.suggestions").are_in(last):
        return False
    is_a_statement = last.text.rstrip().endswith((".", "!"))
    return (is_question(last) and not is_a_statement) or phrases("words.prompts").are_in(last)


def open_question(messages: Iterable[Said]) -> str:
    """The text with which one turn's messages end, if it waits for an answer."""
    texts = [text_of(said) for said in messages if text_of(said).strip()]
    return texts[-1] if texts and asks_for_something(texts[-1]) else ""
