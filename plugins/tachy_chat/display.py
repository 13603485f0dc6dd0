"""One message's outcome, laid out for reading."""

import json
from typing import Any

from click import style

from tachy_toolkit.terminal import printable

_INDENT = " " * len("bot: ")
_SHOWN_APART = ("recipient_id", "text", "buttons")


def buttons_in(answer: dict[str, Any]) -> list[dict[str, Any]]:
    return [button for said in answer.get("replies", ()) for button in _buttons(said)]


def _buttons(said: dict[str, Any]) -> list[dict[str, Any]]:
    buttons = said.get("buttons")
    return [button for button in buttons if isinstance(button, dict)] if isinstance(buttons, list) else []


def lines_for(answer: dict[str, Any]) -> list[str]:
    lines = [_query_line(query) for query in answer.get("queries", ())]
    lines += [style(_INDENT + printable(f"sent: {text}"), dim=True) for text in _changed_turns(answer)]
    number = 0
    for said in answer.get("replies", ()):
        parts = str(said.get("text") or "").splitlines()
        parts += [f"({key}: {_plain(value)})" for key, value in said.items() if key not in _SHOWN_APART]
        for button in _buttons(said):
            number += 1
            parts.append(f"[/{number}] {button.get('title')}")
        lines.append(style("bot: ", fg="cyan", bold=True) + f"\n{_INDENT}".join(map(printable, parts)))
    state = answer.get("state", {})
    facts = [f"{slot}={_plain(value)}" for slot, value in state.get("slots", {}).items()]
    facts += [f"{slot}?" for slot in state.get("requested", ())]
    if facts:
        lines.append(style(_INDENT + printable(f"state: {', '.join(facts)}"), dim=True))
    lines += [style(_INDENT + printable(f"held: {text}"), dim=True) for text in answer.get("held", ())]
    return lines


def _changed_turns(answer: dict[str, Any]) -> list[str]:
    """What the bot was sent, unless that was just the message."""
    sent: list[str] = answer.get("sent", [])
    return [] if sent == [answer.get("message")] else sent


def _query_line(query: dict[str, Any]) -> str:
    intent = query["intent"]["name"] if query["intent"] else "no intent"
    return f"{_INDENT}{printable(query['text'])}  {style(printable(f'({intent})'), fg='cyan')}"


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
