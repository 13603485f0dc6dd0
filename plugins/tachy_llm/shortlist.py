"""Choose the intents and slots that a message's prompt offers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tachy import Message, Nlu, Understanding
from tachy_llm.asking import answers_for
from tachy_llm.doubt import is_split_unsure
from tachy_llm.examples import Examples
from tachy_llm.settings import LlmSettings
from tachy_llm.slots import SlotKind, kind_of
from tachy_models.scores import Scores
from tachy_models.words import plain_words
from tachy_split.bot import FALLBACK
from tachy_split.language import LANGUAGE, any_of

EXAMPLES_WEIGHT = 0.5  # of the examples' votes, where the NLU's chances weigh 1
MOST_CLAUSES = 4
SHORTEST_CLAUSE = 2  # words
_JOINS = any_of(LANGUAGE["joins"]["sequence"])
_CLAUSE_BREAK = re.compile(rf"[,;.?!]\s|\n|{_JOINS}", re.IGNORECASE)


class Shortlist(NamedTuple):
    intents: dict[str, list[SlotKind]]  # each with its slots, the most plausible first
    likeness: Scores | None  # of each of the user's examples to the message

    @property
    def slots(self) -> dict[str, SlotKind]:
        return {kind.name: kind for kinds in self.intents.values() for kind in kinds}


def shortlist_for(message: Message, nlu: Nlu, examples: Examples | None, settings: LlmSettings) -> Shortlist:
    """An intent is as plausible as it is for the piece of the message that suits it best.

    The pieces are the queries and, if their split is in doubt, other stretches that could be requests.
    """
    queries = message.queries
    others = _other_pieces(message) if is_split_unsure(message, settings) else []
    answers = answers_for(queries, others, nlu)
    chance_of_other_split = 1 - min(query.confidence for query in queries)
    weights = [1.0] * len(queries) + [chance_of_other_split] * len(others)
    likeness = examples.likeness([query.text for query in queries] + others) if examples else None

    plausibility: dict[str, float] = defaultdict(float)
    for number, (answer, weight) in enumerate(zip(answers, weights, strict=True)):
        chances = _chances(answer)
        if examples and likeness is not None:
            for name, vote in examples.votes(likeness[number]).items():
                chances[name] += EXAMPLES_WEIGHT * vote
        for name, chance in chances.items():
            plausibility[name] = max(plausibility[name], weight * chance)

    # The LLM can always agree with the NLU.
    given = {answer.intent.name for answer in answers[: len(queries)] if answer.intent}
    names = [name for name in plausibility if _is_offered(name, examples)]
    names.sort(key=lambda name: (name not in given, -plausibility[name]))
    intents = {name: _slots_of(name, answers, examples) for name in names[: settings.max_intents]}
    return Shortlist(intents, None if likeness is None else likeness.max(0))


def _other_pieces(message: Message) -> list[str]:
    """The whole message, and its longest clauses. If it has only one, its halves stand for them."""
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(message.text)]
    clauses = [clause for clause in clauses if len(plain_words(clause)) >= SHORTEST_CLAUSE]
    words = message.text.split()
    if len(clauses) < 2 and len(words) >= 2 * SHORTEST_CLAUSE:
        middle = len(words) // 2
        clauses = [" ".join(words[:middle]), " ".join(words[middle:])]
    pieces = [message.text, *sorted(clauses, key=len, reverse=True)[:MOST_CLAUSES]]
    known = {query.text for query in message.queries}
    return [piece for piece in dict.fromkeys(pieces) if piece not in known]


def _chances(answer: Understanding) -> dict[str, float]:
    chances: dict[str, float] = defaultdict(float)
    for intent in [*answer.ranking, answer.intent]:
        if intent:
            chances[intent.name] = intent.confidence
    return chances


def _is_offered(name: str, examples: Examples | None) -> bool:
    """Not `faq` where the examples have `faq/hours`."""
    if name == FALLBACK:
        return False
    if examples is None or name in examples.slots:
        return True
    return not any(intent.startswith(f"{name}/") for intent in examples.intents)


def _slots_of(intent: str, answers: list[Understanding], examples: Examples | None) -> list[SlotKind]:
    """Those that its examples usually hold. Where it has none, any that the NLU found."""
    if examples and intent in examples.slots:
        agreeing = [answer for answer in answers if answer.intent and answer.intent.name == intent]
        return list(dict.fromkeys([*examples.slots[intent], *_found(agreeing)]))
    return list(dict.fromkeys(_found(answers)))


def _found(answers: list[Understanding]) -> Iterator[SlotKind]:
    return (kind_of(slot) for answer in answers for slot in answer.slots)
