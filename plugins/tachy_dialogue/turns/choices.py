"""Tell buttons that the bot waits on from those that it merely suggests."""

import re
from collections.abc import Sequence

from tachy_dialogue.language import phrases
from tachy_dialogue.said import Said, open_question, text_of
from tachy_dialogue.turns.policy import Policy
from tachy_dialogue.words import Words

_INTENT = re.compile(r"/([^{@\s]+)")


def are_suggestions(messages: Sequence[Said], policy: Policy) -> bool:
    """For one turn's messages, some of which have buttons. Where the stories know their intents, those decide."""
    buttons = [button for said in messages for button in _plain_buttons(said)]
    payloads = [str(button.get("payload") or "") for button in buttons if not button.get("url")]
    if buttons and not payloads:
        return True  # they are all links
    intents = [match[1] if (match := _INTENT.match(payload)) else "" for payload in payloads]
    if intents and policy.intents.issuperset(intents):
        return policy.openers.issuperset(intents)
    if any(map(_is_an_answer, buttons)) or open_question(messages):
        return False
    text = Words(" ".join(map(text_of, messages)))
    if phrases("replies.closings", "replies.suggestions").are_in(text):
        return True
    return bool(buttons) and not phrases("replies.choosing").are_in(text)


def _plain_buttons(said: Said) -> list[Said]:
    """Those in a platform's own payload cannot be read."""
    listed = [said.get("buttons"), said.get("quick_replies")]
    return [button for buttons in listed if isinstance(buttons, list) for button in buttons if isinstance(button, dict)]


def _is_an_answer(button: Said) -> bool:
    title = Words(str(button.get("title") or ""))
    return bool(title.keys) and phrases("answers.yes", "answers.no").matches(title, title.all())
