"""Run the hooks over a batch of messages, in order.

pluggy would call every implementation on the same input and lose all results to one exception,
so the kernel calls them itself, one after another.
"""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

from tachy.errors import TachyError
from tachy.hookspecs import CLEANING, MESSAGE_HOOKS, Stage
from tachy.message import Message, Query
from tachy.nlu import Nlu
from tachy.results import Reply, Result
from tachy.steps import Step
from tachy.values import Part


class Chain:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = {hook: [step for step in steps if step.hook == hook] for hook in MESSAGE_HOOKS}
        self._cleaning = [step for hook in CLEANING for step in self.steps[hook]]

    def run(self, messages: list[Message], last: Stage) -> None:
        """Run the stages up to `last`, or up to `rewrite` if that comes first."""
        if last in CLEANING:
            for hook in CLEANING[: CLEANING.index(last) + 1]:
                for step in self.steps[hook]:
                    step.run(messages)
            return
        for step in self._cleaning:
            step.run(messages)
        self._split(messages)
        if last != "split":
            for step in self.steps["rewrite"]:
                step.run(queries_of(messages))

    def _split(self, messages: list[Message]) -> None:
        """A blank message has no queries; any other has at least one."""
        spoken = [message for message in messages if message.aligned.text.strip()]
        for message in spoken:
            message.parts = [Part(0, len(message.aligned.text))]
        for step in self.steps["split"]:
            step.run(spoken)
        for message in spoken:
            for part in message.parts:
                trimmed = message.trimmed(part)
                if trimmed:
                    message.queries.append(Query(message, trimmed))
            if not message.queries:
                message.queries.append(Query(message, Part(0, len(message.text))))

    def prepare(self, queries: list[Query]) -> None:
        """Make the NLU's copy of each query that has none."""
        fresh = [query for query in queries if query.nlu_copy is None]
        for query in fresh:
            if query.real.changes:
                query.aligned = query.real.slice(0, len(query.real.text))
        for step in self.steps["prepare"]:
            step.run(fresh)
        for query in fresh:
            query.nlu_copy = query.aligned
            query.aligned = query.real

    def understand(self, nlus: Sequence[Step], queries: list[Query]) -> None:
        """Ask each NLU in turn about the queries that still have no intent, and then amend the answers."""
        self.prepare(queries)
        for query in queries:
            query.aligned = query.nlu_copy or query.real
        unanswered = queries
        for step in nlus:
            step.run(unanswered)
            unanswered = [query for query in unanswered if not query.understanding.intent]
        for query in queries:
            query.aligned = query.real
            query.is_understood = bool(query.understanding.intent) or not _was_cut_short(query.message)
        for step in self.steps["amend"]:
            step.run(queries)

    def review(self, nlus: Sequence[Step], messages: list[Message], *, are_understood: bool) -> None:
        """`nlus` is empty where no NLU may be asked."""
        reviews = [step for step in self.steps["review"] if are_understood or not step.needs_intents]
        if not reviews:
            return
        nlu = Nlu(
            partial(self.run, last="protect"),
            self.prepare,
            partial(self.understand, nlus),
            is_available=bool(nlus),
            has_side_effects=any(step.has_side_effects for step in nlus),
            is_stand_in=any(step.is_stand_in for step in nlus),
        )
        for step in reviews:
            before = {message: message.queries for message in messages}
            step.run(messages, {"nlu": nlu})
            if are_understood:
                revised = {message: queries for message, queries in before.items() if message.queries != queries}
                self._understand_revised(nlus, step, revised)

    def _understand_revised(self, nlus: Sequence[Step], review: Step, before: dict[Message, list[Query]]) -> None:
        """If the NLU fails on a review's new queries, the earlier ones stand."""
        fresh = [query for query in queries_of(list(before)) if not query.is_understood]
        self.understand(nlus, fresh)
        for query in fresh:
            if not query.is_understood:
                query.message.queries = before[query.message]
                review.fail(query.message, TachyError("its new queries could not be understood"))

    def reply(self, message: Message, result: Result) -> None:
        for step in self.steps["reply"]:
            # Each hook gets a copy, so that one which fails halfway has changed nothing.
            replies = [Reply(reply.query, deepcopy(reply.messages)) for reply in message.replies]
            step.run([message], {"replies": replies, "result": result, "session": message.session})


def queries_of(messages: list[Message]) -> list[Query]:
    return [query for message in messages for query in message.queries]


def _was_cut_short(message: Message) -> bool:
    """Whether a failure, rather than the NLU's judgement, may be why a query has no intent."""
    return bool(message.refusal) or any(failure.hook == "understand" for failure in message.failures)
