"""Spellings that are right either way, hòa or hoà and kĩ or kỹ, and the choice of one of them."""

import re
from collections.abc import Iterator, Mapping

from tachy import AlignedText, Edit, Span
from tachy_spelling.settings import IStyle, ToneStyle
from tachy_spelling.syllables import Syllable, match_case

LATE_TONE = re.compile(r"(?:o[àáảãạèéẻẽẹ]|(?<!q)u[ỳýỷỹỵ])\b", re.IGNORECASE)
EARLY_TONE = re.compile(r"(?:[òóỏõọ][ae]|[ùúủũụ]y)\b", re.IGNORECASE)
_WORD = re.compile(r"\b[^\W\d_]{2,7}\b")
CURRENT_SHARE = 0.1  # of a word's uses, those that a spelling with y needs to be a real alternative


def usual_tone_style(text: str) -> ToneStyle:
    """The placement that a text mostly uses, or "keep" if it shows none."""
    late = len(LATE_TONE.findall(text))
    early = len(EARLY_TONE.findall(text))
    if late == early:
        return "keep"
    return "hoà" if late > early else "hòa"


class Conventions:
    def __init__(self, tone_style: ToneStyle, i_style: IStyle, spellings: Mapping[str, float]) -> None:
        self._tone_style = tone_style
        self._i_style = i_style
        self._spellings = spellings
        self._is_chosen = tone_style != "keep" or i_style != "keep"

    def follow(self, text: AlignedText, edits: list[Edit]) -> list[Edit]:
        """Write the corrections in the chosen style, else in the message's own, and restyle the other words."""
        if self._is_chosen:
            untouched = text.protect(Span(edit.start, edit.end) for edit in edits)
            return [*self._restyled_edits(text, edits), *self._restyle_words(untouched)]
        # Corrections come as hòa, so only a message that has hoà can want them otherwise.
        if edits and not text.text.isascii() and LATE_TONE.search(text.text):
            return list(self._restyled_edits(text, edits))
        return edits

    def _restyled_edits(self, text: AlignedText, edits: list[Edit]) -> Iterator[Edit]:
        style = usual_tone_style(text.text) if self._tone_style == "keep" else self._tone_style
        for edit in edits:
            yield edit._replace(replacement=_WORD.sub(lambda word: self._restyled(word[0], style), edit.replacement))

    def _restyle_words(self, text: AlignedText) -> Iterator[Edit]:
        for match in _WORD.finditer(text.text):
            restyled = self._restyled(match[0], self._tone_style)
            if restyled != match[0] and not text.is_protected(*match.span()):
                yield Edit(*match.span(), restyled, "style")

    def _restyled(self, word: str, tone_style: ToneStyle) -> str:
        if word.isascii():
            return word
        syllable = Syllable.parse(word)
        if not syllable.is_valid or not syllable.tone:
            return word
        # A capital may mark a name, whose i or y is its owner's choice.
        if self._i_style != "keep" and syllable.has_i_or_y and word.islower():
            return self._in_i_style(syllable) or word
        if tone_style != "keep" and (LATE_TONE.search(word) or EARLY_TONE.search(word)):
            return match_case(syllable.spell(late_tone=tone_style == "hoà"), word)
        return word

    def _in_i_style(self, syllable: Syllable) -> str | None:
        """The i is always allowed, but nobody writes vỳ."""
        if self._i_style == "kĩ":
            spelling = syllable.ending_in("i").spell()
            return spelling if spelling in self._spellings else None
        spelling = syllable.ending_in("y").spell()
        return spelling if self._spellings.get(spelling, 0) >= CURRENT_SHARE else None
