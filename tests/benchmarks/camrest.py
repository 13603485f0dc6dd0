"""CamRest676 as a state-tracking test. Its dialogues were written by people (Wen et al. 2017, CC BY 4.0)."""

import json
import re
from collections import Counter

from tachy import Session
from tachy_dialogue import bot_asked

INFORMED = ["food", "area", "pricerange"]
REQUESTED = ["address", "phone", "postcode", *INFORMED]
# The labels have no offsets. These words find them in the training part, as an owner's synonyms would.
SPELLINGS = {
    "centre": "cent(re|er|ral)|downtown",
    "moderate": "moderate(ly)?|mid-range",
    "cheap": "cheap(ly)?|inexpensive",
}
REQUEST_WORDS = {
    "address": "add?ress?(es)?|location|located|where",
    "phone": "(tele)?phone|number",
    "postcode": "post(al)? ?code|zip",
    "food": "food|cuisine",
    "area": "area|part|location|located|where",
    "pricerange": "price",
}


def read(path):
    return [json.loads(line)["turns"] for line in path.read_text("utf-8").splitlines()]


def nlu_examples(dialogues):
    """Each turn on its own. A value that it states is an entity; a slot that it asks for has the role `requested`."""
    for turns in dialogues:
        for turn in turns:
            entities = []
            for slot, value in turn["state"].items():
                pattern = SPELLINGS.get(value, re.escape(value) + "(ern)?")
                entities += _marked(turn["text"], pattern, entities, entity=slot, value=value)
            tells = bool(entities)
            for slot in turn["requested"]:
                if slot in REQUEST_WORDS:
                    entities += _marked(turn["text"], REQUEST_WORDS[slot], entities, entity=slot, role="requested")
            intent = "inform" if tells else "request" if turn["requested"] else "other"
            yield {"text": turn["text"], "intent": intent, "entities": entities}


def _marked(text, pattern, taken, **fields):
    for match in re.finditer(rf"\b({pattern})\b", text, re.IGNORECASE):
        if not any(other["start"] < match.end() and match.start() < other["end"] for other in taken):
            return [{"start": match.start(), "end": match.end(), **fields}]
    return []


def score(pipeline, dialogues, *, hears_bot=True, on_miss=None):
    """F1 over every turn's whole state, and over the slots that it requests."""
    informed = Counter()
    requested = Counter()
    for turns in dialogues:
        session = Session()
        for turn in turns:
            state = pipeline.parse(turn["text"], session=session).to_dict()["state"]
            got = {(slot, str(value).lower()) for slot, value in state["slots"].items()}
            wanted = {(slot, value) for slot, value in turn["state"].items() if slot in INFORMED}
            asked = set(turn["requested"]) & set(REQUESTED)
            _count(informed, got, wanted)
            _count(requested, set(state["requested"]), asked)
            if on_miss and (got != wanted or set(state["requested"]) != asked):
                on_miss(turn, got ^ wanted, set(state["requested"]) ^ asked)
            if hears_bot:
                bot_asked(session, turn["reply"])
    return _f1(informed), _f1(requested)


def _count(counts, got, wanted):
    counts.update(right=len(got & wanted), either=len(got) + len(wanted))


def _f1(counts):
    return 200 * counts["right"] / counts["either"]
