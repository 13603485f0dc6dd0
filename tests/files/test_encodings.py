import codecs
import unicodedata

import pytest

from tachy_toolkit.files import FileError, Layout
from tachy_toolkit.labelled.datasets import read_dataset

TEXT = "Tôi muốn đặt phòng ở Đà Nẵng, cảm ơn bạn\n"
SAVED = {
    "tcvn3": b"T\xabi mu\xe8n \xae\xc6t ph\xdfng \xeb \xa7\xb5 N\xbdng, c\xb6m \xacn b\xb9n\n",
    "vni": b"To\xe2i muo\xe1n \xf1a\xebt pho\xf8ng \xf4\xfb \xd1a\xf8 Na\xfcng, ca\xfbm \xf4n ba\xefn\n",
    "vni-pasted": "Toâi muoán ñaët phoøng ôû Ñaø Naüng, caûm ôn baïn\n".encode(),
}
SAVED["tcvn3-pasted"] = SAVED["tcvn3"].decode("cp1252").encode()
TONES = ["", "\u0300", "\u0301", "\u0303", "\u0309", "\u0323"]
LETTERS = unicodedata.normalize("NFC", "đ" + "".join(vowel + tone for vowel in "aăâeêioôơuưy" for tone in TONES))


@pytest.mark.parametrize("encoding", SAVED)
def test_an_old_encoding_is_converted_when_it_is_named(rewrite, encoding):
    assert rewrite("a.txt", SAVED[encoding], encoding=encoding).decode() == TEXT
    assert TEXT.encode(encoding) == SAVED[encoding]


@pytest.mark.parametrize("encoding", SAVED)
def test_it_is_never_guessed_but_the_error_names_it(rewrite, encoding):
    with pytest.raises(FileError, match=f"--encoding.* {encoding}"):
        rewrite("a.txt", SAVED[encoding])


@pytest.mark.parametrize(("encoding", "text"), [("tcvn3", LETTERS), ("vni", LETTERS + LETTERS.upper())], ids=len)
def test_every_letter_survives_being_read_byte_by_byte(encoding, text):
    single_bytes = [bytes([byte]) for byte in text.encode(encoding)]
    assert "".join(codecs.iterdecode(single_bytes, encoding)) == text


@pytest.mark.parametrize("encoding", ["tcvn3", "vni", "cp1258"])
def test_a_converted_file_is_not_garbled_by_a_second_run(rewrite, encoding):
    with pytest.raises(FileError, match="leave out --encoding"):
        rewrite("a.txt", TEXT, encoding=encoding)


def test_the_wrong_old_encoding_is_refused(rewrite):
    with pytest.raises(FileError, match="is not VNI text"):
        rewrite("a.txt", SAVED["tcvn3"], encoding="vni")


@pytest.mark.parametrize("text", [TEXT, "Größe über Äpfel, «oui» ¿señor niño ñandú? 5µm ®x", "søn blåbær høj"])
def test_unicode_text_is_not_taken_for_pasted(rewrite, text):
    assert rewrite("a.txt", text) == text


def test_labelled_data_in_an_old_encoding(write):
    path = write("nlu.md", b"## intent:book\n- " + SAVED["vni"])
    assert read_dataset(path, Layout(encoding="vni")).examples[0].text == TEXT.strip()
