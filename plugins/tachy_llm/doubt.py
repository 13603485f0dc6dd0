"""Pick the few messages that are worth a call."""

from tachy import Message, Understanding
from tachy_llm.settings import LlmSettings
from tachy_models.words import is_payload, unaccent
from tachy_split.bot import FALLBACK, intent_of


def is_unsure(message: Message, settings: LlmSettings) -> bool:
    """Where the caller wants no intents, the queries are not understood, and only their split counts."""
    is_doubted = is_split_unsure(message, settings)
    if wants_intents(message):
        is_doubted |= any(is_intent_unsure(query.understanding, settings) for query in message.queries)
    return is_doubted and _is_language(message.text)


def is_split_unsure(message: Message, settings: LlmSettings) -> bool:
    return any(query.confidence < settings.sure_split for query in message.queries)


def is_intent_unsure(answer: Understanding, settings: LlmSettings) -> bool:
    return _chance_of(answer) < settings.sure_intent


def wants_intents(message: Message) -> bool:
    return all(query.is_understood for query in message.queries)


def _chance_of(answer: Understanding) -> float:
    """That the answer is right. For "no intent", it is what the ranking leaves over."""
    if answer.intent and intent_of(answer):
        return answer.intent.confidence
    if not answer.ranking:
        return 0.0
    taken = sum(rival.confidence for rival in answer.ranking if rival.name != FALLBACK)
    return max(1 - taken, 0.0)


def _is_language(text: str) -> bool:
    """A button's payload is not, nor a code or a number that answers the bot's question."""
    return not is_payload(text) and any(unaccent(word).strip(".,?!").isalpha() for word in text.split())
