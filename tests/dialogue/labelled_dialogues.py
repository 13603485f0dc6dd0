"""Read the dialogues under data/, and score a pipeline on them."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tachy import Session
from tachy_dialogue import bot_asked
from tachy_models.words import unaccent

DATA = Path(__file__).parent / "data"
BOTS = ["shop", "coach", "restaurant", "bank", "clinic"]


@dataclass
class Turn:
    question: str  # what the bot said before it
    text: str
    slots: dict  # the whole state after it
    requested: set = field(default_factory=set)
    inherits: set = field(default_factory=set)
    is_unrelated: bool = False


def read_dialogues(bot, *, set_aside):
    blocks = (DATA / f"{bot}.txt").read_text("utf-8").strip().split("\n\n")
    return [_read_dialogue(block) for number, block in enumerate(blocks) if (number % 3 == 2) == set_aside]


def _read_dialogue(block):
    turns = []
    slots = {}
    question = ""
    for line in block.splitlines():
        if line.startswith(">"):
            question = line.removeprefix("> ")
            continue
        text, labels = line.split(" | ")
        turn = Turn(question, text, dict(slots))
        for label in labels.split(", "):
            _apply(label, turn)
        turns.append(turn)
        slots = turn.slots
        question = ""
    return turns


def _apply(label, turn):
    mark = label[0]
    name = label[1:]
    if mark == "!":
        turn.is_unrelated = True
    elif mark == "?":
        turn.requested.add(name)
    elif mark == "+":
        turn.inherits.add(name)
    elif mark == "-":
        del turn.slots[name]
    else:
        slot, value = label.split("=")
        turn.slots[slot] = value


def comparable(slots):
    """Case and diacritics are the corrector's business."""
    return {slot: unaccent(str(value)).lower() for slot, value in slots.items()}


def score(pipeline, dialogues, on_miss=None):
    """Counts of turns. Each dialogue runs through one session, so a mistake stays until the customer mends it."""
    counts = Counter()
    for dialogue in dialogues:
        session = Session()
        for turn in dialogue:
            if turn.question:
                bot_asked(session, turn.question)
            result = pipeline.parse(turn.text, session=session)
            assert not result.errors, result.errors
            outcome = _judge(turn, result)
            counts.update(name for name, holds in outcome.items() if holds)
            is_incomplete = outcome["follow_ups"] and not outcome["completed"]
            if on_miss and (not outcome["state_right"] or outcome["leaked"] or is_incomplete):
                on_miss(turn, result, outcome)
    return counts


def _judge(turn, result):
    state = result.to_dict()["state"]
    entities = [entity for query in result.queries for entity in query.entities if entity.start is None]
    inherited = {f"{entity.entity}.{entity.role}" if entity.role else entity.entity for entity in entities}
    has_old_words = any(copy.start is None for query in result.queries for copy in query.recovered)
    are_slots_right = comparable(state["slots"]) == comparable(turn.slots)
    return {
        "turns": True,
        "slots_right": are_slots_right,
        "state_right": are_slots_right and set(state["requested"]) == turn.requested,
        "unrelated": turn.is_unrelated,
        "leaked": turn.is_unrelated and bool(inherited or has_old_words),
        "follow_ups": bool(turn.inherits),
        "completed": bool(turn.inherits) and turn.inherits <= inherited,
    }
