"""Small plugins that know no language."""

import re
from dataclasses import dataclass
from pathlib import Path

from tachy import Copy, Edit, Intent, Slot, Span, Understanding, hookimpl


class Codes:
    @hookimpl
    def protect(self, message):
        return [Span(*match.span()) for match in re.finditer(r"#\w+(?:, \d+)?", message.text)]


class Replace:
    @dataclass
    class Settings:
        old: str = "ko"
        new: str = "không"
        log: Path | None = None

    @hookimpl
    def correct(self, message, settings):
        for match in re.finditer(re.escape(settings.old), message.text):
            yield Edit(*match.span(), settings.new, "toy", 0.9)


class Commas:
    @hookimpl
    def split(self, message):
        return [Span(*match.span()) for match in re.finditer("[^,]+", message.text)]


class Pointer:
    """Replaces `it` with the latest run of capitalised words, from the message or else the context."""

    @hookimpl
    def rewrite(self, query):
        message = query.message
        turn = None if re.search("[A-Z]", message.text) else len(message.context) - 1
        names = re.finditer(r"[A-Z]\w+(?: [A-Z]\w+)*", message.text if turn is None else message.context[turn])
        for match in re.finditer(r"\bit\b", query.text):
            yield Edit(*match.span(), "")
            yield Copy(match.start(), Span(*list(names)[-1].span()), turn)


class Names:
    """An NLU whose slots are capitalised words. It remembers what it was shown."""

    def __init__(self):
        self.seen = []

    @hookimpl
    def understand(self, query):
        self.seen.append(query.text)
        slots = [Slot("name", *match.span()) for match in re.finditer(r"[A-Z]\w+", query.text)]
        return Understanding(Intent(query.text.split()[0], 1.0), slots)


class Fragile:
    """Fails on any batch that holds `boom`."""

    @hookimpl
    def normalize(self, messages):
        if any("boom" in message.text for message in messages):
            raise RuntimeError("bad luck")
        return [[Edit(0, 1, message.text[:1].upper())] for message in messages]

    @hookimpl
    def correct(self, message):
        return [Edit(len(message.text), len(message.text), "!")]
