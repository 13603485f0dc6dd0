"""The one place that decides what a bot is sent for a message: which turns, in which order, and what is held."""

from collections.abc import Callable
from typing import NamedTuple

from tachy import ParsedQuery, Prepared, Reply, Session, TachyError
from tachy_proxy.preprocessing import Preprocessor
from tachy_proxy.turns.bot import Bot, Said, Status, Turn
from tachy_proxy.turns.held import Offers, is_press, offers_choice


class Request(NamedTuple):
    """Something to send as one turn."""

    query: ParsedQuery | None
    shown: str  # as the customer would read it
    sent: str  # as the bot gets it


class Exchange:
    """One message from a customer. `say` takes each message that the customer is to see."""

    def __init__(
        self, bot: Bot, preprocessor: Preprocessor, offers: Offers, session: Session | None, say: Callable[[Said], None]
    ) -> None:
        self._bot = bot
        self._preprocessor = preprocessor
        self._offers = offers
        self._session = session
        self._say = say
        self._known_status: Status | None = None
        self._pending: list[Request] = []
        self._replies: list[Reply] = []
        self.sent: list[str] = []  # the turns that the bot has answered

    @property
    def has_taken_a_turn(self) -> bool:
        return bool(self.sent)

    @property
    def unsent(self) -> list[str]:
        return [request.shown for request in self._pending]

    async def run(self, text: str, leave_alone: str | None) -> None:
        """With `leave_alone`, which names a reason, the message goes as one turn and unchanged."""
        self._offers.listen(self._session, text)
        if is_press(text):
            request = await self._pressed(text)
            if request is None:
                return
            text = request
        prepared = await self._plan(text, leave_alone)
        original = await self._preprocessor.visible_text(text, self._session)
        try:
            await self._take_turns(original)
        except TachyError:
            if self.has_taken_a_turn:  # those turns took effect, so their replies must not be lost
                await self._say_edited_replies(prepared)
            raise
        await self._say_edited_replies(prepared)

    async def _pressed(self, payload: str) -> str | None:
        """The request behind a held request's button, if the bot can take it now."""
        request = await self._offers.request_behind(self._bot, payload)
        if request is None:
            self._say(self._offers.sentence(self._bot, self._session, "expired"))
            return None
        if await self._status() in (Status.WAITING, Status.UNKNOWN):
            for notice in await self._offers.too_early(self._bot, self._session, request):
                self._say(notice)
            return None
        return request

    async def _plan(self, text: str, leave_alone: str | None) -> Prepared:
        """Settle which requests are pending."""
        prepared = await self._read(text, leave_alone)
        self._pending = requests_in(text, prepared)
        return prepared

    async def _read(self, text: str, leave_alone: str | None) -> Prepared:
        """A message is changed only if the bot is free. One that needs no change costs no question to the bot."""
        preprocessor = self._preprocessor
        nlu = self._bot.nlu
        if leave_alone:
            prepared = await preprocessor.untouched(text, self._session, leave_alone)
        else:
            prepared = await preprocessor.process(text, self._session, nlu, wants_intents=False)
        if prepared.is_finished:
            if prepared.texts == [text.strip()] or await self._status() is Status.FREE:
                preprocessor.metrics.count(prepared.preview())
                return prepared
            self._forget(prepared, await self._status())
            prepared = await preprocessor.untouched(text, self._session, await self._status())
        await preprocessor.runner.finish(prepared, nlu, None)
        return prepared

    def _forget(self, prepared: Prepared, status: Status) -> None:
        """A reading that the bot is not sent leaves no mark on the session."""
        prepared.discard()

    async def _take_turns(self, original: str) -> None:
        number = 0
        while self._pending:
            request = self._pending.pop(0)
            number += 1
            replies = await self._send(request, Turn(request.sent, original, number, self.unsent))
            if self._pending and await self._must_hold(replies):
                await self._hold()

    async def _must_hold(self, replies: list[Said]) -> bool:
        """Whether the bot would take the next request as the answer to what it has just said."""
        return any(map(offers_choice, replies)) or await self._status() is not Status.FREE

    async def _hold(self) -> None:
        """Offer the pending requests as buttons."""
        notices = await self._offers.held(self._bot, self._session, self.unsent)
        self._pending = []
        self._tell(*notices)

    def _tell(self, *notices: Said) -> None:
        """Say something of tachy's own."""
        self._replies.append(Reply(None, list(notices)))
        if not self._preprocessor.edits_replies:
            for notice in notices:
                self._say(notice)

    async def _send(self, request: Request, turn: Turn) -> list[Said]:
        """`reply` hooks see all the replies together, so with them nothing is said before the last turn."""
        is_said_at_once = not self._preprocessor.edits_replies and not self._bot.shows_its_replies
        self._known_status = None
        replies: list[Said] = []
        try:
            async for said in self._bot.send(turn):
                replies.append(said)
                if is_said_at_once:
                    self._say(said)
        except TachyError:
            if replies:
                self._note_turn(request, replies)
            raise
        self._note_turn(request, replies)
        return replies

    def _note_turn(self, request: Request, replies: list[Said]) -> None:
        self.sent.append(request.sent)
        self._replies.append(Reply(request.query, replies))
        self._offers.listen(self._session, replies=replies)

    async def _say_edited_replies(self, prepared: Prepared) -> None:
        if self._preprocessor.edits_replies:
            for reply in await self._preprocessor.reply(prepared, self._replies):
                for said in reply.messages:
                    self._say(said)

    async def _status(self) -> Status:
        """The bot is asked at most once between two turns."""
        if self._known_status is None:
            self._known_status = await self._bot.status()
        return self._known_status


def requests_in(text: str, prepared: Prepared) -> list[Request]:
    """In the order of the queries, which a `review` hook may set. An unchanged message keeps even its outer blanks."""
    queries = prepared.preview().queries
    if not queries:
        return [Request(None, text, text)]
    if prepared.texts == [text.strip()]:
        return [Request(queries[0], text, text)]
    return [Request(query, query.text, sent) for query, sent in zip(queries, prepared.texts, strict=True)]
