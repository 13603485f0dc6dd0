"""The parts of any prompt: turns, data that cannot pass for instructions, and schemas."""

import json
import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

PROMPTS: dict[str, Any] = tomllib.loads(files(__package__).joinpath("data/prompts.toml").read_text(encoding="utf-8"))
# A tokenizer that knows no Vietnamese comes near these. Others need fewer tokens.
CHARACTERS_PER_TOKEN = 3
TOKENS_PER_ACCENT = 2  # more, for each character that is not ASCII
TOKENS_PER_TURN = 5  # for its role and its end
Turn = dict[str, str]
Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
# Servers read `<|im_end|>` or `[INST]` in a text as the chat's own markers. Half an emoji is no valid UTF-8.
_UNSAFE = re.compile(r"[<\[\u2028\u2029\ud800-\udfff]")


class Chat(NamedTuple):
    turns: list[Turn]
    schema: Schema
    answer_tokens: int


def as_data(value: Any) -> str:
    """One line of JSON, whose strings can end neither themselves nor the turn."""

    def escaped(string: re.Match[str]) -> str:
        return _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", string[0])

    return _JSON_STRING.sub(escaped, json.dumps(value, ensure_ascii=False))


def instructions(text: str) -> Turn:
    return {"role": "system", "content": text}


def question(value: Any) -> Turn:
    return {"role": "user", "content": as_data(value)}


def answer(value: Any) -> Turn:
    return {"role": "assistant", "content": as_data(value)}


def tokens_in(turns: Iterable[Turn]) -> int:
    """An estimate, since the server's tokenizer is unknown."""
    tokens = 0
    for turn in turns:
        text = turn["content"]
        accents = len(text) - len(text.encode("ascii", "ignore"))
        tokens += TOKENS_PER_TURN + len(text) // CHARACTERS_PER_TOKEN + TOKENS_PER_ACCENT * accents
    return tokens


def record(properties: dict[str, Schema]) -> Schema:
    """An object in the form that strict servers demand: every key is required, and no other is allowed."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def one_of(names: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(names)}
