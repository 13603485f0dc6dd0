"""Spellings that are right either way, hòa or hoà and kĩ or kỹ, and the choice of one of them."""

import re
from collections.abc import Iterable, Iterator

from tachy import AlignedText, Edit, Span
from tachy_spelling.syllables import Syllable, match_case

LATE_TONE = re.compile(r"(?:o[àáảãạèéẻẽẹ]|(?<!q)u[ỳýỷỹỵ])\b", re.IGNORECASE)
EARLY_TONE = re.compile(r"(?:[òóỏõọ][ae]|[ùúủũụ]y)\b", re.IGNORECASE)
_WORD = re.compile(r"\b[^\W\d_]{2,7}\b")
CURRENT_SHARE = 0.1  # of a word's uses, those that a spelling needs to be a real alternative


def usual_tone_style(lines: Iterable[str]) -> str:
    """The placement that these lines mostly use, or "keep" if they show none."""
    text = "\n".join(lines)
    late, early = len(LATE_TONE.findall(text)), len(EARLY_TONE.findall(text))
    return "keep" if late == early else "hoà" if late > early else "hòa"


class Conventions:
    def __init__(self, tone_style: str, i_style: str, spellings: dict[str, float]) -> None:
        self._tone_style, self._i_style, self._spellings = tone_style, i_style, spellings

    def follow(self, text: AlignedText, edits: list[Edit]) -> list[Edit]:
        """Write the corrections in the chosen style, else the message's own, and restyle the other words."""
        is_chosen = (self._tone_style, self._i_style) != ("keep", "keep")
        if not is_chosen and not (edits and LATE_TONE.search(text.text)):
            return edits
        own = usual_tone_style([text.text]) if self._tone_style == "keep" else self._tone_style
        edits = [e._replace(replacement=_WORD.sub(lambda m: self._restyled(m[0], own), e.replacement)) for e in edits]
        return (
            edits + list(self._others(text.protect(Span(edit.start, edit.end) for edit in edits)))
            if is_chosen
            else edits
        )

    def _others(self, text: AlignedText) -> Iterator[Edit]:
        for match in _WORD.finditer(text.text):
            restyled = self._restyled(match[0], self._tone_style)
            if restyled != match[0] and not text.is_protected(*match.span()):
                yield Edit(*match.span(), restyled, "style")

    def _restyled(self, word: str, tone_style: str) -> str:
        syllable = Syllable.parse(word)
        if not syllable.is_valid or not syllable.tone:
            return word
        # A capital may mark a name, whose i or y is its owner's choice.
        if self._i_style != "keep" and syllable.has_i_or_y and word.islower():
            other = syllable.ending_in("i" if self._i_style == "kĩ" else "y").spell()
            least = CURRENT_SHARE if self._i_style == "kỹ" else 0  # i is always allowed, but nobody writes vỳ
            return other if self._spellings.get(other, -1) >= least else word
        if tone_style != "keep" and (LATE_TONE.search(word) or EARLY_TONE.search(word)):
            return match_case(syllable.spell(late_tone=tone_style == "hoà"), word)
        return word
