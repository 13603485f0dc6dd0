"""The codecs `tcvn3` and `vni`, which importing this registers.

Text in them is often pasted into a file that is then saved as UTF-8. `tcvn3-pasted` and `vni-pasted` read that.
"""

import codecs
import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

NAMES = ("tcvn3", "vni")
PASTED = "-pasted"
_LEAST_SIGNS = 3  # different matches of a signature, before a text is said to be pasted


class _Alphabet:
    def __init__(self, description: dict[str, Any]) -> None:
        self.signature = re.compile(description["signature"])
        self._letters: dict[str, str] = {}  # by the characters that stand for them
        for letters, codes in description["letters"].items():
            self._letters.update(zip(codes.split(" "), letters, strict=True))
        if description["has_capitals"]:
            self._add_capitals()
        self._codes = {letter: code for code, letter in self._letters.items()}
        pairs = [code for code in self._letters if len(code) == 2]
        self.vowels = tuple({pair[0] for pair in pairs})  # those that a mark may follow
        marks = "".join({pair[1] for pair in pairs})
        pair_pattern = f"[{''.join(self.vowels)}][{marks}]|" if pairs else ""
        self._code = re.compile(pair_pattern + r"[^\x00-\x7f]")

    def _add_capitals(self) -> None:
        """The vowel decides the case, whichever its mark has."""
        for code, letter in list(self._letters.items()):
            self._letters[code[0] + code[1:].upper()] = letter
            self._letters[code.capitalize()] = letter.upper()
            self._letters[code.upper()] = letter.upper()
            self._letters[code] = self._letters.pop(code)  # last, since it is the one to write

    def read(self, text: str, errors: str = "strict") -> str:
        def letter_for(code: re.Match[str]) -> str:
            if code[0] in self._letters:
                return self._letters[code[0]]
            if not code[0].isalpha():
                return code[0]
            typed = code[0].encode()
            error = UnicodeDecodeError("legacy Vietnamese", typed, 0, len(typed), f"{code[0]!r} is no letter in it")
            return str(codecs.lookup_error(errors)(error)[0])

        return self._code.sub(letter_for, text)

    def write(self, text: str, errors: str = "strict") -> str:
        written = []
        for index, character in enumerate(text):
            if character in self._codes:
                written.append(self._codes[character])
            elif character.isascii() or not (character.isalpha() or character in self._letters):
                written.append(character)
            else:
                error = UnicodeEncodeError("legacy Vietnamese", text, index, index + 1, "it has no code")
                written.append(str(codecs.lookup_error(errors)(error)[0]))
        return "".join(written)


@cache
def _alphabets() -> dict[str, _Alphabet]:
    content = files(__package__).joinpath("legacy_encodings.toml").read_text(encoding="utf-8")
    return {name: _Alphabet(description) for name, description in tomllib.loads(content).items()}


def pasted_encoding(text: str) -> str | None:
    """The codec to suggest for a text that was read as Unicode, but is a legacy encoding throughout."""
    if text.isascii():
        return None
    for name, alphabet in _alphabets().items():
        if len(set(alphabet.signature.findall(text))) >= _LEAST_SIGNS:
            try:
                alphabet.read(text)
            except UnicodeError:
                continue
            return name + PASTED
    return None


def _find_codec(wanted: str) -> codecs.CodecInfo | None:
    name = wanted.replace("_", "-")
    if name.removesuffix(PASTED) not in NAMES:
        return None
    alphabet = _alphabets()[name.removesuffix(PASTED)]
    carrier = "utf-8" if name.endswith(PASTED) else "cp1252"

    class Decoder(codecs.BufferedIncrementalDecoder):
        def _buffer_decode(self, data: Any, errors: str, final: bool) -> tuple[str, int]:
            decoder = codecs.getincrementaldecoder(carrier)(errors)
            text = decoder.decode(data, final)
            held_back = decoder.getstate()[0]
            if not final and text.endswith(alphabet.vowels):  # its mark may come with the next block
                held_back = text[-1].encode(carrier) + held_back
                text = text[:-1]
            return alphabet.read(text, errors), len(data) - len(held_back)

    class Encoder(codecs.IncrementalEncoder):
        def encode(self, text: str, final: bool = False) -> bytes:
            return alphabet.write(unicodedata.normalize("NFC", text), self.errors).encode(carrier, self.errors)

    def encode(text: str, errors: str = "strict") -> tuple[bytes, int]:
        return Encoder(errors).encode(text), len(text)

    def decode(data: Any, errors: str = "strict") -> tuple[str, int]:
        return Decoder(errors).decode(bytes(data), final=True), len(data)

    return codecs.CodecInfo(encode, decode, name=name, incrementalencoder=Encoder, incrementaldecoder=Decoder)


codecs.register(_find_codec)
