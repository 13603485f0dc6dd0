"""Made-up Rasa stories with digressions, for comparing next-action models.

A simulated bot books hotels, tables and tickets by asking for what is missing. Its customers make small talk,
ask why it wants to know, ask about something else, correct themselves and change their minds.
"""

import random

import yaml

TASKS = {
    "hotel": ["city", "date", "nights", "guests"],
    "table": ["cuisine", "guests", "time"],
    "ticket": ["city", "date", "seat"],
}
ASIDES = ["chitchat", "ask_if_bot", "ask_hours", "ask_payment"]
SLOTS = sorted({slot for slots in TASKS.values() for slot in slots})


class Story:
    def __init__(self, rng, digressing):
        self.steps = []
        self._rng = rng
        self._digressing = digressing  # the chance of one more digression before each answer

    def write(self):
        if self._rng.random() < 0.6:
            self._turn("greet", [], "utter_greet")
        self._book(self._rng.choice(list(TASKS)))
        if self._rng.random() < 0.5:
            self._turn("thank", [], "utter_welcome")
        return self.steps

    def _turn(self, intent, entities, *actions):
        self.steps.append({"intent": intent, "entities": [{entity: "x"} for entity in entities]})
        if entities:
            self.steps.append({"slot_was_set": [{entity: "x"} for entity in entities]})
        self.steps += [{"action": action} for action in actions]

    def _book(self, task):
        intent = f"book_{task}"
        told = [slot for slot in TASKS[task] if self._rng.random() < 0.25]
        known = list(told)
        while True:
            missing = [slot for slot in TASKS[task] if slot not in known]
            if not missing:
                break
            question = f"utter_ask_{missing[0]}"
            self._turn(intent, told, question)
            self._digress(question, known, f"utter_explain_{missing[0]}")
            if self._rng.random() < 0.05:
                return self._turn("stop", [], "utter_stopped")
            intent = "inform"
            told = missing[:2] if self._rng.random() < 0.15 else missing[:1]
            known += told
        offer = f"utter_offer_{task}"
        self._turn(intent, told, f"action_search_{task}", offer)
        self._digress(offer, [], "utter_explain_offer")
        while self._rng.random() < 0.25:
            self._turn("deny", [], f"action_search_{task}", offer)
        return self._turn("affirm", [], f"action_book_{task}", "utter_booked")

    def _digress(self, question, known, explanation):
        while self._rng.random() < self._digressing:
            kind = self._rng.choice([*ASIDES, "ask_why", "correct"])
            if kind == "ask_why":
                self._turn(kind, [], explanation, question)
            elif kind == "correct" and known:
                self._turn(kind, [self._rng.choice(known)], "utter_corrected", question)
            elif kind in ASIDES:
                self._turn(kind, [], f"utter_{kind}", question)


def write_stories(path, count, digressing, seed, unlike=()):
    """Different stories, of which none is among `unlike`. Gives their steps."""
    rng = random.Random(seed)
    stories = []
    while len(stories) < count:
        steps = Story(rng, digressing).write()
        if steps not in stories and steps not in unlike:
            stories.append(steps)
    named = [{"story": f"story {number}", "steps": steps} for number, steps in enumerate(stories)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump({"version": "3.1", "stories": named}, sort_keys=False))
    return stories


def write_domain(path, stories):
    steps = [step for story in stories for step in story]
    actions = sorted({step["action"] for step in steps if "action" in step})
    domain = {
        "version": "3.1",
        "intents": sorted({step["intent"] for step in steps if "intent" in step}),
        "entities": SLOTS,
        "slots": {slot: {"type": "text", "mappings": [{"type": "from_entity", "entity": slot}]} for slot in SLOTS},
        "responses": {name: [{"text": _text_of(name)}] for name in actions if name.startswith("utter_")},
        "actions": [name for name in actions if not name.startswith("utter_")],
    }
    path.write_text(yaml.safe_dump(domain, sort_keys=False))


def _text_of(response):
    name = response.removeprefix("utter_")
    asks = name.startswith("offer_") or name.removeprefix("ask_") in SLOTS
    return f"{name}?" if asks else f"{name}."
