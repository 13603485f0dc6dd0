"""Find what must stay as typed: addresses, numbers, codes, amounts, emoji and button payloads."""

import re
from collections.abc import Iterator

from tachy import Span
from tachy_models.words import is_payload
from tachy_spelling.keystrokes import decode
from tachy_spelling.language import word_set
from tachy_spelling.syllables import Syllable

_LETTER = r"[\w\u0300-\u036f]"
_START, _END = rf"(?<!{_LETTER})", rf"(?!{_LETTER})"
_UNITS, _LABELS = ("|".join(sorted(word_set("words", name), key=len, reverse=True)) for name in ("units", "labels"))
_EMOJI = r"[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff]"
# Every branch starts at the edge of a token and is bounded or possessive, which keeps the search linear.
_PROTECTED = re.compile(
    rf"""
      {_START} (?: (?:[a-z]{{2,8}}://|www\.) \S*[\w/=]
        | [\w.+-]{{1,64}}+ @ [\w-]++ (?:\.[\w-]++)*+
        | (?:[a-z0-9-]{{1,40}}+\.){{1,4}} (?:com|net|org|vn|io|me|ly|app|edu|gov|info|pdf|docx?|xlsx?|jpe?g|png|zip)
          {_END} (?:/\S*[\w/=])?
        | [@\#] {_LETTER}++ (?:\.{_LETTER}++)*+
        | (?:{_LABELS}) [ ] (?P<label> [a-z] ) {_END}
        | \d++ (?:[.,:/-]\d++)*+ [ ] (?:{_UNITS}) {_END}
        | (?P<code> [^\W\d_]*+ [\d_] {_LETTER}*+ (?:[.,:/-] (?=[^\W\d]{{0,12}}\d) {_LETTER}++)*+ )
        | [a-zđ] [-/&+'’] [a-z]++ {_END} | [a-z]{{1,12}}+ [-/&+] [a-z] {_END}
      )
    | [:;=] -? [vdp3] {_END} | {_EMOJI} (?:[\ufe0f\u200d]|{_EMOJI})*+
    | `[^`\n]{{1,200}}` | \{{[^{{}}\n]{{1,200}}\}} | </?[a-z][^<>\n]{{0,200}}>
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MAY_NEED_PROTECTION = re.compile(r"[^\w\s,?!.]|[\d_]|\.\S| [a-zA-Z]\b")
_INNER_DIGIT = re.compile(r"\d\D")
_LONGEST_VNI = 12


def protected_spans(text: str) -> Iterator[Span]:
    if is_payload(text):
        yield Span(0, len(text))
        return
    if not _MAY_NEED_PROTECTION.search(text):
        return
    matches = list(_PROTECTED.finditer(text))
    keystrokes = {code for match in matches if (code := match["code"]) and _is_vni(code)}
    # `ga1` or `A5` is a code, unless a word like `kho6ng` shows that VNI keys are being left in.
    typing_vni = any(_INNER_DIGIT.search(code) for code in keystrokes)
    for match in matches:
        code = match["code"]
        if code not in keystrokes or not (typing_vni or (code.islower() and len(code) > 2 and code[1].isalpha())):
            yield Span(*match.span("label" if match["label"] else 0))


def _is_vni(code: str) -> bool:
    if len(code) > _LONGEST_VNI or not code[0].isalpha() or code[1:] != code[1:].lower():
        return False
    syllable = decode(Syllable.parse(code), "vni")
    tone_keys = sum(key in "12345" for key in code)
    return syllable.is_valid and tone_keys <= 1 and not (code[0].isupper() and code[1].isdigit() and code[0] != "D")
