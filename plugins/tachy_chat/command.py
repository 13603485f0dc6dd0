"""`tachy chat`."""

import dataclasses
import json
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import click

from tachy import Config, TachyError
from tachy.options import config_options
from tachy_toolkit.options import nlu_option, upstream_option, vocabulary_option
from tachy_toolkit.terminal import BAD_RECORDS, printable, show, warn

PLUGINS = ("dialogue", "turns", "replies")
_PRESS = re.compile(r"/(\d{1,3})")


@click.command(short_help="Try a conversation at the terminal.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each message.")
@upstream_option
@nlu_option
@vocabulary_option
@config_options
def chat(as_json: bool, config: Config) -> None:
    """Hold a conversation, one message a line, until the input ends.

    Alone, it shows each message's requests and the state; a line that starts with > is what the bot would have asked.
    With --upstream, the bot answers as it would through `tachy serve`; /1 presses its first button.
    """
    from tachy_chat.display import buttons_in, lines_for
    from tachy_chat.partners import partner_for

    buttons: list[dict[str, Any]] = []
    has_failed = False
    with closing(partner_for(_with_dialogue(config))) as partner:
        for text in _messages(echo=not as_json):
            try:
                answer = partner.answer(_pressed(text, buttons))
            except TachyError as error:
                answer = {"error": str(error)}
            buttons = buttons_in(answer) or buttons
            for error_text in _errors_in(answer):
                has_failed = True
                warn(f"Error: {error_text}")
            if as_json:
                click.echo(json.dumps(answer, ensure_ascii=False, default=str).encode(errors="backslashreplace"))
            else:
                show("".join(f"{line}\n" for line in lines_for(answer)))
    if has_failed:
        raise SystemExit(BAD_RECORDS)


def _errors_in(answer: dict[str, Any]) -> list[str]:
    failures = [failure["message"] for failure in answer.get("errors", ())]
    return [*failures, answer["error"]] if "error" in answer else failures


def _with_dialogue(config: Config) -> Config:
    """All three plugins are on, unless the configuration makes its own choice of them."""
    if config.plugins is not None or any(name in config.settings for name in PLUGINS):
        return config
    return dataclasses.replace(config, settings={name: {} for name in PLUGINS} | dict(config.settings))


def _messages(*, echo: bool) -> Iterator[str]:
    """Lines that come from a file are shown as if they had been typed."""
    prompt = click.style("you: ", bold=True)
    is_typed = sys.stdin.isatty()
    while True:
        if is_typed:
            click.echo(prompt, nl=False, err=True)
        line = sys.stdin.buffer.readline()
        if not line:
            return
        try:
            text = line.decode("utf-8-sig").strip()
        except UnicodeDecodeError as error:
            raise click.ClickException("the input is not UTF-8 text") from error
        if text and echo and not is_typed:
            show(f"{prompt}{printable(text)}\n")
        if text:
            yield text


def _pressed(text: str, buttons: list[dict[str, Any]]) -> str:
    press = _PRESS.fullmatch(text)
    if press is None:
        return text
    if not 1 <= int(press[1]) <= len(buttons):
        raise TachyError(f"there is no button {press[1]}")
    button = buttons[int(press[1]) - 1]
    return str(button.get("payload") or button.get("title"))
