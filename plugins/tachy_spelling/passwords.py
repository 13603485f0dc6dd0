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


_CUES = f"{_either_way('cues')}|{any_of(word_set('secrets', 'marked_cues'))}"
_MAY_HOLD_CUE = re.compile(rf"(?:{_CUES})\b")  # for a text in lower case, where it is several times as fast
_CUE = re.compile(rf"\b(?:{_CUES})\b", re.IGNORECASE)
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


def find_secrets(text: str) -> Iterator[Secret]:
    if not _MAY_HOLD_CUE.search(text.lower()):
        return
    for cue in _CUE.finditer(text):
        linked = _LINKED_VALUE.match(text, cue.end())
        if linked and bare(linked["value"]) not in _NEVER_VALUES:
            yield from _secret(cue, linked, is_linked=True)
        following = _NEXT_VALUE.match(text, cue.end())
        if following and bare(following["value"]) not in _NEVER_VALUES:
            yield from _secret(cue, following, is_linked=False)


def _secret(cue: re.Match[str], match: re.Match[str], *, is_linked: bool) -> Iterator[Secret]:
    value = match["value"]
    start, end = match.span("value")
    is_short_form = value.lower() in short_forms("customer")
    is_ordinary = is_syllable(value) or is_short_form
    # Among words with marks, a run of words without any stands out as one secret: `mật khẩu là em yeu anh`.
    stands_out = value.isascii() and not match.string[cue.start() : start].isascii()
    may_be_pronoun = cue[0].lower() in short_forms("customer")  # `mk` is also `mình`
    if may_be_pronoun and not is_linked and value.isalpha():
        return
    if not is_ordinary and (is_linked or value.isascii()):
        yield Secret(Span(start, end), is_certain=True)
    elif is_linked and not (may_be_pronoun and _is_only_link(cue, match)):
        yield Secret(Span(start, end), is_certain=False)
    elif not stands_out or is_short_form:
        return
    if stands_out:
        yield Secret(Span(start, _end_of_bare_words(match.string, end)), is_certain=False)


def _is_only_link(cue: re.Match[str], match: re.Match[str]) -> bool:
    """Whether one bare word is all that stands between the cue and the value: `mk la khach quen`."""
    between = match.string[cue.end() : match.start("value")].strip()
    return between.isalpha() and between.isascii()


def _end_of_bare_words(text: str, end: int) -> int:
    for _ in range(LONGEST_VALUE - 1):
        word = _BARE_WORD.match(text, end)
        if not word or word[1].lower() in short_forms("customer"):
            break
        end = word.end()
    return end
