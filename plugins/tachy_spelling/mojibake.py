"""Repair HTML entities, and UTF-8 that was read as Windows-1252."""

import re
from collections.abc import Iterator, Mapping

from tachy import Edit
from tachy_spelling.syllables import Syllable

_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,10}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
# How the bytes that continue a character look in Windows-1252.
_LATER_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# The first bytes of Vietnamese letters, punctuation and emoji. The second byte of à is a space that does not break.
_MOJIBAKE = re.compile(f"[ÃÄÆÌ]{_LATER_BYTE}|á[º»]|â€|ðŸ|(?<=[a-z])Ã ")
_MAY_BE_GARBLED = re.compile(f"{_ENTITY}|{_MOJIBAKE.pattern}")
_WITH_ENTITIES = re.compile(rf"(?<!\w)(?:\w*+{_ENTITY}(?:(?<=&amp;)#?\w{{2,8}};)?+)++\w*+")
# A run of text without spaces. A plain space that stands for a letter's last byte is part of it.
_RUN = re.compile(r"(?:Ã |Æ |á[º»] |[^ \t\r\n])++")
# Windows-1252 has no characters for five bytes, so they are often dropped. They end ề, ọ, ỏ, ờ, ẽ, Đ and a few more.
_DROPPED_BYTE = re.compile(f"(?:á»|Ä)(?!{_LATER_BYTE})")
_DROPPED_BYTES = "\x81\x8d\x8f\x90\x9d"
_MISREAD = [("apply", "fix_c1_controls"), ("encode", "sloppy-windows-1252"), ("decode", "utf-8")]
_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_RUN = 200


def may_be_garbled(text: str) -> bool:
    return bool(_MAY_BE_GARBLED.search(text))


def entity_edits(text: str) -> Iterator[Edit]:
    from ftfy.fixes import unescape_html

    for match in _WITH_ENTITIES.finditer(text):
        repaired = unescape_html(unescape_html(match[0]))  # a form that is sent twice is escaped twice
        if repaired != match[0]:
            yield Edit(*match.span(), repaired, "unicode")


def mojibake_edits(text: str, ranks: Mapping[str, int]) -> Iterator[Edit]:
    """`ranks` numbers the known syllables, commonest first."""
    if not _MOJIBAKE.search(text):
        return
    for match in _RUN.finditer(text):
        run = match[0]
        if run.isascii() or len(run) > _LONGEST_RUN:
            continue
        repairs = [repair for repair in map(_decoded, _as_sent(run)) if repair]
        if repairs:
            best = min(repairs, key=lambda repair: _strangeness(repair, ranks))
            yield Edit(*match.span(), best, "unicode")


def _as_sent(run: str) -> Iterator[str]:
    """What the run may have been before its spaces were tidied and its odd bytes dropped."""
    for spaced in dict.fromkeys(run.replace(" ", space) for space in ("\xa0", "\xa0 ", " ")):
        if spaced.endswith("Ã"):
            spaced += "\xa0"
        if _DROPPED_BYTE.search(spaced):
            yield from (_DROPPED_BYTE.sub(rf"\g<0>{byte}", spaced) for byte in _DROPPED_BYTES)
        else:
            yield spaced


def _decoded(run: str) -> str | None:
    import ftfy

    try:
        decoded = ftfy.apply_plan(run, _MISREAD)
    except UnicodeError:
        return None
    return ftfy.fix_encoding(decoded) if _MOJIBAKE.search(decoded) else decoded  # it may have been misread twice


def _strangeness(repair: str, ranks: Mapping[str, int]) -> tuple[int, int, int]:
    """First the number of unknown words, then the number of words, and then their rarity."""
    words = [Syllable.parse(word).spell() for word in _LETTERS.findall(repair)]
    known = [ranks[word] for word in words if word in ranks]
    return len(words) - len(known), len(words), sum(known)
