"""Put the page together from its files."""

from importlib.resources import files
from string import Template

_SCRIPTS = ("elements.js", "result.js", "conversation.js", "main.js")
_WITH_BOT = (
    "Send gives a message to your bot, which acts on it as it would for a customer. "
    "An answer to the bot's own question goes as typed."
)
_WITHOUT_BOT = "There is no bot to reply here. Send a message, and the next one is read with it in mind."


def playground_page(*, has_bot: bool) -> str:
    return Template(_read("page.html")).substitute(
        style=_read("style.css"),
        script="\n".join(map(_read, _SCRIPTS)),
        invitation=_WITH_BOT if has_bot else _WITHOUT_BOT,
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
