"""The words for a report's figures and rows, which the terminal and the page share."""

from typing import Any

from tachy_eval.report import Listing, Row, Score
from tachy_toolkit.terminal import printable

# A message's fields in the order that they are shown, each with its caption and what stands between its values.
_FIELDS = {
    "corrections": ("corrected", ", "),
    "copied": ("copied in", ", "),
    "queries": ("tachy sends", "  |  "),
    "got": ("tachy gives", "  |  "),
    "wanted": ("wanted", "  |  "),
    "without": ("without tachy", "  |  "),
    "with": ("with tachy", "  |  "),
}


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def gain_in_words(score: Score) -> str:
    """A loss is spelled out, so that it shows without colour."""
    if score.gain is None:
        return ""
    if score.fixed > score.broken:
        return f"▲ +{score.gain:.1f} gain"
    if score.fixed < score.broken:
        return f"▼ {score.gain:.1f} LOSS"
    return "no change"


def heading(listing: Listing) -> str:
    return f"{listing.title} ({len(listing.rows):,})"


def cell(value: Any) -> str:
    return f"{value:,}" if isinstance(value, int) else printable(str(value))


def tags_of(message: Row) -> list[str]:
    """Where a message comes from, and how often."""
    tags = [cell(message[key]) for key in ("condition", "time") if message.get(key)]
    if message.get("count", 1) > 1:
        tags.append(f"{message['count']:,} times")
    return tags


def fields_of(message: Row) -> list[tuple[str, str]]:
    """What tachy did to a message and what came of it, as captions and values."""
    fields = []
    for key, (caption, separator) in _FIELDS.items():
        value = message.get(key)
        if key == "queries" and value == [message["text"].strip()]:
            value = "(the message, unchanged)"
        if isinstance(value, list):
            value = separator.join(value)
        if value:
            fields.append((caption, cell(value)))
    return fields
