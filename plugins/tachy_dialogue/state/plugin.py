"""The `dialogue` plugin."""

from typing import Any

from tachy import Config, Message, Nlu, Query, Reply, Session, hookimpl
from tachy_dialogue.state.memory import LONGEST_REQUEST, keep, recall
from tachy_dialogue.state.settings import StateSettings


class StatePlugin:
    Settings = StateSettings
    opt_in = True
    priority = 800  # after the reviews that decide what the requests are

    @hookimpl
    def setup(self, settings: StateSettings, config: Config) -> None:
        from tachy_dialogue.state.knowledge import Bot
        from tachy_dialogue.state.sources import schema_for

        self._bot = Bot(schema_for(config), settings)

    @hookimpl
    def review(self, message: Message, nlu: Nlu) -> list[Query]:
        from tachy_dialogue.state.tracker import Tracker

        memory = recall(message.session)
        tracker = Tracker(message, memory, self._bot, nlu)
        queries = tracker.track()
        keep(message.session, memory)
        message.top_level["state"] = {"slots": memory.values(), "requested": sorted(set(tracker.requested))}
        return queries

    @hookimpl
    def reply(self, replies: list[Reply], session: Session | None) -> None:
        """Only listens, for the bot's last question."""
        from tachy_dialogue.said import open_question

        answers = [reply.messages for reply in replies if reply.query]
        if session and answers:
            memory = recall(session)
            questions = list(filter(None, map(open_question, answers)))
            bot_asked(session, questions[-1] if questions else "", memory.asked_slot)


def bot_asked(session: Session, question: str = "", slot: str = "") -> None:
    """Tell tachy what the bot has just asked the customer, in its words or as the name of a slot."""
    memory = recall(session)
    memory.question = question[-LONGEST_REQUEST:]
    memory.asked_slot = slot
    keep(session, memory)


def slots_in(session: Session) -> dict[str, Any]:
    """Each slot's value, as in the last result's `state`."""
    return recall(session).values()
