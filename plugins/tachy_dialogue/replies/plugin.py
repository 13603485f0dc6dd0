"""The `replies` plugin."""

from dataclasses import dataclass, field

from tachy import Config, Message, Reply, Session, hookimpl


@dataclass(frozen=True)
class RepliesSettings:
    say: dict[str, str] = field(default_factory=dict)  # an example of each act that the owner words otherwise
    fallbacks: list[str] = field(default_factory=list)  # the bot's texts for what it does not understand


class RepliesPlugin:
    Settings = RepliesSettings
    opt_in = True
    priority = 820  # after `dialogue` has heard the replies in their first order

    @hookimpl
    def setup(self, settings: RepliesSettings, config: Config) -> None:
        from tachy_dialogue.fitted import POLICY, read_fitted
        from tachy_dialogue.turns.policy import Policy
        from tachy_dialogue.voice import Voice

        policy = read_fitted(config, POLICY, Policy) or Policy()
        self._fallbacks = {*settings.fallbacks, *policy.fallbacks}
        self._voice = Voice(settings.say)

    @hookimpl
    def reply(self, replies: list[Reply], message: Message, session: Session | None) -> list[Reply]:
        from tachy_dialogue.replies.merging import merge
        from tachy_dialogue.said import text_of
        from tachy_dialogue.voice import listen

        session = session or Session()  # without one, this exchange alone shows the pronouns
        listen(session, message.text, [text_of(said) for reply in replies if reply.query for said in reply.messages])
        return merge(replies, self._fallbacks, lambda parts: self._voice.say("not_understood", session, parts))
