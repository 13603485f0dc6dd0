"""Run the pipeline on a message, and fall back on the original wherever its queries cannot be trusted."""

import logging
from collections.abc import Sequence
from functools import partial

from tachy import Failure, Prepared, Reply, RequiredPluginError, Session, TachyError
from tachy_dialogue.replies.plugin import RepliesSettings
from tachy_dialogue.turns.planner import Planner
from tachy_dialogue.turns.settings import TurnsSettings
from tachy_dialogue.voice import Voice
from tachy_models.words import is_payload
from tachy_proxy.asking import RemoteNlu
from tachy_proxy.deployment import Deployment
from tachy_proxy.metrics import Metrics
from tachy_proxy.runner import Runner

log = logging.getLogger("tachy")
_AFTER_THE_TEXT = ("understand", "amend", "session")  # a failure in these casts no doubt on the queries
_WARM_UP = "khoi dong va kiem trra"  # the first typo builds an index


class Preprocessor:
    def __init__(self, deployment: Deployment, metrics: Metrics) -> None:
        self.metrics = metrics
        self.pipeline = deployment.new_pipeline()
        self.runner = Runner(self.pipeline)
        self.has_required_plugins = bool(self.pipeline.required)
        # Shadow mode changes nothing, so it leaves the replies alone too.
        self.edits_replies = bool(self.pipeline.names("reply")) and not deployment.settings.shadow
        config = deployment.config
        running = self.pipeline.names("review", "reply")
        self.planner = Planner(config.settings_for("turns", TurnsSettings), config) if "turns" in running else None
        has_voice = "turns" in running or "replies" in running
        self.voice = Voice(config.settings_for("replies", RepliesSettings).say) if has_voice else None
        self.pipeline.prepare(_WARM_UP)

    async def process(
        self, text: str, session: Session | None, nlu: RemoteNlu | None, *, wants_intents: bool
    ) -> Prepared:
        """The message's queries, finished; or the message as it came, unfinished.

        The NLU is asked only if the caller or a review wants intents.
        """
        if not text.strip():
            return await self.untouched(text, session, "blank")
        if is_payload(text):
            return await self.untouched(text, session, "payload")
        try:
            prepared = await self.runner.prepare(text, session)
        except RequiredPluginError:
            raise
        except Exception as error:
            log.error("preprocessing failed with %s; the original is forwarded", type(error).__name__)
            return await self.untouched(text, session, "failure")
        is_sound = not prepared.errors and await self._finish(prepared, nlu, wants_intents)
        self._report(prepared.errors)
        if not is_sound:
            prepared.discard()
            return await self.untouched(text, session, "failure")
        return prepared

    async def _finish(self, prepared: Prepared, nlu: RemoteNlu | None, wants_intents: bool) -> bool:
        """Whether its queries can be sent."""
        answers = None
        if nlu and wants_intents:
            answers = await nlu.understand(prepared.texts)
        elif nlu and self.pipeline.needs_intents and not nlu.has_side_effects:
            try:
                answers = await nlu.understand(prepared.texts)
            except TachyError as error:
                log.warning("the NLU could not be asked for a review: %s", error)
                return False
        await self.runner.finish(prepared, nlu, answers)
        return all(failure.hook in _AFTER_THE_TEXT for failure in prepared.errors)

    async def untouched(self, text: str, session: Session | None, reason: str) -> Prepared:
        """Required plugins, such as a mask, see even this."""
        self.metrics.untouched.labels(reason).inc()
        return await self._only_required(text, session)

    async def visible_text(self, text: str, session: Session | None) -> str:
        """The message as it was typed, but for what a required plugin hides from the bot."""
        if not self.has_required_plugins:
            return text
        visible = " ".join((await self._only_required(text, session)).texts)
        return text if visible == text.strip() else visible

    async def _only_required(self, text: str, session: Session | None) -> Prepared:
        return await self.runner.run(partial(self.pipeline.prepare, text, session=session, untouched=True))

    async def reply(self, prepared: Prepared, replies: list[Reply]) -> list[Reply]:
        """The bot's replies as the `reply` hooks leave them."""
        earlier = len(prepared.errors)
        replies = await self.runner.run(partial(prepared.reply, replies))
        self._report(prepared.errors[earlier:])
        return replies

    def _report(self, failures: Sequence[Failure]) -> None:
        """A failure's own message may quote the customer, so it is not logged."""
        self.metrics.count_failures(failures)
        for failure in failures:
            log.warning("%s failed in `%s`", failure.plugin, failure.hook)
