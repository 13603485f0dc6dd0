"""What the bot will do next, as learned from its stories, rules and domain."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from tachy_dialogue.turns.course import ASK_AGAIN, LISTEN, Situation, Turn, features_of

MOST_ACTIONS = 10  # in one turn, as in Rasa
_RESPONSE = "utter_"


class Forecast(NamedTuple):
    actions: list[str]
    waits: bool  # it ends in a form or a question, whose answer the next message is taken to be
    only_responds: bool  # it runs no code of the bot's, so nothing can change, and no change can matter to it


class Policy(msgspec.Struct):
    """A linear model over the features of a situation, and what the domain says of each action."""

    weights: dict[str, dict[str, float]] = {}  # by feature and action
    intents: set[str] = set()  # those that the stories and rules have
    digressions: set[str] = set()  # intents after which the conversation goes on where it was
    openers: set[str] = set()  # intents that mean the same whenever they come
    leaving: set[str] = set()  # intents that give a form up
    forms: set[str] = set()
    questions: set[str] = set()  # actions that ask for something
    fallbacks: list[str] = []  # the bot's texts for what it does not understand

    def next_action(self, situation: Situation) -> str:
        scores = defaultdict[str, float](float)
        for feature in features_of(situation, self.digressions):
            for action, weight in self.weights.get(feature, {}).items():
                scores[action] += weight
        interrupted = situation.interrupted_action(self.digressions)
        if interrupted is None:
            scores.pop(ASK_AGAIN, None)
        best = max(scores, key=scores.__getitem__, default=LISTEN)
        return interrupted if interrupted and best == ASK_AGAIN else best

    def foresee(self, earlier: Sequence[Turn], intent: str, entities: Sequence[str]) -> Forecast | None:
        """A whole turn, while no form is open. None for an intent that no story or rule has."""
        if intent not in self.intents:
            return None
        turn = Turn(intent, list(entities))
        turns = [*earlier, turn]
        slots = list(dict.fromkeys(entity for one in turns for entity in one.entities))
        while len(turn.actions) < MOST_ACTIONS and self.forms.isdisjoint(turn.actions):
            action = self.next_action(Situation(turns, slots))
            if action == LISTEN or action in turn.actions:
                break
            turn.actions.append(action)
        waits = any(action in self.forms or action in self.questions for action in turn.actions[-1:])
        return Forecast(turn.actions, waits, only_responds(turn.actions))


def only_responds(actions: Sequence[str]) -> bool:
    return all(action.startswith(_RESPONSE) for action in actions)
