"""A message on its way to an NLU or a bot that the caller asks itself."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from tachy.chain import Chain
from tachy.errors import TachyError, UsageError
from tachy.message import Message, Query
from tachy.report import conclude, place, report
from tachy.results import Failure, Reply, Result
from tachy.session import Checkpoint
from tachy.steps import Extras, Step
from tachy.understanding import checked_understanding
from tachy.values import Span, Understanding

Ask = Callable[[list[str]], Sequence[Understanding | None]]


class Route(NamedTuple):
    """The hooks that remain for a prepared message."""

    chain: Chain
    nlus_before: list[Step]  # the `understand` hooks on each side of the caller's NLU
    nlus_after: list[Step]
    replying: Chain  # every plugin sees the replies, even to a message that went untouched
    is_turn: bool  # whether the session remembers the message


class _CallersNlu(Step):
    """Takes its turn among the `understand` hooks."""

    name = "upstream"
    hook = "understand"

    def __init__(self, given: dict[Query, Understanding], ask: Ask | None, has_side_effects: bool) -> None:
        self._given = given
        self._ask = ask
        self.has_side_effects = has_side_effects

    def answers(self, items: Sequence[Query], extras: Extras) -> Sequence[Any]:
        if self._ask is None or all(query in self._given for query in items):
            return [self._given.get(query) for query in items]
        try:
            answers = list(self._ask([query.text for query in items]))
            if len(answers) != len(items):
                raise UsageError(f"`ask` gave {len(answers)} answers for {len(items)} texts")
        except Exception as error:
            return [error] * len(items)
        return answers


class Prepared:
    """A message that waits for the caller's own NLU."""

    def __init__(self, message: Message, route: Route, checkpoint: Checkpoint | None) -> None:
        self._message = message
        self._route = route
        self._checkpoint = checkpoint
        self._result: Result | None = None
        self.texts = self._nlu_texts()  # each query as that NLU should see it; a review may change them in `finish`

    @property
    def is_finished(self) -> bool:
        return self._result is not None

    @property
    def errors(self) -> list[Failure]:
        """The plugins that have failed on it so far."""
        return self._message.failures

    def preview(self) -> Result:
        """The result so far. Before `finish`, it has no intents."""
        return self._result or report(self._message)

    def locate(self, number: int, start: int, end: int) -> Span | None:
        """The range of the original message behind a range of `texts[number]`; None if it came from the context."""
        query = self._message.queries[number]
        seen = query.nlu_copy or query.real
        (first, last), _ = place(query, *seen.to_original(start, end))
        return None if first is None or last is None else Span(first, last)

    def finish(
        self,
        answers: Iterable[Understanding | None] | None = None,
        *,
        ask: Ask | None = None,
        has_side_effects: bool = False,
    ) -> Result:
        """Take an answer for each of `texts`, with offsets into that text, and run the remaining hooks. Call it once.

        `ask` answers a list of further texts, for `review` hooks; `has_side_effects` describes it.
        Without `answers`, only the reviews that need no intents run.
        """
        if self.is_finished:
            raise UsageError("this message is finished already")
        message = self._message
        chain = self._route.chain
        given = {} if answers is None else self._checked(answers)
        nlus = [*self._route.nlus_before, _CallersNlu(given, ask, has_side_effects), *self._route.nlus_after]
        if answers is not None:
            chain.understand(nlus, message.queries)
        chain.review(nlus if ask else [], [message], are_understood=answers is not None)
        chain.prepare(message.queries)
        conclude(message, self._checkpoint, is_turn=self._route.is_turn)
        self.texts = self._nlu_texts()
        self._result = report(message)
        return self._result

    def reply(self, replies: Iterable[Reply]) -> list[Reply]:
        """Run the `reply` hooks over what the bot answered. One that fails is named in `errors`."""
        self._message.replies = list(replies)
        self._route.replying.reply(self._message, self.preview())
        conclude(self._message, self._checkpoint, is_turn=False)
        return list(self._message.replies)

    def discard(self) -> None:
        """Put the session back as it was before this message."""
        if self._checkpoint:
            self._checkpoint.restore()

    def _nlu_texts(self) -> list[str]:
        return [(query.nlu_copy or query.real).text for query in self._message.queries]

    def _checked(self, answers: Iterable[Understanding | None]) -> dict[Query, Understanding]:
        answers = list(answers)
        if len(answers) != len(self.texts):
            raise UsageError(f"there are {len(answers)} answers for {len(self.texts)} texts")
        try:
            return {
                query: checked_understanding(answer or Understanding(), len(text))
                for query, text, answer in zip(self._message.queries, self.texts, answers, strict=True)
            }
        except (TypeError, ValueError, AttributeError) as error:
            raise TachyError(f"bad answer: {error}; give an Understanding, or None") from error
