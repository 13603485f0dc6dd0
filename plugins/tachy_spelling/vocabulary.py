"""What is known about a bot's language. It holds words and not ids, so it suits any spelling model."""

from dataclasses import asdict, dataclass, field
from typing import Any

import msgspec

from tachy_spelling.settings import ToneStyle
from tachy_toolkit.files import FileError

FORMAT_KEY = "tachy_vocabulary"
FORMAT = 1
# How `pairs` writes the edge of a sentence, and any number.
EDGE = "."
ANY_NUMBER = "0"


@dataclass(frozen=True)
class Vocabulary:
    # Its words that are no Vietnamese syllables. They are never corrected, and are found again when mistyped.
    words: list[str] = field(default_factory=list)
    # Entity values and other names, of any length. They are never corrected or cut.
    names: list[str] = field(default_factory=list)
    # How often each two tokens, with a space between them, follow each other.
    pairs: dict[str, int] = field(default_factory=dict)
    # What each short form means here. One that maps to itself stays as typed.
    short_forms: dict[str, str] = field(default_factory=dict)
    # Regular expressions whose matches are protected.
    patterns: list[str] = field(default_factory=list)
    tone_style: ToneStyle = "keep"

    def to_dict(self) -> dict[str, Any]:
        """JSON values. Saved as a `.json` file, they are accepted as `[spelling] vocabulary`."""
        return {FORMAT_KEY: FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, content: dict[str, Any], name: str = "the vocabulary") -> "Vocabulary":
        version = content.get(FORMAT_KEY)
        if version != FORMAT:
            raise FileError(f"{name} has format {version!r}, and this tachy reads {FORMAT}; upgrade tachy")
        try:
            vocabulary = msgspec.convert(content, cls)
        except msgspec.ValidationError as error:
            raise FileError(f"{name} is damaged: {error}") from error
        for pair, count in vocabulary.pairs.items():
            if len(pair.split()) != 2 or count < 1:
                raise FileError(f"{name} is damaged: the pair {pair!r} must be two words, with a count of 1 or more")
        texts = [*vocabulary.words, *vocabulary.names, *vocabulary.short_forms, *vocabulary.short_forms.values()]
        if not all(map(str.strip, texts)):
            raise FileError(f"{name} is damaged: it has an empty word, name or short form")
        return vocabulary
