"""Find passwords, user names and codes by the words that introduce them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tachy import Span
from tachy_spelling.language import bare, bare_set, word_set
from tachy_spelling.protect import any_of
from tachy_spelling.short_forms import short_forms
from tachy_spelling.syllables import is_syllable

MOST_WORDS_BETWEEN = 6  # a cue and its value
LONGEST_VALUE = 5  # words


def _either_way(name: str) -> str:
    return any_of(word_set("secrets", name) | bare_set("secrets", name))


_ALL_CUES = word_set("secrets", "cues") | bare_set("secrets", "cues") | word_set("secrets", "marked_cues")
_CUE_OPENERS = {cue.split()[0] for cue in _ALL_CUES}
_WORD = re.compile(r"\w+")
_ONLY_WORDS = re.compile(r"[\w ]*+[.?!]?")
_CUE = re.compile(rf"\b(?:{any_of(_ALL_CUES)})\b", re.IGNORECASE)
_VALUE = r"""(?P<value> "[^"\n]{1,80}" | “[^”\n]{1,80}” | '[^'\n]{1,80}' | [^\s,;]{0,80}\w )"""
_LINKED_VALUE = re.compile(
    rf"(?:[ ]\w++){{0,{MOST_WORDS_BETWEEN}}}? (?: [ ]?[:=] | [ ](?:{_either_way('links')})\b [ ]?:? ) [ ]*+ {_VALUE}",
    re.IGNORECASE | re.VERBOSE,
)
_NEXT_VALUE = re.compile(
    rf"(?:[ ](?:{_either_way('fillers')})\b){{0,{MOST_WORDS_BETWEEN}}}+ [ ]++ {_VALUE}", re.IGNORECASE | re.VERBOSE
)
_BARE_WORD = re.compile(r" ([A-Za-z0-9]++)(?![\w\u0300-\u036f])")
_NEVER_VALUES = bare_set("secrets", "never_values")


class Secret(NamedTuple):
    span: Span
    is_certain: bool  # otherwise it may be the sentence going on, so other plugins need not spare it


def find_secrets(text: str) -> list[Secret]:
    return list(_secrets(text)) if may_hold_cue(text) else []


def may_hold_cue(text: str) -> bool:
    """A cheap test that spares most messages the search."""
    lower = text.lower()
    return not _CUE_OPENERS.isdisjoint(
        lower.rstrip(".?!").split() if _ONLY_WORDS.fullmatch(text) else _WORD.findall(lower)
    )


def _secrets(text: str) -> Iterator[Secret]:
    for cue in _CUE.finditer(text):
        linked = _LINKED_VALUE.match(text, cue.end())
        if linked and bare(linked["value"]) not in _NEVER_VALUES:
            yield from _secret(cue, linked, is_linked=True)
        following = _NEXT_VALUE.match(text, cue.end())
        if following and bare(following["value"]) not in _NEVER_VALUES:
            yield from _secret(cue, following, is_linked=False)


def _secret(cue: re.Match[str], match: re.Match[str], *, is_linked: bool) -> Iterator[Secret]:
    text = match.string
    value = match["value"]
    start, end = match.span("value")
    is_short_form = value.lower() in short_forms("customer")
    is_odd = not is_syllable(value) and not is_short_form
    # Among words with marks, a run of words without any stands out as one secret: `mật khẩu là em yeu anh`.
    stands_out = value.isascii() and not text[cue.start() : start].isascii()
    if cue[0].lower() in short_forms("customer"):
        # `mk` is also `mình`, as in `mk muoons` and `mk la khach quen`.
        between = text[cue.end() : start].strip()
        is_bare_link = between.isalpha() and between.isascii()
        if value.isalpha() and (not is_linked or (is_bare_link and not is_odd)):
            return
    if is_odd and (is_linked or value.isascii()):
        yield Secret(Span(start, end), is_certain=True)
    elif not is_linked and (is_short_form or not stands_out):
        return
    yield Secret(Span(start, _end_of_value(text, end, is_linked=is_linked, stands_out=stands_out)), is_certain=False)


def _end_of_value(text: str, end: int, *, is_linked: bool, stands_out: bool) -> int:
    """It goes on over bare words: any if they stand out, and else only odd ones after a link."""
    for _ in range(LONGEST_VALUE - 1):
        word = _BARE_WORD.match(text, end)
        if not word:
            break
        if is_syllable(word[1]):
            goes_on = stands_out
        else:
            goes_on = (stands_out or is_linked) and word[1].lower() not in short_forms("customer")
        if not goes_on:
            break
        end = word.end()
    return end
