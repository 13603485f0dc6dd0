"""Each point in a story at which the bot chooses an action."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tachy_dialogue.training.stories import Step
from tachy_dialogue.turns.course import LISTEN, Situation, Turn

_FORMS_OWN_SLOT = "requested_slot"


class Decision(NamedTuple):
    situation: Situation
    action: str


def decisions_in(steps: Sequence[Step], *, ends_by_listening: bool = True) -> Iterator[Decision]:
    """As in Rasa, the bot listens before each of the customer's turns. A rule may begin in the middle of one."""
    turns = [Turn("")]
    slots: dict[str, str] = {}
    form = ""

    def decision(action: str) -> Decision:
        now = turns[-1]
        earlier = [turn for turn in turns[:-1] if turn.intent]
        return Decision(
            Situation([*earlier, Turn(now.intent, now.entities, list(now.actions))], [*slots.values()], form), action
        )

    for step in steps:
        if step.kind == "intent":
            if turns[-1].intent or turns[-1].actions:
                yield decision(LISTEN)
            turns.append(Turn(step.name, sorted(set(step.details))))
            slots.update({entity: entity for entity in step.details})
        elif step.kind == "action" and step.name != LISTEN:
            if turns[-1].intent or turns[-1].actions:
                yield decision(step.name)
            turns[-1].actions.append(step.name)
        elif step.kind == "form":
            form = step.name
        elif step.kind in ("slot", "unset") and step.name != _FORMS_OWN_SLOT:
            slots.pop(step.name, None)
            if step.kind == "slot":
                slots[step.name] = "=".join([step.name, *step.details])
    if ends_by_listening and turns[-1].actions:
        yield decision(LISTEN)
