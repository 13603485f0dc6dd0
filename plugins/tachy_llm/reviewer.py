"""One message's way to the LLM and back."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tachy import Message, Nlu, Query
from tachy_llm.answers import Checker, Reading
from tachy_llm.attempts import attempt
from tachy_llm.chats import Chat
from tachy_llm.client import Client
from tachy_llm.demonstrations import Demonstration, demonstrations
from tachy_llm.doubt import is_split_unsure, is_unsure
from tachy_llm.errors import NoAnswerError
from tachy_llm.examples import Examples
from tachy_llm.masking import Masked, mask
from tachy_llm.prompt import chat_for
from tachy_llm.settings import LlmSettings
from tachy_llm.shortlist import Shortlist, shortlist_for
from tachy_split.bot import intent_of
from tachy_split.proposals import ProposalError, Proposals


class Question(NamedTuple):
    masked: Masked
    shortlist: Shortlist
    chat: Chat


class Reviewer:
    """The work on each side of the call runs in a thread, since it may wait for the NLU or for a mask."""

    def __init__(self, settings: LlmSettings, examples: Examples | None, proposals: Proposals) -> None:
        self._settings = settings
        self._threads = ThreadPoolExecutor(settings.calls_at_once, "tachy-llm")
        self._examples = examples
        self._checker = Checker(settings, examples.synonyms if examples else {}, proposals)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def review(self, message: Message, nlu: Nlu, client: Client) -> list[Query] | None:
        if not is_unsure(message, self._settings):
            return None
        queries, note = await attempt("review", self._reviewed(message, nlu, client), self._settings.timeout)
        message.data["llm"] = note
        return queries

    async def _reviewed(self, message: Message, nlu: Nlu, client: Client) -> tuple[list[Query], bool]:
        in_thread = asyncio.get_running_loop().run_in_executor
        masked, shortlist, chat = await in_thread(self._threads, self._question, message, nlu)
        reading = await client.ask(chat, Reading)
        try:
            queries = await in_thread(self._threads, self._checker.queries, reading, message, masked, shortlist, nlu)
        except ProposalError as error:
            raise NoAnswerError("refused", str(error)) from error
        return queries, list(map(_gist, queries)) != list(map(_gist, message.queries))

    def _question(self, message: Message, nlu: Nlu) -> Question:
        settings = self._settings
        masked = mask(message, nlu, with_context=settings.recover)
        shortlist = shortlist_for(message, nlu, self._examples, settings)
        offered: Iterable[Demonstration] = ()
        if settings.show_examples and self._examples and shortlist.likeness is not None:
            similar = self._examples.worth_showing(shortlist.likeness, list(shortlist.intents))
            offered = demonstrations(similar, shortlist, nlu, shows_split=is_split_unsure(message, settings))
        return Question(masked, shortlist, chat_for(masked, shortlist, offered, settings))


def _gist(query: Query) -> tuple[object, ...]:
    """All but its confidences."""
    return query.text, intent_of(query.understanding), list(query.understanding.slots)
