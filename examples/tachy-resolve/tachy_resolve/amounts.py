"""Amounts, in digits, words or both: `2tr5`, `hai trăm rưỡi`, `1.250.000đ`."""

import re
import tomllib
from fractions import Fraction
from importlib.resources import files

WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
_PIECE = re.compile(r"[0-9]+(?:[.,][0-9]+)*|[^\W\d]+|\S")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*")
_CODE = re.compile(r"0\d{3,}|.{19,}")


def read_amount(text: str) -> int | float | None:
    """None unless all of the text is one amount."""
    pieces = _PIECE.findall(text)
    if pieces and pieces[-1] in WORDS["currency"]:
        pieces.pop()
    try:
        value = _value(pieces)
    except (ValueError, KeyError):
        return None
    return int(value) if value.denominator == 1 else float(value)


def _value(pieces: list[str]) -> Fraction:
    """Cut at the largest scale word. What stands before it counts that scale, and what follows is added."""
    pieces = _with_tens_spelled_out(pieces)
    scales = [WORDS["scales"].get(piece, 0) for piece in pieces]
    scale: int = max(scales)
    if not scale:
        (piece,) = pieces
        return _number(piece)
    at = scales.index(scale)
    rest = _rest(pieces[at + 1 :], scale)
    if rest >= scale:
        raise ValueError("two amounts")
    return _value(pieces[:at]) * scale + rest


def _with_tens_spelled_out(pieces: list[str]) -> list[str]:
    """`mười` is one `mươi`."""
    spelled: list[str] = []
    for piece in pieces:
        spelled += ["1", WORDS["tens"]] if piece == WORDS["ten"] else [piece]
    return spelled


def _number(piece: str) -> Fraction:
    if _GROUPED.fullmatch(piece):
        return Fraction(re.sub("[.,]", "", piece))
    if _CODE.fullmatch(piece):
        raise ValueError("a phone number or a code")
    return Fraction(WORDS["digits"].get(piece, piece.replace(",", ".")))


def _rest(pieces: list[str], scale: int) -> Fraction:
    """Speakers leave out the next scale: `hai triệu rưỡi`, `2tr5`, `một triệu hai trăm`."""
    if not pieces:
        return Fraction(0)
    if pieces[0] in WORDS["gap"]:
        return _value(pieces[1:])
    if len(pieces) == 1 and pieces[0] in WORDS["half"]:
        return Fraction(scale, 2)
    if len(pieces) == 1 and pieces[0].isdigit():
        return Fraction(f"0.{pieces[0]}") * scale
    value = _value(pieces)
    if len(pieces) == 1 and value < 10:
        return value * scale / 10
    if scale >= 1000 and value < 1000:
        return value * scale / 1000
    return value
