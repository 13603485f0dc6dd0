"""Rasa's `?emulation_mode=`: its reply to /model/parse, in the shape of another service's."""

import uuid
from collections.abc import Callable
from typing import Any

from tachy_proxy.http import HttpError

PARAMETER = "emulation_mode"
Json = dict[str, Any]


def emulator(mode: str | None) -> Callable[[Json], Json]:
    if mode is None:
        return dict
    shapes = {"wit": _as_wit, "luis": _as_luis, "dialogflow": _as_dialogflow}
    if mode.lower() not in shapes:
        raise HttpError(400, f"`{PARAMETER}` must be one of: {', '.join(shapes)}")
    shape = shapes[mode.lower()]

    def emulate(reply: Json) -> Json:
        ours = {"tachy": reply["tachy"]} if "tachy" in reply else {}
        return shape(reply) | ours

    return emulate


def _as_wit(reply: Json) -> Json:
    by_role: dict[str, list[Json]] = {}
    for entity in reply["entities"]:
        name = entity["entity"]
        role = entity.get("role", name)
        start = entity.get("start", 0)
        end = entity.get("end", 0)
        found = {
            "name": name,
            "role": role,
            "start": start,
            "end": end,
            "body": reply["text"][start:end],
            "value": entity["value"],
            "confidence": entity.get("confidence_entity") or 1,
            "entities": [],
        }
        by_role.setdefault(f"{name}:{role}", []).append(found)
    return {"text": reply["text"], "intents": [reply["intent"]], "entities": by_role}


def _as_luis(reply: Json) -> Json:
    """As in Rasa, the last entity of each name or role stands alone."""
    values = {}
    instances = {}
    for entity in reply["entities"]:
        name = entity.get("role", entity["entity"])
        has_range = "start" in entity and "end" in entity
        instance = {
            "type": entity["entity"],
            "role": entity.get("role"),
            "text": entity["value"],
            "startIndex": entity.get("start"),
            "length": entity["end"] - entity["start"] if has_range else None,
            "score": entity.get("confidence"),
            "modelType": entity.get("extractor"),
        }
        values[name] = [entity["value"]]
        instances[name] = [instance]
    ranking = reply.get("intent_ranking") or [reply["intent"]]
    prediction = {
        "normalizedQuery": reply["text"],
        "topIntent": reply["intent"]["name"],
        "intents": {intent["name"]: {"score": intent["confidence"]} for intent in ranking if intent["name"]},
        "entities": {"$instance": instances, **values},
    }
    return {"query": reply["text"], "prediction": prediction}


def _as_dialogflow(reply: Json) -> Json:
    parameters: dict[str, list[Any]] = {}
    for entity in reply["entities"]:
        parameters.setdefault(entity["entity"], []).append(entity["value"])
    name = reply["intent"]["name"]
    result = {
        "queryText": reply["text"],
        "intent": {"name": name, "displayName": name},
        "intentDetectionConfidence": reply["intent"]["confidence"],
        "action": name,
        "parameters": parameters,
        "fulfillmentText": "",
        "fulfillmentMessages": [],
        "outputContexts": [],
    }
    return {"responseId": str(uuid.uuid4()), "queryResult": result}
