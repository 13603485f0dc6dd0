"""Shape a result as the reply that Rasa's /model/parse would give."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from tachy import Intent, ParsedQuery, Prepared, Result

FALLBACK = "nlu_fallback"  # Rasa's name for no intent; a null would leave the customer in silence
Json = dict[str, Any]
_PAYLOAD = re.compile(
    r"\s*+/(?P<intent>[^\s{@]++)(?:@(?P<confidence>[01](?:\.[0-9]+)?))?(?P<entities>\{.*\})?\s*", re.DOTALL
)
_NO_INTENT = {"name": FALLBACK, "confidence": 0.0}
_NO_RESPONSE = {"responses": None, "confidence": 0.0, "intent_response_key": None, "utter_action": "utter_None"}
_NOWHERE = (0, 0)


def rasa_reply(result: Result, prepared: Prepared | None, replies: Sequence[Json], *, join_intents: bool) -> Json:
    """`replies` are Rasa's own, one for each of `prepared.texts`, if the upstream is Rasa. Their fields are kept."""
    queries = result.queries if join_intents else result.queries[:1]
    rasas = replies or [{}] * len(queries)
    reply = dict(replies[0]) if replies else {}
    intents = [_intent(query, own) for query, own in zip(queries, rasas, strict=False)]
    understood = [intent for intent in intents if intent["name"] != FALLBACK]
    names = list(dict.fromkeys(intent["name"] for intent in understood))
    if len(names) > 1:
        confidence = min(intent["confidence"] for intent in understood)
        reply["intent"] = {"name": "+".join(names), "confidence": confidence}
        reply["intent_ranking"] = [reply["intent"]]
    else:
        reply["intent"] = [*understood, *intents, _NO_INTENT][0]
        ranking = _ranking(queries[0].ranking) if queries else []
        reply.setdefault("intent_ranking", ranking or [reply["intent"]])
    retrievals = [query for query in queries if query.intent and "/" in query.intent.name]
    if retrievals or not replies:
        reply["response_selector"] = _response_selector(retrievals)
    reply["entities"] = []
    for number, query in enumerate(queries):
        reply["entities"] += _entities(query, _moved_entities(prepared, number, rasas[number]) if prepared else [])
    if prepared and isinstance(reply.get("text_tokens"), list):
        reply["text_tokens"] = _moved_tokens(prepared, reply["text_tokens"])
    return reply | {"text": result.text, "tachy": result.to_dict()}


def payload_reply(text: str) -> Json | None:
    """Rasa sends a button's `/intent{"entity": "value"}` to its NLU endpoint too, and only Rasa's own would read it."""
    match = _PAYLOAD.fullmatch(text)
    if not match:
        return None
    try:
        given = msgspec.json.decode(match["entities"] or "{}", type=Json)
    except (ValueError, RecursionError):
        given = {}
    start, end = match.span("entities")
    entities = []
    for name, values in given.items():
        if not isinstance(values, list):
            values = [values]
        entities += [{"entity": name, "value": value, "start": start, "end": end} for value in values]
    confidence = min(float(match["confidence"] or 1), 1.0)
    intent = {"name": _base_name(match["intent"]), "confidence": confidence}
    reply = {"text": text, "intent": intent, "intent_ranking": [intent], "entities": entities}
    if "/" in match["intent"]:
        reply["response_selector"] = _selected([Intent(match["intent"], confidence)], [])
    return reply


def _base_name(name: str) -> str:
    """`faq/hours` is a retrieval intent: the rules know it as `faq`, and the response selector has the rest."""
    return name.partition("/")[0]


def _intent(query: ParsedQuery, reply: Json) -> Json:
    own = reply["intent"] if isinstance(reply.get("intent"), dict) else {}
    if query.intent is None:
        return own if own.get("name") == FALLBACK else _NO_INTENT
    name, confidence = query.intent
    intent = own | {"name": _base_name(name), "confidence": confidence}
    if "/" in name:
        intent["full_retrieval_intent_name"] = name
    return intent


def _ranking(ranking: Sequence[Intent]) -> list[Json]:
    """A retrieval intent stands once, with the confidence of its best kind."""
    best: dict[str, float] = {}
    for name, confidence in ranking:
        best.setdefault(_base_name(name), confidence)
    return [{"name": name, "confidence": confidence} for name, confidence in best.items()]


def _response_selector(retrievals: list[ParsedQuery]) -> Json:
    if not retrievals:
        return {"all_retrieval_intents": [], "default": {"response": _NO_RESPONSE, "ranking": []}}
    return _selected([query.intent for query in retrievals if query.intent], retrievals[0].ranking)


def _selected(intents: list[Intent], ranking: Sequence[Intent]) -> Json:
    """Rasa looks the answer up in its domain, by `utter_action`."""
    selections: Json = {}
    for name, confidence in intents:
        base = _base_name(name)
        response: Json = {"responses": None, "confidence": confidence}
        response |= {"intent_response_key": name, "utter_action": f"utter_{name}"}
        kinds = [other for other in ranking if other.name.startswith(f"{base}/")]
        ranked = [{"intent_response_key": kind.name, "confidence": kind.confidence} for kind in kinds]
        selections.setdefault(base, {"response": response, "ranking": ranked})
    return {"all_retrieval_intents": list(selections), **selections}


def _in_original(prepared: Prepared, number: int, start: Any, end: Any) -> tuple[int, int]:
    """What came from an earlier message, or fits nowhere, gets an empty range."""
    are_offsets = type(start) is int and type(end) is int
    if not are_offsets or not 0 <= start <= end <= len(prepared.texts[number]):
        return _NOWHERE
    return prepared.locate(number, start, end) or _NOWHERE


def _moved_tokens(prepared: Prepared, tokens: list[Any]) -> list[list[int]]:
    """Several of Rasa's tokens may come from one typed word."""
    pairs = [token for token in tokens if isinstance(token, list) and len(token) == 2]
    places = dict.fromkeys(_in_original(prepared, 0, start, end) for start, end in pairs)
    return [[start, end] for start, end in places if start < end]


def _moved_entities(prepared: Prepared, number: int, reply: Json) -> list[Json]:
    """Rasa's own, with offsets into the original."""
    entities = reply["entities"] if isinstance(reply.get("entities"), list) else []
    moved = []
    for entity in entities:
        if isinstance(entity, dict):
            start, end = _in_original(prepared, number, entity.get("start"), entity.get("end"))
            moved.append(entity | {"start": start, "end": end})
    return moved


def _entities(query: ParsedQuery, rasas: list[Json]) -> list[Json]:
    """The query's entities, each with the other fields of Rasa's at that place. Two extractors can report one place."""
    entities = []
    for entity in query.entities:
        place = {"entity": entity.entity, "start": entity.start or 0, "end": entity.end or 0}
        own = next((candidate for candidate in rasas if place.items() <= candidate.items()), None)
        if own is not None:
            rasas.remove(own)
        fields = (own or {"extractor": "tachy"}) | place | {"value": entity.value}
        if entity.role:
            fields["role"] = entity.role
        entities.append(fields)
    return entities
