"""Learn a bot's schema and policy, and write them into its fitted folder."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import msgspec

from tachy_dialogue.fitted import FOLDER, KIND, POLICY, SCHEMA
from tachy_dialogue.said import open_question, text_of
from tachy_dialogue.state.schema import Example, learn_schema
from tachy_dialogue.training.decisions import Decision, decisions_in
from tachy_dialogue.training.project import Project
from tachy_dialogue.training.regression import fit_weights
from tachy_dialogue.training.stories import paths_through
from tachy_dialogue.turns.course import ASK_AGAIN, Turn, features_of
from tachy_dialogue.turns.policy import Policy, only_responds
from tachy_models import write_folder

MOST_DECISIONS = 6000  # more would not fit in the minute that fitting may take
MANY_PLACES = 3  # an intent that is answered alike after this many different actions belongs to no task
_FALLBACK_INTENT = "nlu_fallback"
_FALLBACK_RESPONSES = ("utter_default", "utter_please_rephrase", "utter_ask_rephrase")
_LEAVING_ACTIONS = {"action_deactivate_loop", "action_deactivate_form", "action_restart"}


def learn_dialogue(examples: Iterable[Example], project: Project, fitted: Path, seed: int) -> None:
    schema = learn_schema(examples)
    schema.fillers = project.fillers
    files = {SCHEMA: msgspec.json.encode(schema, order="deterministic")}
    if project.stories:
        files[POLICY] = msgspec.json.encode(learn_policy(project, seed), order="deterministic")
    write_folder(fitted / FOLDER, KIND, files)


def learn_policy(project: Project, seed: int = 0) -> Policy:
    rng = random.Random(seed)
    rules: list[Decision] = []
    told: list[Decision] = []
    conversations: list[Sequence[Turn]] = []
    ruled: list[Turn] = []
    forms = set(project.forms)
    for story, steps in paths_through(project.stories, rng):
        decisions = list(decisions_in(steps, ends_by_listening=story.ends_by_listening))
        (rules if story.is_rule else told).extend(decisions)
        forms.update(step.name for step in steps if step.kind == "form" and step.name)
        if decisions:
            conversations.append(decisions[-1].situation.turns)
            if story.is_rule and steps[0].kind == "intent":
                ruled.append(decisions[-1].situation.turns[0])
    turns = [turn for conversation in conversations for turn in conversation if turn.intent]
    policy = Policy(intents={turn.intent for turn in turns}, forms=forms)
    policy.openers = _openers(conversations, rules + told) | {turn.intent for turn in ruled}
    policy.questions = _questions(conversations, project, policy.openers)
    policy.digressions = _digressions(conversations, ruled, policy)
    policy.leaving = {turn.intent for turn in turns if _LEAVING_ACTIONS.intersection(turn.actions)}
    policy.fallbacks = _fallbacks(turns, project)
    decisions = rules + _fair_sample(told, rng)
    policy.weights = fit_weights(_sample(decision, policy.digressions) for decision in decisions)
    return policy


def _fair_sample(decisions: list[Decision], rng: random.Random) -> list[Decision]:
    """Where there are too many, the rarest kinds of decision all stay."""
    seen = Counter[tuple[str, str]]()
    ranks = []
    for decision in rng.sample(decisions, len(decisions)):
        kind = (decision.situation.turns[-1].intent, decision.action)
        seen[kind] += 1
        ranks.append((seen[kind], decision))
    return [decision for _, decision in sorted(ranks, key=lambda ranked: ranked[0])[:MOST_DECISIONS]]


def _sample(decision: Decision, digressions: set[str]) -> tuple[list[str], str]:
    """Returning to the interrupted action is one label, so that it is learned once for all actions."""
    situation, action = decision
    returns = bool(situation.turns[-1].actions) and action == situation.interrupted_action(digressions)
    return features_of(situation, digressions), ASK_AGAIN if returns else action


def _openers(conversations: list[Sequence[Turn]], decisions: list[Decision]) -> set[str]:
    """Intents that begin a story outside any form, and get the same first action everywhere."""
    first_actions = defaultdict[str, set[str]](set)
    for conversation in conversations:
        for turn in conversation:
            first_actions[turn.intent].update(turn.actions[:1])
    beginning = {
        one.situation.turns[0].intent for one in decisions if len(one.situation.turns) == 1 and not one.situation.form
    }
    after_greeting = {conversation[1].intent for conversation in conversations if _opens_with_small_talk(conversation)}
    return {intent for intent in beginning | after_greeting if intent and len(first_actions[intent]) == 1}


def _opens_with_small_talk(conversation: Sequence[Turn]) -> bool:
    return len(conversation) > 1 and any(word in conversation[0].intent.lower() for word in ("greet", "chao", "chào"))


def _questions(conversations: list[Sequence[Turn]], project: Project, openers: set[str]) -> set[str]:
    """Actions after which the stories wait for an intent that means nothing alone. A response must also ask."""
    answered = set()
    for conversation in conversations:
        for turn, following in pairwise(conversation):
            if following.intent not in openers:
                answered.update(turn.actions[-1:])
    return {action for action in answered if _may_ask(action, project)}


def _may_ask(action: str, project: Project) -> bool:
    if action not in project.responses:
        return "ask" in action.split("_")
    return any(variant.get("buttons") or open_question([variant]) for variant in project.responses[action])


def _digressions(conversations: list[Sequence[Turn]], ruled: list[Turn], policy: Policy) -> set[str]:
    """Intents after which the bot mostly asks its question again, or which it answers alike wherever they come."""
    times = Counter[str]()
    returns = Counter[str]()
    places = defaultdict[str, set[str]](set)
    answers = defaultdict[str, set[tuple[str, ...]]](set)
    for conversation in conversations:
        for before, turn in pairwise(conversation):
            times[turn.intent] += 1
            if len(turn.actions) > 1 and turn.actions[-1:] == before.actions[-1:] and only_responds(turn.actions[:-1]):
                returns[turn.intent] += 1
            if turn is not conversation[-1]:
                places[turn.intent].update(before.actions[-1:])
            answers[turn.intent].add(tuple(turn.actions))
    digressions = {intent for intent, count in returns.items() if 2 * count >= times[intent]}
    answered_alike = [Turn(intent, [], list(*own)) for intent, own in answers.items() if len(own) == 1]
    for turn in [*ruled, *(turn for turn in answered_alike if len(places[turn.intent]) >= MANY_PLACES)]:
        if only_responds(turn.actions) and policy.questions.isdisjoint(turn.actions):
            digressions.add(turn.intent)
    return digressions


def _fallbacks(turns: list[Turn], project: Project) -> list[str]:
    names = {
        *_FALLBACK_RESPONSES,
        *(action for turn in turns if turn.intent == _FALLBACK_INTENT for action in turn.actions),
    }
    texts = {text_of(variant) for name in names for variant in project.responses.get(name, ())}
    return sorted(texts - {""})
