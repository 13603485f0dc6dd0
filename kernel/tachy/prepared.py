"""A message on its way to an NLU that the caller asks itself."""

from collections.abc import Iterable

from tachy.answers import accept
from tachy.chain import Chain
from tachy.message import Message
from tachy.report import place, report
from tachy.results import Result
from tachy.values import Span, Understanding


class Prepared:
    """A message that waits for the caller's own NLU. `texts` holds each query as that NLU should see it."""

    def __init__(self, message: Message, chain: Chain) -> None:
        self._message, self._chain = message, chain
        self._seen = [query.aligned for query in message.queries]
        self.texts = [seen.text for seen in self._seen]

    def preview(self) -> Result:
        """The result so far, without intents."""
        return report(self._message, trace=False)

    def locate(self, number: int, start: int, end: int) -> Span | None:
        """The range of the original message behind a range of `texts[number]`; None if it came from the context."""
        first, last, _ = place(self._message.queries[number], *self._seen[number].to_original(start, end))
        return None if first is None or last is None else Span(first, last)

    def finish(self, answers: Iterable[Understanding | None]) -> Result:
        """Take an answer for each of `texts`, with offsets into that text, and run the `amend` hooks. Call it once."""
        message = self._message
        for query, answer in zip(message.queries, answers, strict=True):
            accept("understand", query, answer or Understanding())
        self._chain.amend(message.queries, trace=False)
        if message.refusal:
            raise message.refusal
        return self.preview()
