"""Have the LLM word tachy's own sentences. The bot's replies are never touched."""

import asyncio
import re
import unicodedata
from typing import Any

import msgspec

from tachy import Reply
from tachy_llm.acts import REQUEST, Act, act_of
from tachy_llm.attempts import attempt
from tachy_llm.chats import PROMPTS, TEXT, Chat, instructions, question, record
from tachy_llm.client import Client
from tachy_llm.errors import NoAnswerError
from tachy_models.language import NEGATIONS

ANSWER_TOKENS = 250
MOST_GROWTH = 2  # times as many characters as the plain sentence
# Words and plain punctuation. A number, a link, markup or a second line is none of them.
_PROSE = re.compile(r"(?:[^\W\d_]|[ ,;…–-]|[.!?:]+(?= |\Z))+")
_WORD = re.compile(r"\w+")


class Worded(msgspec.Struct):
    text: str


class Wording:
    def __init__(self, client: Client, style: str, seconds: float) -> None:
        self._client = client
        self._seconds = seconds
        self._instructions: str = PROMPTS["reply"]["task"]
        if style:
            self._instructions += PROMPTS["reply"]["style"] + style

    async def reword(self, replies: list[Reply]) -> list[Reply]:
        own = [said for reply in replies if reply.query is None for said in reply.messages]
        await asyncio.gather(*map(self._reword, own))
        return replies

    async def _reword(self, said: dict[str, Any]) -> None:
        act = act_of(said["text"]) if isinstance(said.get("text"), str) else None
        if act:
            text, _ = await attempt("reply", self._worded(act), self._seconds)
            said["text"] = text or said["text"]

    async def _worded(self, act: Act) -> tuple[str, bool]:
        slots = act.pronouns | ({"request": REQUEST} if act.request else {})
        turns = [instructions(self._instructions), question({"act": act.name, "plain": act.plain, "slots": slots})]
        answer = await self._client.ask(Chat(turns, record({"text": TEXT}), ANSWER_TOKENS), Worded)
        text = unicodedata.normalize("NFC", answer.text).strip()
        _check(text, act)
        return text.replace(REQUEST, act.request or ""), text != act.plain


def _check(text: str, act: Act) -> None:
    if text.count(REQUEST) != act.plain.count(REQUEST):
        raise NoAnswerError("refused", "the request does not survive")
    rest = text.replace(REQUEST, " ").lower()
    for pronoun in act.pronouns.values():
        if not re.search(rf"\b{re.escape(pronoun)}\b", rest):
            raise NoAnswerError("refused", "a pronoun does not survive")
        rest = rest.replace(pronoun, pronoun.replace("/", " "))
    if len(text) > MOST_GROWTH * len(act.plain) or not _PROSE.fullmatch(rest):
        raise NoAnswerError("refused", "it adds something")
    if "?" in text or _denies(text) != _denies(act.plain):
        raise NoAnswerError("refused", "it changes the kind of sentence")


def _denies(text: str) -> bool:
    return not NEGATIONS.isdisjoint(_WORD.findall(text.lower()))
