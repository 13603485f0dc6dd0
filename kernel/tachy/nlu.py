"""The NLU in use, as a `review` hook sees it."""

from collections.abc import Callable, Iterable, Sequence

from tachy.aligned import AlignedText
from tachy.errors import TachyError, UsageError, WrongTypeError
from tachy.limits import MAX_PARSE_LENGTH, length_error
from tachy.message import Message, Query
from tachy.values import Part, Understanding


class Nlu:
    """Whichever NLU is in use: the plugins with an `understand` hook, or the bot behind the proxy.

    Everything asked goes through `prepare` and `amend` like any query, so a mask still hides what it must.
    """

    def __init__(
        self,
        protect: Callable[[list[Message]], None],
        prepare: Callable[[list[Query]], None],
        understand: Callable[[list[Query]], None],
        *,
        is_available: bool,
        has_side_effects: bool,
        is_stand_in: bool,
    ) -> None:
        self._protect = protect
        self._prepare = prepare
        self._understand = understand
        self.is_available = is_available  # false when the caller wants no NLU, as in `split`
        self.has_side_effects = has_side_effects  # asking is billed, logged or acted on
        self.is_stand_in = is_stand_in  # it is a general model, which does not know this bot's intents

    @property
    def is_free(self) -> bool:
        """Whether it can be asked, and asking leaves no mark."""
        return self.is_available and not self.has_side_effects

    def understand(self, queries: Iterable[Query]) -> list[Understanding]:
        """Each query's answer. Those that have none yet are asked about in one batch, and keep it."""
        queries = list(queries)
        fresh = list(dict.fromkeys(query for query in queries if not query.is_understood))
        if fresh and not self.is_available:
            raise UsageError("there is no NLU to ask here; check `nlu.is_available` first")
        self._understand(fresh)
        for query in fresh:
            if not query.is_understood:
                causes = "; ".join(failure.message for failure in query.message.failures)
                raise TachyError(f"the NLU could not be asked: {causes}")
        return [query.understanding for query in queries]

    def ask(self, texts: Sequence[str]) -> list[Understanding]:
        """An answer for each text, from one batch. The texts are neither corrected nor split."""
        return self.understand(self._queries_of(texts))

    def prepare(self, texts: Sequence[str]) -> list[AlignedText]:
        """Each text as the `prepare` hooks leave it, for a review that sends it to a service of its own."""
        queries = self._queries_of(texts)
        self._prepare(list(dict.fromkeys(queries)))
        for query in queries:
            if query.message.failures:
                raise TachyError(f"a text could not be prepared: {query.message.failures[0].message}")
        return [query.nlu_copy or query.real for query in queries]

    async def understand_async(self, queries: Iterable[Query]) -> list[Understanding]:
        """`understand`, for an `async def` hook."""
        import asyncio

        return await asyncio.to_thread(self.understand, queries)

    async def ask_async(self, texts: Sequence[str]) -> list[Understanding]:
        """`ask`, for an `async def` hook."""
        import asyncio

        return await asyncio.to_thread(self.ask, texts)

    def _queries_of(self, texts: Sequence[str]) -> list[Query]:
        """Equal texts share a query."""
        if isinstance(texts, str):
            raise WrongTypeError("give the NLU a list of texts, not one string")
        for text in texts:
            error = length_error(text, MAX_PARSE_LENGTH, "a text for the NLU")
            if error:
                raise error
        messages = {text: Message(text) for text in texts}
        self._protect(list(messages.values()))
        queries = {text: Query(message, Part(0, len(text))) for text, message in messages.items()}
        return [queries[text] for text in texts]
