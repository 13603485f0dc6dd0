"""Put a message's requests in the order that needs the fewest turns, and mark those that need the customer's yes."""

from typing import NamedTuple

import msgspec

from tachy import Config, ConfigError, Message, Nlu, Query
from tachy_dialogue.fitted import POLICY, SCHEMA, read_fitted
from tachy_dialogue.language import only_looks_up, phrases
from tachy_dialogue.state.completing import pointer_in
from tachy_dialogue.state.schema import Schema
from tachy_dialogue.turns.agenda import FORM, PLAN, Plan, recall
from tachy_dialogue.turns.course import Turn
from tachy_dialogue.turns.policy import Forecast, Policy
from tachy_dialogue.turns.settings import TurnsSettings
from tachy_dialogue.words import Words

HISTORY = "turns_taken"  # in a session's data
MOST_TURNS = 12
_GRAMMAR = phrases("words.particles", "words.persons", "words.links", "words.choosing", "words.others", "words.lookups")


class _Request(NamedTuple):
    query: Query
    intent: str
    plan: Plan
    forecast: Forecast | None


class Planner:
    def __init__(self, settings: TurnsSettings, config: Config) -> None:
        self.settings = settings
        self.policy = read_fitted(config, POLICY, Policy) or Policy()
        schema = read_fitted(config, SCHEMA, Schema)
        if schema:
            _check_intents(settings, {*schema.intents, *self.policy.intents})

    def needs_yes(self, intent: str | None, text: str) -> bool:
        """For words that the customer did not send as they stand. With no intent to go by, any command does."""
        if intent is None:
            return bool(self.settings.confirm) and not only_looks_up(Words(text))
        return not {intent, *intent.split("+"), intent.partition("/")[0]}.isdisjoint(self.settings.confirm)

    def plan(self, message: Message, nlu: Nlu) -> list[Query]:
        queries = message.queries
        is_altered = len(queries) > 1 or any(query.text != message.text.strip() for query in queries)
        is_curious = bool(self.policy.intents) or (is_altered and bool(self.settings.opens_form))
        if (is_curious and nlu.is_free) or (is_altered and self.settings.confirm and nlu.is_available):
            nlu.understand(queries)
        session = message.session
        history = msgspec.convert(session.data.get(HISTORY, []), list[Turn]) if session else []
        requests = [self._request(query, history, is_altered=is_altered) for query in queries]
        if session:  # without one there may be no second turn, and the first request must be the customer's first
            requests = _in_order(requests, message)
        if is_altered:
            for request in requests:
                request.query.data[PLAN] = msgspec.to_builtins(request.plan)
        taken = [Turn(one.intent, _entities(one.query), one.forecast.actions) for one in requests if one.forecast]
        if session and taken and recall(session).waits_for != FORM:  # stories leave a form's answers out
            session.data[HISTORY] = msgspec.to_builtins([*history, *taken][-MOST_TURNS:])
        return [request.query for request in requests]

    def _request(self, query: Query, history: list[Turn], *, is_altered: bool) -> _Request:
        intent = query.understanding.intent.name if query.understanding.intent else ""
        forecast = self.policy.foresee(history, intent, _entities(query))
        likeliest = intent or next((rival.name for rival in query.understanding.ranking), "")
        needs_yes = is_altered and self.needs_yes(likeliest if query.is_understood else None, query.text)
        waits = intent in self.settings.opens_form or bool(forecast and forecast.waits)
        is_harmless = bool(forecast and forecast.only_responds) or only_looks_up(Words(query.text))
        opens_form = intent in self.settings.opens_form or bool(forecast and self.policy.forms & set(forecast.actions))
        changes = needs_yes or opens_form or not is_harmless
        return _Request(query, intent, Plan(waits, changes, needs_yes), forecast)


def _check_intents(settings: TurnsSettings, known: set[str]) -> None:
    """A misspelt name under `confirm` would guard nothing."""
    known = known | {intent.partition("/")[0] for intent in known}
    for intent in [*settings.confirm, *settings.opens_form]:
        if intent not in known:
            raise ConfigError(f"unknown intent {intent!r} in [turns]; the fitted bot has: {', '.join(sorted(known))}")


def _entities(query: Query) -> list[str]:
    return sorted({slot.entity for slot in query.understanding.slots})


def _in_order(requests: list[_Request], message: Message) -> list[_Request]:
    """A request that finishes at once goes before one that waits for the customer, if it may pass all in between."""
    ahead: list[_Request] = []
    behind: list[_Request] = []
    for request in requests:
        is_instant = not request.plan.waits and not request.plan.needs_yes
        if is_instant and all(_may_pass(request, other, message) for other in behind):
            ahead.append(request)
        else:
            behind.append(request)
    return ahead + behind


def _may_pass(later: _Request, earlier: _Request, message: Message) -> bool:
    if not later.intent or later.intent == earlier.intent:
        return False
    if not earlier.plan.changes:
        return not later.plan.changes
    if _leans_on(later.query, earlier.query):
        return False
    between = Words(message.text[earlier.query.start : later.query.end])
    if not phrases("joins.sequence").are_in(between):
        return True
    # `chuyển tiền rồi xem số dư` changes only one thing, but its order matters all the same.
    is_fixed = later.forecast is not None and later.forecast.only_responds
    return is_fixed and _subjects(later.query).isdisjoint(_subjects(earlier.query))


def _leans_on(later: Query, earlier: Query) -> bool:
    if later.copies or pointer_in(Words(later.text)):
        return True
    return not _values(later).isdisjoint(_values(earlier))


def _values(query: Query) -> set[str]:
    return {query.text[slot.start : slot.end].lower() for slot in query.understanding.slots}


def _subjects(query: Query) -> set[str]:
    words = Words(query.text)
    grammar = _GRAMMAR.numbers_in(words)
    return {key for number, key in enumerate(words.keys) if number not in grammar}
