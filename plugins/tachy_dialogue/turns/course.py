"""A conversation as the next-action model sees it: turns of an intent and the bot's actions."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

LISTEN = "action_listen"
ASK_AGAIN = "<again>"  # stands for whichever action a digression interrupted


class Turn(msgspec.Struct, array_like=True):
    intent: str
    entities: list[str] = []
    actions: list[str] = []


class Situation(NamedTuple):
    """The last turn is the one under way."""

    turns: Sequence[Turn]
    slots: Sequence[str] = ()  # those that are set, as `name` or `name=value`; the latest last
    form: str = ""

    def main_turns(self, digressions: Collection[str]) -> list[Turn]:
        """The earlier turns, without those that only led away from the task."""
        return [turn for turn in self.turns[:-1] if turn.intent not in digressions and turn.actions]

    def interrupted_action(self, digressions: Collection[str]) -> str | None:
        """In a digression, the action that the customer left unanswered."""
        main = self.main_turns(digressions)
        return main[-1].actions[-1] if main and self.turns[-1].intent in digressions else None


def features_of(situation: Situation, digressions: Collection[str]) -> list[str]:
    return list(dict.fromkeys(_features(situation, digressions)))


def _features(situation: Situation, digressions: Collection[str]) -> Iterator[str]:
    now = situation.turns[-1]
    last = now.actions[-1] if now.actions else LISTEN
    main = situation.main_turns(digressions)
    asked = [turn.actions[-1] for turn in main]
    pending = asked[-1] if asked else ""
    here = f"{now.intent} {last}"
    if now.intent in digressions:
        has_returned = last == pending
        yield f"digression {len(now.actions)} {has_returned}"
        yield f"digression {len(now.actions)} {has_returned} after {pending}"
        yield f"digression {now.intent} {len(now.actions)} {has_returned} {bool(pending)}"
        if has_returned:
            return
    yield f"now {here}"
    yield f"form {here} {situation.form}"
    yield f"entities {here} {' '.join(sorted(now.entities))}"
    yield f"pending {here} {pending}"
    yield f"pending twice {here} {' '.join(asked[-2:])}"
    yield f"before {here} {main[-1].intent if main else ''}"
    yield f"just before {here} {situation.turns[-2].intent if len(situation.turns) > 1 else ''}"
    yield f"slots {here} {' '.join(sorted(situation.slots))}"
    if now.actions:
        yield f"action {last}"
        yield f"action in form {last} {situation.form}"
        yield f"action and slot {last} {' '.join(situation.slots[-1:])}"
    for entity in now.entities:
        yield f"entity {here} {entity}"
    for slot in situation.slots:
        yield f"slot {here} {slot}"
    for turn in main:
        yield f"earlier {here} {turn.intent}"
        yield f"earlier and slots {here} {turn.intent} {' '.join(sorted(situation.slots))}"
        yield f"earlier and pending {here} {turn.intent} {pending}"
