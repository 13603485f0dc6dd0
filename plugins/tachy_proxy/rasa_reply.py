"""Shape a result as the reply that Rasa's /model/parse would give."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from tachy import ParsedQuery, Prepared, Result

FALLBACK = "nlu_fallback"  # Rasa's name for no intent; a null would leave the customer in silence
_PAYLOAD = re.compile(
    r"\s*+/(?P<intent>[^\s{@]++)(?:@(?P<confidence>[01](?:\.[0-9]+)?))?(?P<entities>\{.*\})?\s*", re.DOTALL
)
_NO_RESPONSE = {
    "all_retrieval_intents": [],
    "default": {
        "response": {"responses": None, "confidence": 0.0, "intent_response_key": None, "utter_action": "utter_None"},
        "ranking": [],
    },
}


def rasa_reply(
    result: Result, prepared: Prepared | None, replies: Sequence[dict[str, Any]], *, join_intents: bool
) -> dict[str, Any]:
    """`replies` are Rasa's own, one for each of `prepared.texts`, if the upstream is Rasa. Their fields are kept."""
    queries = result.queries if join_intents else result.queries[:1]
    reply: dict[str, Any] = dict(replies[0]) if replies else {"response_selector": _NO_RESPONSE}
    intents = [_intent(query, replies[number] if replies else {}) for number, query in enumerate(queries)]
    if len(names := dict.fromkeys(intent["name"] for intent in intents if intent["name"] != FALLBACK)) > 1:
        confidence = min(intent["confidence"] for intent in intents if intent["name"] in names)
        reply["intent"] = {"name": "+".join(names), "confidence": confidence}
        reply["intent_ranking"] = [reply["intent"]]
    else:
        understood = (intent for intent in intents if intent["name"] in names)
        reply["intent"] = next(understood, intents[0] if intents else {"name": FALLBACK, "confidence": 0.0})
        ranking = [intent._asdict() for query in queries[:1] for intent in query.ranking]
        reply.setdefault("intent_ranking", ranking or [reply["intent"]])
    reply["entities"] = [
        entity
        for number, query in enumerate(queries)
        for entity in _entities(query, _placed(prepared, number, replies[number]) if prepared and replies else [])
    ]
    if prepared and isinstance(tokens := reply.get("text_tokens"), list):
        places = (_locate(prepared, 0, *token) for token in tokens if isinstance(token, list) and len(token) == 2)
        reply["text_tokens"] = [list(place) for place in dict.fromkeys(places) if place[0] < place[1]]
    return reply | {"text": result.text, "tachy": result.to_dict()}


def payload_reply(text: str) -> dict[str, Any] | None:
    """Rasa sends a button's `/intent{"entity": "value"}` to its NLU endpoint too, and only Rasa's own would read it."""
    if not (match := _PAYLOAD.fullmatch(text)):
        return None
    try:
        values = msgspec.json.decode(match["entities"] or "{}", type=dict[str, Any])
    except (ValueError, RecursionError):
        values = {}
    intent = {"name": match["intent"], "confidence": min(float(match["confidence"] or 1), 1.0)}
    entities = [
        {"entity": name, "value": value, "start": match.start("entities"), "end": match.end("entities")}
        for name, given in values.items()
        for value in (given if isinstance(given, list) else [given])
    ]
    return {"text": text, "intent": intent, "intent_ranking": [intent], "entities": entities}


def _intent(query: ParsedQuery, reply: dict[str, Any]) -> dict[str, Any]:
    own = reply["intent"] if isinstance(reply.get("intent"), dict) else {}
    if query.intent:
        return own | query.intent._asdict()
    return own if own.get("name") == FALLBACK else {"name": FALLBACK, "confidence": 0.0}


def _locate(prepared: Prepared, number: int, start: Any, end: Any) -> tuple[int, int]:
    """What came from an earlier message, or fits nowhere, gets an empty range."""
    fits = type(start) is int and type(end) is int and 0 <= start <= end <= len(prepared.texts[number])
    return (prepared.locate(number, start, end) if fits else None) or (0, 0)


def _placed(prepared: Prepared, number: int, reply: dict[str, Any]) -> list[tuple[tuple[Any, ...], dict[str, Any]]]:
    entities = reply["entities"] if isinstance(reply.get("entities"), list) else []
    return [
        ((own.get("entity"), *_locate(prepared, number, own.get("start"), own.get("end"))), own)
        for own in entities
        if isinstance(own, dict)
    ]


def _entities(query: ParsedQuery, placed: list[tuple[tuple[Any, ...], dict[str, Any]]]) -> list[dict[str, Any]]:
    entities = []
    for entity in query.entities:
        key = (entity.entity, entity.start or 0, entity.end or 0)
        at = next((at for at, (place, _) in enumerate(placed) if place == key), None)
        own = {"extractor": "tachy"} if at is None else placed.pop(at)[1]
        fields = dict(zip(("entity", "start", "end"), key, strict=True)) | {"value": entity.value}
        entities.append(own | fields | ({"role": entity.role} if entity.role else {}))
    return entities
