"""Cut a message into requests, and copy in what each one leaves unsaid."""

from typing import TYPE_CHECKING

from tachy import Copy, Edit, Message, Nlu, Part, Query, hookimpl
from tachy_split.settings import SplitSettings

if TYPE_CHECKING:
    import click

    from tachy_split.plan import Plan


class SplitPlugin:
    Settings = SplitSettings
    needs_intents = False  # its review asks only about messages that were cut or completed

    @hookimpl
    def setup(self, settings: SplitSettings) -> None:
        from tachy_split.splitter import Splitter

        self._splitter = Splitter(settings)

    @hookimpl
    def split(self, messages: list[Message]) -> list[list[Part]]:
        """One pass of the tagger serves both stages, so its plan is kept for `rewrite`."""
        plans = self._splitter.plan(messages)
        for message, plan in zip(messages, plans, strict=True):
            message.state[__name__] = plan
        return [plan.parts for plan in plans]

    @hookimpl
    def rewrite(self, query: Query) -> list[Edit | Copy] | None:
        plan: Plan = query.message.state[__name__]
        return plan.rewrites_within(query.start, query.end) or None

    @hookimpl
    def review(self, messages: list[Message], nlu: Nlu, settings: SplitSettings) -> list[list[Query] | None]:
        from tachy_split.review import all_reviewed

        return all_reviewed(messages, nlu, settings)

    @hookimpl
    def commands(self) -> "list[click.Command]":
        import click

        from tachy_split.training.command import split

        return [click.Group("train", [split])]
