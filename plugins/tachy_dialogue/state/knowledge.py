"""All that is known of a bot's slots: from its examples, from its owner, and from this conversation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tachy import Nlu, Slot
from tachy_dialogue.language import KINDS, Kind, name_as_words, phrases, read_data
from tachy_dialogue.state.memory import Memory
from tachy_dialogue.state.profiles import Profile, kinds_of
from tachy_dialogue.state.schema import Schema, SlotSchema, entity_and_role, learn_schema, slot_name
from tachy_dialogue.state.settings import StateSettings
from tachy_dialogue.words import Phrases, Run, Words

_SHIPPED_INTENTS: Mapping[str, Mapping[str, float]] = read_data("shipped_intents.toml")


class Bot:
    """What holds for every conversation. Without examples, the schema is empty."""

    def __init__(self, schema: Schema, settings: StateSettings) -> None:
        self.settings = settings
        self._fillers = schema.fillers
        self.has_examples = bool(schema.intents)
        self.frame_words = Phrases(schema.frame_words)
        self.profiles = _profiles(schema.slots, settings.words)
        listed = {intent: dict.fromkeys(slots, 1.0) for intent, slots in settings.takes.items()}
        self.intents = {**(schema.intents or _SHIPPED_INTENTS), **listed}

    def is_shipped(self, intent: str) -> bool:
        return self.intents.get(intent) is _SHIPPED_INTENTS.get(intent, {})

    def slot_for(self, bots_slot: str) -> str:
        """Our name for a slot of the bot's own, which is that of the entity that fills it."""
        return self._fillers.get(bots_slot, bots_slot)

    def requested_by(self, intent: str) -> list[str]:
        """`ask_price` requests `price`, unless the owner says otherwise."""
        if intent in self.settings.requests:
            return list(self.settings.requests[intent])
        requested = []
        for part in intent.split("+"):
            name = name_as_words(part)
            prefix = phrases("requests.prefixes").at(name, 0)
            suffix = phrases("requests.suffixes").before(name, len(name))
            rest = Run(prefix.end if prefix else 0, suffix.start if suffix else len(name))
            if (prefix or suffix) and rest.start < rest.end:
                requested.append("_".join(name.said(rest).lower().split()))
        return requested


class Knowledge:
    """For one message. A slot that the examples do not have is known by how this conversation has used it."""

    def __init__(self, bot: Bot, memory: Memory) -> None:
        self.bot = bot
        self._memory = memory
        self.profiles = dict(bot.profiles)
        if memory.slots.keys() - bot.profiles.keys():
            self.profiles = _profiles(_seen_slots(memory), bot.settings.words) | bot.profiles
        for slot in bot.settings.words:
            self.profile(slot)

    def profile(self, slot: str) -> Profile:
        if slot not in self.profiles:
            self.profiles[slot] = Profile(slot, SlotSchema(), self.bot.settings.words.get(slot, ()))
        return self.profiles[slot]

    def share(self, intent: str, slot: str) -> float | None:
        """How many of an intent's requests have this slot. None if there is no telling."""
        if intent in self.bot.intents:
            return self.bot.intents[intent].get(slot, 0.0)
        if any(request.intent == intent and slot in request.places for request in self._memory.requests):
            return 1.0
        return None

    def is_frame_word(self, words: Words, number: int) -> bool:
        return self.bot.frame_words.matches(words, Run(number, number + 1))

    def discover(self, nlu: Nlu, texts: Sequence[Words]) -> None:
        """Where `màu` is spoken of and no slot is known for it, see what the NLU calls the `đen` of `màu đen`."""
        if self.bot.has_examples or not nlu.is_free or not self._memory.requests:
            return
        known = [kind for slot in self.profiles for kind in kinds_of(slot)]
        kinds = [kind for kind in KINDS if kind.sample and kind not in known and _is_spoken_of(kind, texts)]
        opening = self._memory.requests[-1].text + " "
        for kind, answer in zip(kinds, nlu.ask([opening + kind.sample for kind in kinds]), strict=True):
            for slot in answer.slots:
                if slot.start >= len(opening) and slot_name(slot) not in self.profiles:
                    value = (opening + kind.sample)[slot.start : slot.end]
                    self.profiles[slot_name(slot)] = Profile(slot_name(slot), SlotSchema({value: None}), kind=kind)


def _is_spoken_of(kind: Kind, texts: Sequence[Words]) -> bool:
    for words in texts:
        if any(signs.are_in(words) for signs in (kind.words, kind.leads, kind.units, kind.asks)):
            return True
        if kind.pattern and any(kind.pattern.fullmatch(" ".join(words.plain[at : at + 2])) for at in range(len(words))):
            return True
    return False


def _seen_slots(memory: Memory) -> dict[str, SlotSchema]:
    examples = []
    for request in memory.requests:
        slots = []
        for name, (start, end) in request.places.items():
            entity, role = entity_and_role(name)
            slots.append(Slot(entity, start, end, role=role))
        examples.append((request.text, request.intent, slots))
    seen = learn_schema(examples).slots
    for name, value in memory.slots.items():
        schema = seen.setdefault(name, SlotSchema())
        if value.text:
            schema.values[value.text] = None if value.value == value.text else value.value
    return seen


def _profiles(slots: Mapping[str, SlotSchema], words: Mapping[str, Sequence[str]]) -> dict[str, Profile]:
    """An entity's values may come in any of its roles."""
    values = defaultdict[str, dict[str, Any]](dict)
    for name, schema in slots.items():
        entity, _ = entity_and_role(name)
        values[entity].update(schema.values)
    profiles = {}
    for name, schema in slots.items():
        entity, _ = entity_and_role(name)
        profiles[name] = Profile(name, SlotSchema(values[entity], schema.leads, schema.units), words.get(name, ()))
    return profiles
