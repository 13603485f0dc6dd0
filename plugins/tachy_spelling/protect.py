"""Find what must stay as typed: addresses, numbers, codes, amounts, letters, emoji and button payloads."""

import re
from collections.abc import Iterable, Iterator

from tachy import Span
from tachy_models.words import unaccent
from tachy_spelling.keystrokes import decode
from tachy_spelling.language import word_set
from tachy_spelling.syllables import Syllable, is_syllable


def any_of(phrases: Iterable[str]) -> str:
    """A regular expression for these phrases, longest first."""
    return "|".join(map(re.escape, sorted(phrases, key=lambda phrase: (-len(phrase), phrase))))


_LETTER = r"[\w\u0300-\u036f]"
_START = rf"(?<!{_LETTER})"
_END = rf"(?!{_LETTER})"
_UNITS = any_of(word_set("codes", "units") | word_set("codes", "money_slang"))
_LABELS = word_set("codes", "labels")
_WEAK_LABELS = word_set("codes", "weak_labels") | set(map(unaccent, _LABELS))
_SUFFIXES = any_of(word_set("codes", "suffixes"))
_EMOJI = r"[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff]"
_FLAGS = re.VERBOSE | re.IGNORECASE

# In both patterns, every branch starts at the edge of a token and is bounded or possessive. That keeps a search linear.
_ADDRESS = re.compile(
    rf"""
      {_START} (?: (?:[a-z]{{2,8}}://|www\.) \S*[\w/=]                          # a URL
        | [\w.+-]{{1,64}}+ @ [\w-]++ (?:\.[\w-]++)*+                            # an e-mail address
        | (?:[a-z0-9-]{{1,40}}+\.){{1,4}} [a-z]{{2,8}}+ /\S*[\w/=]              # a domain with a path
        | (?P<stem> (?:[\w-]{{1,60}}+\.){{1,4}} ) (?P<suffix> {_SUFFIXES} ) {_END}  # a domain or a file name
        | [a-z]:\\ \S*+                                                         # a Windows path
      )
    | (?<!\S) [~.]{{0,2}} (?:[/\\][\w.-]++){{2,}}+                              # any other path
    | `[^`\n]{{1,200}}` | \{{[^{{}}\n]{{1,200}}\}}                              # code, or a template's field
    """,
    _FLAGS,
)
_CODE = re.compile(
    rf"""
      {_START} (?: [@\#] {_LETTER}++ (?:\.{_LETTER}++)*+                        # a handle or a hashtag
        | \d++ (?:[.,:/-]\d++)*+ [ ] (?:{_UNITS}) {_END}                        # an amount
        | (?P<code> [^\W\d_]*+ [\d_] {_LETTER}*+ (?:[.,:/-] (?=[^\W\d]{{0,12}}\d) {_LETTER}++)*+ )
        | [^\W\d]++ (?: [-&+*'’\\^~|=$%] {_LETTER}++ ;?+ )++                    # no-spa, R&D, đ*t
        | [a-zđ] / [a-z]++ {_END} | [a-z]{{1,12}}+ / [a-z] {_END}               # a/c
        | [a-zđ] (?: \.[a-zđ] {_END} )++ | [a-zđ] (?=\.[^\W\d])                 # initials
      )
    | [:;=] -? [vdp3] {_END} | {_EMOJI} (?:[\ufe0f\u200d]|{_EMOJI})*+
    | </?[a-z][^<>\n]{{0,200}}>                                                 # an HTML tag
    """,
    _FLAGS,
)
_LONE_LETTER = re.compile(rf" [a-z]{_END}")
_LABEL = re.compile(rf"{_START} (?:{any_of(_LABELS)}) \Z", _FLAGS)
_WEAK_LABEL = re.compile(rf"{_START} (?:{any_of(_WEAK_LABELS)}) \Z", _FLAGS)
_WEAK_LETTERS = "abcd"
_LONGEST_LABEL = max(map(len, _LABELS))
# Cheap tests that spare most messages the patterns above.
_MAY_HOLD_ADDRESS = re.compile(r"[/\\@`{]|\.\w")
_PLAIN_PROSE = re.compile(r"(?:[A-Za-zÀ-ÖØ-öø-ưẠ-ỹ ,!]++|\.(?!\w))*+\??")
_INNER_DIGIT = re.compile(r"\d\D")
_LONGEST_VNI = 12


def is_plain_prose(text: str) -> bool:
    """Whether it has only words, ordinary punctuation, and at most a final `?`. Then it holds no address or code."""
    return bool(_PLAIN_PROSE.fullmatch(text))


def address_spans(text: str) -> Iterator[Span]:
    if not _MAY_HOLD_ADDRESS.search(text):
        return
    for match in _ADDRESS.finditer(text):
        # `xong.co ai` is two sentences, and `shopee.co` a domain.
        is_prose = match["suffix"] and is_syllable(match["suffix"]) and is_syllable(match["stem"][:-1])
        if not is_prose:
            yield Span(*match.span())


def code_spans(text: str) -> Iterator[Span]:
    matches = list(_CODE.finditer(text))
    keystrokes = {match["code"] for match in matches if match["code"] and _may_be_vni(match["code"])}
    # `ga1` or `A5` is a code, unless a word like `kho6ng` shows that VNI keys are being left in.
    is_typing_vni = any(_INNER_DIGIT.search(code) for code in keystrokes)
    for match in matches:
        code = match["code"]
        is_word = code in keystrokes and (is_typing_vni or _looks_like_a_word(code))
        if not is_word:
            yield Span(*match.span())


def label_spans(text: str) -> list[Span]:
    """A letter that names something: `tòa b`, `size m`."""
    spans = []
    for match in _LONE_LETTER.finditer(text):
        space, end = match.span()
        earliest = max(space - _LONGEST_LABEL, 0)
        may_be_weak = text[end - 1] in _WEAK_LETTERS
        if _LABEL.search(text, earliest, space) or (may_be_weak and _WEAK_LABEL.search(text, earliest, space)):
            spans.append(Span(space + 1, end))
    return spans


def _may_be_vni(code: str) -> bool:
    if len(code) > _LONGEST_VNI or not code[0].isalpha() or code[1:] != code[1:].lower():
        return False
    is_model_number = code[0].isupper() and code[1].isdigit() and code[0] != "D"  # but `D9i` is `Đi`
    tone_keys = sum(key in "12345" for key in code)
    return not is_model_number and tone_keys <= 1 and decode(Syllable.parse(code), "vni").is_valid


def _looks_like_a_word(code: str) -> bool:
    return code.islower() and len(code) > 2 and code[1].isalpha()
